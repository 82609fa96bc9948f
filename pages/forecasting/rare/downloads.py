"""The tables that download in full."""

from functools import partial

import pandas as pd

from tremorlens.pages.page import View
from tremorlens.workflows.core.dataset import Dataset


def _in_full(name: str, view: View[Dataset]) -> pd.DataFrame:
    from tremorlens.pages.forecasting.rare import form

    return getattr(form.forecast_of(view), name)


DOWNLOADS = {
    name: partial(_in_full, name) for name in ("indicators", "models", "ensembles", "scores")
}
