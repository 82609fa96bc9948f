"""Training on the episode-centred subset, against training on the full record."""

from typing import Any

from tremorlens.analysis.series.episodes import rare_classes
from tremorlens.components.classifiers.scores import subset_figure
from tremorlens.components.figures import graph
from tremorlens.components.series import MODEL_TITLES
from tremorlens.components.tables import table
from tremorlens.components.widgets import card, columns
from tremorlens.pages.page import View
from tremorlens.pages.study import (
    caveats,
    features_field,
    features_of,
    legend_of,
)
from tremorlens.pages.waiting import ready
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import scoring, series_scores
from tremorlens.workflows.classifiers.series_study import SeriesStudy

TITLE = "Balanced subset"
HOW_TO_READ = "Does it help to train only on the time around episodes? Tests use the full record."
SHARES = {"class": "Class", "full": "Full", "full_share": "Full %"}
SHARES |= {"subset": "Subset", "subset_share": "Subset %"}
SCORES = {"model": "Model", "class": "Class", "full": "F1, full", "subset": "F1, subset"}


def controls(view: View[Series], study: SeriesStudy) -> list[Any]:
    return [features_field(study, features_of(view, study))]


def content(view: View[Series], study: SeriesStudy) -> list[Any]:
    features = features_of(view, study)
    trained = ready(scoring.training_runs, study, features)
    runs = trained["full"] + trained["subset"]
    comparison = scoring.training_comparison(study, features)
    scores = comparison.assign(model=comparison.model.map(MODEL_TITLES)).rename(columns=SCORES)
    shares = series_scores.class_shares(study).rename(columns=SHARES)
    rare = " and ".join(study.names[code] for code in rare_classes(study.problem.truth))
    return [
        *caveats(view, "classifiers", study, runs),
        card("F1 by class", graph(subset_figure(comparison, legend_of(study)), "subset", 300)),
        columns(
            card(
                "Samples",
                table(shares, "subset-samples", {"Full %": ".2%", "Subset %": ".2%"}),
                hint=f"The subset holds every episode of {rare}, and "
                f"{study.settings.subset_hours:g} hours either side of each onset.",
            ),
            card(
                "Scores", table(scores, "subset-scores", dict.fromkeys(scores, ".3f"), max_rows=6)
            ),
        ),
    ]
