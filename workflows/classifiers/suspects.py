"""The ranked list of spans that deserve a second look."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.settings import SUPERVISED
from tremorlens.analysis.classifiers.suspects import suspect_spans
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import Array
from tremorlens.data.text import counted
from tremorlens.workflows.classifiers.scoring import unlearned_samples
from tremorlens.workflows.classifiers.series_study import SeriesStudy, label_stamp
from tremorlens.workflows.classifiers.study import VERSION, Run
from tremorlens.workflows.core.results import result
from tremorlens.workflows.series.dataset import SeriesDataset
from tremorlens.workflows.series.state import CLUSTERS, SeriesState

COLUMNS = ["start", "end", "label", "suggested", "score", "reason"]
# Patterns rank by another measure than the classifiers, so they take every so many places.
PLACES_PER_PATTERN = 5


def supervised_runs(study: SeriesStudy) -> list[Run]:
    """The models whose disagreement counts: those that learn from the labels."""
    if not study.labelled:
        raise AnalysisError("Suspect spans need labelled samples of two classes or more.")
    return study.runs(study.keys([*SUPERVISED, "history"], ["pair"]))


def _settled(state: SeriesState) -> Array:
    """The samples that a reviewer has looked at. Accepting a clustering is not a look at each."""
    looked_at = [decision for decision in state.decisions if decision.mode != CLUSTERS]
    return replace(state, decisions=looked_at).opened


def _from_models(study: SeriesStudy) -> Iterator[tuple[Any, ...]]:
    runs = supervised_runs(study)
    scores = [run.scores for run in runs]
    unlearned = unlearned_samples(study, SUPERVISED[0])
    for span in suspect_spans(study.problem, scores, _settled(study.state), unlearned):
        models = f"{span.agreement * len(runs):.0f} of {len(runs)} models"
        reason = f"{models} dispute {counted(span.disputed, 'sample')}"
        yield span.parts, span.label, span.suggested, span.score, reason


@result(
    version=VERSION,
    inputs=lambda dataset: dataset.classes().names,  # the reasons hold them
    labels=lambda dataset: label_stamp(dataset, dataset.state()),
    slow=True,
)
def _pattern_windows(dataset: SeriesDataset) -> list[tuple[int, int, str, str]]:
    """Days and episodes whose label differs from their cluster's, with that class's code."""
    from tremorlens.workflows.patterns import disagreeing_windows

    codes = dataset.classes().codes
    return [(w.start, w.stop, codes[w.suggested], w.reason) for w in disagreeing_windows(dataset)]


def pattern_windows(study: SeriesStudy) -> list[tuple[int, int, str, str]]:
    position = study.state.classes.position
    kept = _pattern_windows.gather(
        [(study.dataset,)],
        allow_stale=study.accepts_stale,
        usable=lambda windows: all(code in position for _, _, code, _ in windows),
    )
    return kept.values[0]


def _from_patterns(study: SeriesStudy) -> Iterator[tuple[Any, ...]]:
    state, settled = study.state, _settled(study.state)
    for start, stop, code, reason in pattern_windows(study):
        label, suggested = state.current[start], state.classes.position[code]
        if label != suggested and not settled[start:stop].any():
            yield np.array([[start, stop]]), label, suggested, np.nan, reason


def suspects(study: SeriesStudy) -> pd.DataFrame:
    """``parts_ns`` holds the (start, end) of the stretches of a span that are disputed."""
    found, grid = list(_from_models(study)), study.dataset.stored.grid
    names = study.state.classes.names_at
    for number, window in enumerate(_from_patterns(study), start=1):
        found.insert(number * PLACES_PER_PATTERN - 1, window)
    rows = []
    for parts, label, suggested, score, reason in found:
        parts = grid.start_ns + parts * grid.step_ns
        rows.append(
            (parts[0, 0], parts[-1, 1], names(label), names(suggested), score, reason, parts)
        )
    table = pd.DataFrame(rows, columns=[*COLUMNS, "parts_ns"])
    return table.assign(**{edge: pd.to_datetime(table[edge], utc=True) for edge in COLUMNS[:2]})
