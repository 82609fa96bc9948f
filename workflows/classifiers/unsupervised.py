"""What the clusterings found in the whole record, and accepting one as a first labelling."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.settings import CLUSTERING
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import runs
from tremorlens.analysis.series.log_scale import from_log
from tremorlens.data.errors import InputError
from tremorlens.data.store.records import Operation, as_one_step
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import VERSION, study_labels
from tremorlens.workflows.core.results import result
from tremorlens.workflows.series.state import CLUSTERS


def _clustering_inputs(study: SeriesStudy, model: str, features: str) -> list[object]:
    return [model, features, study.pair, study.settings.affecting(model)]


@result(version=VERSION, inputs=_clustering_inputs, labels=study_labels, slow=True)
def _centres(study: SeriesStudy, model: str, features: str) -> tuple[pd.DataFrame, Array]:
    from tremorlens.analysis.classifiers.evaluation import cluster_everything

    projection, found, levels, memberships = cluster_everything(
        model, study.samples(features), study.projection(features), study.problem, study.settings
    )
    names = study.feature_names(features)
    scale = np.ones(len(names)) if features == "pca" else np.diag(projection.matrix)
    sizes = np.bincount(memberships.argmax(axis=1), minlength=len(levels))
    table = {"Cluster": np.arange(1, len(levels) + 1), "Samples": sizes, "Median level": levels}
    knees = None if features == "pca" else projection.knees
    centres = from_log(found.centres / scale, knees)
    table |= {f"Centre, {n}": centres[:, i] for i, n in enumerate(names)}
    if knees is not None:
        names = [n if np.isnan(knee) else f"ln {n}" for n, knee in zip(names, knees, strict=True)]
    if found.mixing is not None and found.covariances is not None:
        table["Mixing weight"] = found.mixing
        covariances = found.covariances / np.outer(scale, scale)
        table |= {f"Variance, {n}": covariances[:, i, i] for i, n in enumerate(names)}
        if study.settings.covariance.endswith("full"):
            for i, j in zip(*np.triu_indices(len(names), 1), strict=True):
                table[f"Covariance, {names[i]} and {names[j]}"] = covariances[:, i, j]
    return pd.DataFrame(table), levels


def cluster_tables(study: SeriesStudy, models: Sequence[str], features: str) -> list[pd.DataFrame]:
    """Centres in the features' own units, quiet to loud; for a mixture, its parameters too."""
    kept, tables = _centres.gather([(study, model, features) for model in models]), []
    for model, (centres, levels) in zip(models, kept.values, strict=True):
        table = centres.copy()
        table.insert(1, "Class", [study.names[c] for c in study.mapping(model, levels)])
        tables.append(table)
    return tables


def cluster_table(study: SeriesStudy, model: str, features: str) -> pd.DataFrame:
    return cluster_tables(study, [model], features)[0]


def cluster_labelling(
    study: SeriesStudy, model: str, features: str, names: Sequence[str]
) -> tuple[dict[str, Array], dict[str, str]]:
    """By class name: the spans that accepting a clustering would label, and a colour if it is new.

    ``names`` are the classes for the clusters, quiet to loud; a blank leaves its cluster out. Only
    time with no label is covered. Spans are in nanoseconds.
    """
    run = study.run_among(CLUSTERING, model, features)
    if len(names) != run.table.shape[1]:
        raise InputError(f"Give one class name for each of the {run.table.shape[1]} clusters.")
    free = (study.state.current == UNLABELLED) & study.problem.recorded
    if not free.any():
        raise InputError("Every recorded sample has a label already.")
    member, grid = run.table.argmax(axis=1), study.dataset.stored.grid
    clusters: dict[str, list[int]] = {}
    for cluster, name in enumerate(names):
        if name.strip():
            clusters.setdefault(name.strip(), []).append(cluster)
    spans = {name: runs(free & np.isin(member, own)) for name, own in clusters.items()}
    colours = {name: study.colours[run.mapping[own[0]]] for name, own in clusters.items()}
    return (
        {name: grid.start_ns + own * grid.step_ns for name, own in spans.items() if len(own)},
        {} if study.state.classes else colours,
    )


def accept_clusters(
    study: SeriesStudy, names: Sequence[str], reviewer: str, model: str, features: str
) -> None:
    """Record a clustering as the reviewer's labelling, as one step that one undo takes back."""
    spans, colours = cluster_labelling(study, model, features, names)
    operations = [
        Operation(
            "label",
            reviewer,
            class_name=name,
            spans_ns=tuple(map(tuple, own.tolist())),
            note=f"accepted from {model} on {features}",
            mode=CLUSTERS,
        )
        for name, own in spans.items()
    ]
    study.dataset.record_operations(as_one_step(operations), colours)
