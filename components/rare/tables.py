"""The result tables, with headings for people."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import html

from tremorlens.analysis.rare.evaluation import VALIDATION, Score
from tremorlens.analysis.rare.measures import COUNTS
from tremorlens.components.rare import CAPTIONS
from tremorlens.components.rare.terms import MEASURES
from tremorlens.components.tables import table

HEADINGS = CAPTIONS | {"sensitivity": "Sn", "specificity": "Sp"} | {c: c.upper() for c in COUNTS}
SCORE_COLUMNS = [*COUNTS, *CAPTIONS]


def _heading(column: str) -> str:
    if column.startswith(VALIDATION):
        return f"Validation {_heading(column.removeprefix(VALIDATION))}"
    return HEADINGS.get(column) or column.replace("_", " ").capitalize()


def result_table(frame: pd.DataFrame, name: str, **options: Any) -> html.Div:
    """Any of a forecast's tables: measures to two decimals, shares in per cent, times in UTC."""
    shown = frame.copy()
    for column in frame.select_dtypes("datetime"):
        shown[column] = frame[column].dt.strftime("%Y-%m-%d %H:%M")
    formats = {
        _heading(column): ".2%" if column.endswith("share") else ".2f"
        for column in frame.select_dtypes("float")
    }
    meanings = {
        f"{period}{heading}": {"headerTooltip": meaning}
        for heading, meaning in MEASURES.items()
        for period in ("", "Validation ")
    }
    return table(shown.rename(columns=_heading), name, formats, meanings, **options)


def score_table(scores: Mapping[str, Score]) -> html.Div:
    rows = [{"forecaster": name} | score.counts | score.values for name, score in scores.items()]
    return result_table(pd.DataFrame(rows), "scores")
