"""The ranked list of spans that deserve a second look."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...analysis.errors import AnalysisError
from ...analysis.tremor import UNLABELLED
from ...analysis.tremor.settings import SUPERVISED
from ...analysis.tremor.suspects import suspect_spans
from ...data.tables.table import counted
from .dataset import SeriesDataset
from .study import Key, Run, Study

COLUMNS = ["start", "end", "label", "suggested", "score", "reason"]


def judges(study: Study) -> list[Run]:
    """The models whose disagreement counts: those that learn from the labels."""
    if not study.labelled:
        raise AnalysisError("Suspect spans need labelled samples of two classes or more.")
    return study.runs(study.keys([*SUPERVISED, "history"], ["pair"]))


def suspects(study: Study) -> pd.DataFrame:
    """``parts_ns`` holds the (start, end) of the stretches of a span that are disputed."""
    runs, state, grid = judges(study), study.state, study.dataset.stored.grid
    scores = [run.scores for run in runs]
    rows = []
    for span in suspect_spans(state.current, scores, state.opened, study.dataset.step_s):
        label = "" if span.label == UNLABELLED else study.names[span.label]
        suggested = study.names[span.suggested]
        models = f"{span.agreement * len(runs):.0f} of {len(runs)} models"
        reason = f"{models} dispute {counted(span.disputed, 'sample')}"
        start, end = (grid.start_ns + at * grid.step_ns for at in (span.start, span.stop))
        parts = grid.start_ns + span.parts * grid.step_ns
        rows.append((start, end, label, suggested, span.score, reason, parts))
    table = pd.DataFrame(rows, columns=[*COLUMNS, "parts_ns"])
    return table.assign(**{edge: pd.to_datetime(table[edge], utc=True) for edge in COLUMNS[:2]})


def prepare_suspects(
    dataset: SeriesDataset, keys: Sequence[Key], stamp: str, **choices: Any
) -> None:
    """Fill the cache with some runs and with all that the suspect spans need, as a job does."""
    study = Study.of(dataset, **choices)
    study.runs(keys)
    if study.labelled:
        judges(study)
