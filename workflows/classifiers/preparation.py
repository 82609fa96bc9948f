"""How the stations relate, before any classifier: regressions, backgrounds and silhouettes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.settings import FEATURE_SETS
from tremorlens.analysis.series import DAY_S, samples_in
from tremorlens.analysis.series.network import background, regress
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import VERSION
from tremorlens.workflows.core.results import result
from tremorlens.workflows.series.dataset import SeriesDataset

CLUSTER_COUNTS = range(2, 9)


@result(version=VERSION)
def regression_table(dataset: SeriesDataset, reference: int) -> pd.DataFrame:
    """Each station as a straight line of the reference station, on measured samples only."""
    usable = dataset.usable_values()
    rows = [
        (name, *regress(usable[:, reference], values), np.isnan(values).mean())
        for name, values in zip(dataset.channels, usable.T, strict=True)
    ]
    return pd.DataFrame(rows, columns=["Station", "R", "Slope", "Offset", "Missing"])


def background_table(dataset: SeriesDataset, station: int) -> pd.DataFrame:
    """The trailing median and interquartile range that equation 2 uses for a station, by day."""
    median, spread = background(dataset.usable_values()[:, station], dataset.step_s)
    days = dataset.times[:: samples_in(DAY_S, dataset.step_s)]
    return pd.DataFrame({"time": days, "median": median, "iqr": spread})


def silhouette_table(
    dataset: SeriesDataset, stations: Sequence[str] = (), amplitudes: str = "auto"
) -> pd.DataFrame:
    """The mean silhouette of k-means against the number of clusters, for each feature set."""
    return _silhouettes(SeriesStudy.of(dataset, stations, amplitudes=amplitudes))


@result(version=VERSION, inputs=lambda study: (study.pair, study.settings.amplitudes), slow=True)
def _silhouettes(study: SeriesStudy) -> pd.DataFrame:
    from tremorlens.analysis.classifiers.unsupervised import silhouettes

    table: dict[str, object] = {"clusters": list(CLUSTER_COUNTS)}
    for features in FEATURE_SETS:
        samples = study.samples(features)[study.problem.recorded]
        table[features] = silhouettes(study.projection(features)(samples)(samples), CLUSTER_COUNTS)
    return pd.DataFrame(table)
