"""Named ranges of a variable: its thirds, the user's own, or the US EPA's for ozone."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.patterns.windows import LEAST_COVERAGE, cadence, summarise
from tremorlens.analysis.series import HOUR_S, Array, samples_in

MOST_LEVELS = 10
# The mean of readings of 0.7 can come out just under 0.7, by up to this share.
ROUNDING = 1e-13
USUAL_NAMES = {
    1: ("any",),
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "medium", "high", "very high"),
    5: ("very low", "low", "medium", "high", "very high"),
}
# A mole of ozone is 47.997 g, and of air 24.465 L at the EPA's reference, 25 °C and 760 mm Hg.
PPB_IN = {"ppb": 1.0, "ppm": 1000.0, "µg/m³": 24.465 / 47.997}
# Where each category starts, for the highest 8-hour mean in whole ppb (40 CFR 58, appendix G).
EPA_STARTS_PPB = (55, 71, 86, 106)
EPA_NAMES = ("Good", "Moderate", "Unhealthy for sensitive groups", "Unhealthy", "Very unhealthy")
EPA_PERIOD_S = 8 * HOUR_S
_THOUSANDS = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(,\d{3})+(?!,?\d)")


def figure(value: float, digits: int = 3) -> str:
    """A number as prose gives it: 0.0412, 38.5, 1,012."""
    if abs(value) >= 10**digits:
        return f"{value:,.0f}".replace("-", "−")
    return f"{float(f'{value:.{digits}g}') + 0.0:,.10g}".replace("-", "−")


def decimals_for(size: float) -> int:
    """How many decimals give three digits to numbers of this size."""
    return max(0, 2 - math.floor(math.log10(size or 100)))


@dataclass(frozen=True)
class Levels:
    """Level ``i`` runs from ``edges[i - 1]`` up to, but without, ``edges[i]``."""

    edges: tuple[float, ...]
    names: tuple[str, ...]

    def of(self, values: Array) -> Array:
        """Each value's level, or -1 for NaN."""
        found = np.searchsorted(self.edges, values + ROUNDING * np.abs(values), side="right")
        return np.where(np.isnan(values), -1, found)

    def range_of(self, level: int, unit: str = "") -> str:
        edges, unit = [figure(edge, 10) for edge in self.edges], f" {unit}".rstrip()
        if not edges:
            return "any value"
        if level == len(edges):
            return f"{edges[-1]}{unit} or more"
        return f"{edges[level - 1]} to {edges[level]}{unit}" if level else f"under {edges[0]}{unit}"

    def as_typed(self) -> str:
        return ", ".join(f"{edge:.10g}" for edge in self.edges)


def _with_usual_names(edges: Sequence[float]) -> Levels:
    numbered = tuple(f"level {number + 1}" for number in range(len(edges) + 1))
    return Levels(tuple(edges), USUAL_NAMES.get(len(edges) + 1, numbered))


def thirds(values: Array) -> Levels:
    """Low, medium and high, at round numbers. Fewer where many values tie, as dry days do."""
    values = values[np.isfinite(values)]
    if not len(values) or values.min() == values.max():
        return _with_usual_names(())
    low, high = np.quantile(values, [1 / 3, 2 / 3], method="higher").tolist()
    second = float(values[values > values.min()].min())
    edges = []
    for edge in sorted({max(low, second), max(high, second)}):
        # Two digits of the middle third's width, rounded down so that ties stay above the edge.
        width = min(high - low or math.inf, edge - values.min())
        digit = 10.0 ** (math.floor(math.log10(width)) - 1)
        steps = math.floor((edge + ROUNDING * abs(edge)) / digit)
        edges.append(float(f"{steps * digit:.10g}"))
    return _with_usual_names(sorted(set(edges)))


def parse_levels(
    given: str | Sequence[float | str], what: str, values: Array | None = None
) -> Levels:
    """Rising thresholds such as ``10, 20``, or with names: ``quiet, 100, unrest, 500, eruption``.

    Semicolons between them allow decimal commas. A comma can also mark thousands, as in the
    ``1,015.3`` that rules print. Where both readings are possible, as for ``1,200``, the
    variable's ``values`` decide.
    """
    if isinstance(given, str):
        plain = _levels_of(_split(given))
        grouped = _levels_of(_split(_THOUSANDS.sub(lambda n: n[0].replace(",", ""), given)))
    else:
        plain = grouped = _levels_of([str(item) for item in given])
    if plain and grouped and plain != grouped:
        return _likelier_reading(str(given), what, plain, grouped, values)
    if found := plain or grouped:
        return found
    raise AnalysisError(
        f"The thresholds of {what} must be 1 to {MOST_LEVELS - 1} rising numbers, such as "
        f"“10, 20”, or have a name on each side: “low, 10, high”. Got “{given}”."
    )


def _split(text: str) -> list[str]:
    return text.split(";" if ";" in text else "," if "," in text else None)


def _levels_of(parts: Sequence[str]) -> Levels | None:
    items = [_number_or_name(part.strip()) for part in parts if part.strip()]
    edges = [item for item in items if isinstance(item, float)]
    names = [item for item in items if isinstance(item, str)]
    rising = all(map(math.isfinite, edges)) and all(a < b for a, b in pairwise(edges))
    named = items[::2] == names and len(set(names)) == len(names) == len(edges) + 1
    if not (0 < len(edges) < MOST_LEVELS and rising and (named or not names)):
        return None
    return Levels(tuple(edges), tuple(names)) if names else _with_usual_names(edges)


def _likelier_reading(
    given: str, what: str, plain: Levels, grouped: Levels, values: Array | None
) -> Levels:
    """Choose between commas as separators (``plain``) and as marks of thousands (``grouped``)."""
    # Nobody writes the two thresholds 1 and 15 as "1,015".
    if ";" not in given and re.search(r"\d,0\d\d", given):
        return grouped
    if values is not None and np.isfinite(values).any():
        low, high = np.nanmin(values), np.nanmax(values)
        fits = [all(low <= edge <= high for edge in scale.edges) for scale in (plain, grouped)]
        if fits == [False, True]:
            return grouped
        if not fits[1]:
            return plain
    raise AnalysisError(
        f"The thresholds of {what}, “{given}”, can be read in two ways. "
        f"Write “{grouped.as_typed()}” or “{plain.as_typed()}”."
    )


def _number_or_name(text: str) -> float | str:
    try:
        return float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        return text


def named_ozone(name: str) -> bool:
    """Whether a column's name says ozone and no more. ``PT08.S5(O3)`` names a sensor."""
    bare = re.sub(r"[(\[].*", "", unicodedata.normalize("NFKC", name)).lower()
    return bool(re.fullmatch(r"(o3|ozon[eo]?)([\W_]*(conc\w*|pp[bm]v?|[uμ]g\W?_?m\W?3))*\W*", bare))


def ozone_unit(text: str) -> str | None:
    """The key of ``PPB_IN`` that a unit, or a name ending in one, spells."""
    bare = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower()).replace("μ", "u")
    spellings = {"ppbv?|nmolmol1?": "ppb", "ppmv?|umolmol1?": "ppm", "ugm3": "µg/m³"}
    return next((unit for ends, unit in spellings.items() if re.search(f"({ends})$", bare)), None)


def epa_levels(unit: str) -> Levels:
    """The five categories, with their breakpoints in the given unit."""
    return Levels(tuple(float(f"{ppb / PPB_IN[unit]:.5g}") for ppb in EPA_STARTS_PPB), EPA_NAMES)


def highest_eight_hours(values: Array, spans: Array, step_s: float) -> Array:
    """The highest mean of 8 hours inside each span, among those with 6 hours of readings."""
    size = samples_in(EPA_PERIOD_S, step_s)
    needed = math.ceil(LEAST_COVERAGE * max(size // cadence(values), 1))
    ending = pd.Series(values, dtype=float).rolling(size, min_periods=needed).mean().to_numpy()
    highest = np.array(
        [
            np.fmax.reduce(ending[min(start + size, stop) - 1 : stop])
            for start, stop in spans.tolist()
        ]
    )
    return np.where(np.isnan(highest), summarise(values, spans, coverage=0), highest)
