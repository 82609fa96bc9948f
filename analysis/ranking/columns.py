"""Numeric columns as evidence: features, or a catalogue's depth, magnitude and the like."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from tremorlens.analysis.mislabels.dissimilarity import l1_between
from tremorlens.analysis.parallel import in_threads
from tremorlens.analysis.ranking.axes import NEGLIGIBLE, TINY, Axes, Floats, Kernel, Places
from tremorlens.analysis.ranking.kernels import KernelMap, gaussian

ID_NAME = re.compile(r"(^|[\W_])(id|evid|orid|index|row)$|^unnamed|^eventid$", re.IGNORECASE)
# A column's bulk lies between these quantiles.
BULK = (0.1, 0.5, 0.9)
# Values beyond this many half widths of the bulk are pulled in, and stop at so many times that.
FARTHEST, LIMIT = 5.0, 1.5
# Whole numbers are an id if they fill this share of their range, or rise this often.
ID_AGREEMENT = 0.95
# With fewer events, a column can look like an id, or like a copy of a class, by chance.
FEWEST_FOR_ID, FEWEST_FOR_COPY = 10, 5
# A column that matches a class this closely was filled in from the label.
COPY_AGREEMENT = 0.98

Columns = Mapping[str, NDArray[Any]]


def is_identifier(values: Floats, seconds: Floats) -> bool:
    """Distinct whole numbers that count the rows, or that rise with the rows or with time."""
    if (
        len(values) < FEWEST_FOR_ID
        or (values % 1 != 0).any()
        or len(np.unique(values)) < len(values)
    ):
        return False
    orders = (values, values[::-1], values[np.argsort(seconds, kind="stable")])
    rising = max(np.mean(np.diff(order) > 0) for order in orders)
    return bool(ID_AGREEMENT * np.ptp(values) < len(values) or rising > ID_AGREEMENT)


def without_ids(columns: Columns | None, rows: Places) -> Columns:
    named = (columns or {}).items()
    return {name: np.asarray(values)[rows] for name, values in named if not ID_NAME.search(name)}


def numbered(table: Floats) -> Columns:
    return {str(number): values for number, values in enumerate(table.T)}


def _with_blanks(column: NDArray[Any]) -> Floats:
    values = np.asarray(column, float)
    return np.where(np.isfinite(values), values, np.nan)


def _pulled_in(values: Floats, median: float, reach: float) -> Floats:
    """A wild value or a sentinel such as -999 must not flatten the rest of its column."""
    if not reach:
        return values
    return (reach * np.arcsinh((values - median) / reach)).clip(-LIMIT * reach, LIMIT * reach)


@dataclass(frozen=True)
class ColumnScale:
    median: float
    reach: float
    mean: float
    deviation: float
    largest: float  # no fitted value can have a larger score, so no later one may

    def scores(self, column: NDArray[Any]) -> Floats:
        values = _pulled_in(_with_blanks(column), self.median, self.reach)
        return ((values - self.mean) / self.deviation).clip(-self.largest, self.largest)


def fit_scales(columns: Columns, seconds: Floats) -> dict[str, ColumnScale]:
    """A scale for each column that varies and is not an id."""

    def fit(column: NDArray[Any]) -> ColumnScale | None:
        values = _with_blanks(column)
        known = values[~np.isnan(values)]
        if not len(known) or not np.ptp(known) > 0 or is_identifier(values, seconds):
            return None
        low, median, high = np.quantile(known, BULK).tolist()
        reach = FARTHEST * (high - low) / 2
        known = _pulled_in(known, median, reach)
        return ColumnScale(median, reach, known.mean(), known.std(), np.sqrt(len(known)))

    fitted = zip(columns, in_threads(fit, columns.values()), strict=True)
    return {name: scale for name, scale in fitted if scale}


def standard_scores(columns: Columns, scales: Mapping[str, ColumnScale], count: int) -> Floats:
    """A column for each scale, with NaN for blanks."""
    table = np.full((len(scales), count), np.nan, np.float32)
    for scores, (name, scale) in zip(table, scales.items(), strict=True):
        if name in columns:
            scores[:] = scale.scores(columns[name])
    return table.T


def copies_label(values: Floats, labels: NDArray[np.integer]) -> bool:
    """Whether one value, or a blank, marks a class: a class code, or a depth fixed for blasts.

    Such a column agrees with every wrong label, and so would hide them all.
    """
    codes = np.unique(values, return_inverse=True)[1]
    holders = np.bincount(codes)
    for label in np.flatnonzero(np.bincount(labels) >= FEWEST_FOR_COPY):
        own = np.bincount(codes[labels == label])
        if own.max() >= COPY_AGREEMENT * max(own.sum(), holders[own.argmax()]):
            return True
    return False


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that do not copy the label."""

    kept: Places
    relevance: Floats  # of each one: the share of its ranks' variance that the classes explain


def choose_columns(table: Floats, labels: NDArray[np.integer]) -> ColumnChoice:
    table, labels = table[labels >= 0], labels[labels >= 0]
    sizes = np.bincount(labels)

    def relevance(column: Floats) -> float:
        if copies_label(column, labels):
            return np.nan
        centred = _ranks(np.nan_to_num(column)) - 1 / 2
        between = (np.bincount(labels, centred) ** 2 / sizes.clip(1)).sum()
        # A share that chance could give is mostly taken away.
        share, by_chance = between / (centred @ centred + TINY), len(sizes) / max(len(labels), 1)
        return share**2 / (share + by_chance + TINY) + NEGLIGIBLE**2

    found = np.array(in_threads(relevance, table.T))
    kept = np.flatnonzero(~np.isnan(found))
    return ColumnChoice(kept, found[kept])


def column_views(axes: Axes, table: Floats, choice: ColumnChoice, weight: float) -> list[KernelMap]:
    """The columns as trees see them, as distances, and as a linear model does."""
    if not len(choice.kept):
        return []
    scores = np.nan_to_num(table[:, choice.kept])

    def unskew(at: int) -> None:
        ranks = axes.ranked(f"column {at}", scores[:, at], _ranks)
        scores[:, at] = (scores[:, at] + ndtri(ranks)) / 2

    in_threads(unskew, range(scores.shape[1]))

    def linear(a: Places, b: Places) -> Floats:
        return scores[a] @ scores[b].T / scores.shape[1]

    stretch = np.sqrt(choice.relevance)
    stretched = scores * (stretch / stretch.sum()).astype(np.float32)
    kernels: dict[str, tuple[Kernel, float]] = {
        # The limit of a forest of random splits, most of which are on the relevant columns.
        "laplacian": (lambda a, b: np.exp(-l1_between(stretched[a], stretched[b])), 2),
        "gaussian": (gaussian(axes.standardised("gaussian", scores)), 1),
        "stretched": (gaussian(axes.standardised("stretched", stretched)), 2),
        "linear": (linear, 1),
    }
    total = sum(share for _, share in kernels.values())
    return [
        KernelMap(axes.embed(name, kernel, len(table)), weight * share / total)
        for name, (kernel, share) in kernels.items()
    ]


def _ranks(values: Floats) -> Floats:
    """Between 0 and 1; equal values share a rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[codes] / len(values)
