"""Two ways to train the same models, judged on the same labels.

A series is also trained on its balanced subset, and events on their labels before review.
"""

from typing import Any

import pandas as pd
from dash import html

from tremorlens.analysis.series import UNLABELLED
from tremorlens.analysis.series.episodes import rare_classes
from tremorlens.components.classifiers.scores import training_figure
from tremorlens.components.figures import graph
from tremorlens.components.series import model_title
from tremorlens.components.tables import table
from tremorlens.components.widgets import card, columns, empty, field, select, stat, stats
from tremorlens.data.text import counted
from tremorlens.pages.page import View, link, param
from tremorlens.pages.study import (
    WRAPPING,
    Labelled,
    caveats,
    features_field,
    features_of,
    legend_of,
)
from tremorlens.pages.waiting import ready
from tremorlens.workflows.classifiers import scoring, series_scores
from tremorlens.workflows.classifiers.event_study import EventStudy
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Study

TITLES = {"subset": "Balanced subset", "before-review": "Before and after review"}
SHARES = {"class": "Class", "full": "Full", "full_share": "Full %"}
SHARES |= {"subset": "Subset", "subset_share": "Subset %"}
JUDGED = {"all": "All labels, as reviewed", "decided": "Only the decided events"}


def how_to_read(study: Study) -> str:
    if isinstance(study, SeriesStudy):
        return "Does it help to train only on the time around episodes? Tests use the full record."
    return "Did the review help? Both trainings are tested on the same folds and on today's labels."


def controls(view: View[Labelled], study: Study) -> list[Any]:
    fields = [features_field(study, features_of(view, study))]
    if isinstance(study, EventStudy):
        judged = select(param("judged"), JUDGED, view.choice("judged", JUDGED))
        fields.append(field("Judged on", judged))
    return fields


def _figure(study: Study, comparison: pd.DataFrame, trainings: dict[str, str]) -> Any:
    figure, height = training_figure(comparison, trainings, legend_of(study))
    return card("F1 by class", graph(figure, study.trainings[1], height))


def _scores(study: Study, comparison: pd.DataFrame, trainings: dict[str, str]) -> Any:
    headings = {name: f"F1, {title.lower()}" for name, title in trainings.items()}
    scores = comparison.assign(model=comparison.model.map(model_title))
    scores = scores[["model", "class", *trainings]].rename(
        columns={"model": "Model", "class": "Class"} | headings
    )
    formats, name = dict.fromkeys(scores, ".3f"), f"{study.trainings[1]}-scores"
    return card("Scores", table(scores, name, formats, {"Class": WRAPPING}, max_rows=6))


def _subset(study: SeriesStudy, features: str) -> list[Any]:
    comparison = scoring.training_comparison(study, features)
    trainings = {"full": "Full record", "subset": "Subset"}
    shares = series_scores.class_shares(study).rename(columns=SHARES)
    rare = " and ".join(study.names[code] for code in rare_classes(study.problem.truth))
    formats = {"Full %": ".2%", "Subset %": ".2%"}
    samples = card(
        "Samples",
        table(shares, "subset-samples", formats, {"Class": WRAPPING}),
        hint=f"The subset holds every episode of {rare}, and "
        f"{study.settings.subset_hours:g} hours either side of each onset.",
    )
    return [
        _figure(study, comparison, trainings),
        columns(samples, _scores(study, comparison, trainings)),
    ]


def _review(view: View[Labelled], study: EventStudy, features: str) -> list[Any]:
    among = study.problem.truth != UNLABELLED
    if view.choice("judged", JUDGED) == "decided" and (among & study.state.decided).any():
        among = among & study.state.decided
    comparison = scoring.training_comparison(study, features, among)
    trainings = {"before-review": "Trained before review", "full": "Trained after review"}
    means = comparison.groupby("model")[list(trainings)].mean()
    headlines = [
        stat(
            counted(int(among.sum()), "event"),
            "Judged on",
            f"review changed {int(study.reviewed[among].sum()):,} of them",
        ),
        *(
            stat(
                f"{means[name].mean():.3f}",
                f"Mean F1, {title.lower()}",
                f"best: {model_title(str(means[name].idxmax()))}, {means[name].max():.3f}",
            )
            for name, title in trainings.items()
        ),
        stat(
            f"{int((means.full > means['before-review']).sum())} of {len(means)}",
            "Models that review improved",
            "by their mean F1 over the classes",
        ),
    ]
    parts = (part(study, comparison, trainings) for part in (_figure, _scores))
    return [stats(*headlines), *parts]


def content(view: View[Labelled], study: Study) -> list[Any]:
    if isinstance(study, EventStudy) and not study.reviewed.any():
        start = html.A("Go to Review", href=link("review", study.dataset.name), className="button")
        advice = "Correct some labels, and this page shows what the models gain from that."
        return [empty("Review has changed no label yet", advice, start)]
    features = features_of(view, study)
    trained = ready(scoring.training_runs, study, features)
    notes = caveats(view, "classifiers", study, [run for runs in trained.values() for run in runs])
    if isinstance(study, SeriesStudy):
        return [*notes, *_subset(study, features)]
    assert isinstance(study, EventStudy)
    return [*notes, *_review(view, study, features)]
