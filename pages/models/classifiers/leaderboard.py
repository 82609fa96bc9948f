"""Every model on every feature set, ranked for one class."""

from typing import Any

import pandas as pd

from tremorlens.analysis.classifiers.settings import SUPERVISED
from tremorlens.analysis.metrics import ratio
from tremorlens.analysis.series.episodes import runs as episodes_in
from tremorlens.components.classifiers.scores import leaderboard_figure
from tremorlens.components.figures import graph
from tremorlens.components.series import FEATURE_TITLES, MODEL_TITLES, SOURCE
from tremorlens.components.tables import table
from tremorlens.components.widgets import card, stat, stats
from tremorlens.data.text import counted
from tremorlens.pages.page import View
from tremorlens.pages.study import caveats, class_field, ready_runs, target_of
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import scoring
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Run

TITLE = "Leaderboard"
HOW_TO_READ = (
    "Each sample is scored by a model that never trained on it. "
    "For a rare class, trust average precision and F1 rather than AUC or accuracy."
)
PLOTTED = {
    "average_precision": "Average precision",
    "f1": "F1",
    "auc": "AUC",
    "kappa": "Kappa, all classes",
}
HEADINGS = {
    "model": "Model",
    "features": "Features",
    "average_precision": "Avg precision",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall (TPR)",
    "true_negative_rate": "TNR",
    "false_positive_rate": "FPR",
    "false_negative_rate": "FNR",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "kappa": "Kappa",
    "macro_f1": "Macro F1",
}
FEWEST_EPISODES = 3


def controls(view: View[Series], study: SeriesStudy) -> list[Any]:
    return [class_field(study, target_of(view, study))]


def _headlines(study: SeriesStudy, runs: list[Run], ranked: pd.DataFrame, target: int) -> Any:
    by_key = {(run.model, run.features): run for run in runs}
    truth = study.problem.truth
    episodes, samples = (
        len(episodes_in(study.state.current == target)),
        int((truth == target).sum()),
    )
    history, paper = (
        ranked[ranked.model.isin(names)].iloc[0] for names in (["history"], SUPERVISED)
    )
    draws = [
        scoring.precision_draws(study, by_key[row.model, row.features], target)
        for row in (history, paper)
    ]

    def spread(values: Any) -> str:
        if episodes < FEWEST_EPISODES:
            return "too few episodes for an interval"
        return "95%: {:.2f} to {:.2f}".format(*scoring.interval(values))

    gain = float(ratio(history.average_precision, paper.average_precision))
    return stats(
        stat(
            counted(episodes, "episode"),
            f"Labelled {study.names[target]}",
            f"{samples:,} samples, {samples / (truth >= 0).sum():.2%} of those scored",
        ),
        stat(
            f"{paper.average_precision:.2f}",
            f"Average precision, best of {SOURCE}",
            f"{MODEL_TITLES[paper.model]}; {spread(draws[1])}",
        ),
        stat(
            f"{history.average_precision:.2f}",
            f"Average precision, {MODEL_TITLES['history']}",
            spread(draws[0]),
        ),
        stat(
            f"{gain:.2f}×",
            f"{MODEL_TITLES['history']} against {MODEL_TITLES[paper.model]}",
            spread(ratio(*draws)),
        ),
    )


def content(view: View[Series], study: SeriesStudy) -> list[Any]:
    runs, target = ready_runs(study, study.keys()), target_of(view, study)
    scores = scoring.all_scores(study, runs)
    own = scores[scores["class"] == study.names[target]]
    ranked = own.sort_values("average_precision", ascending=False)
    shown = ranked.assign(
        model=ranked.model.map(MODEL_TITLES), features=ranked.features.map(FEATURE_TITLES)
    )[list(HEADINGS)].rename(columns=HEADINGS)
    formats = dict.fromkeys(HEADINGS.values(), ".3f") | {"TNR": ".4f", "FPR": ".4f"}
    widths = {name: {"minWidth": 66, "flex": 8} for name in shown.columns if len(name) < 6}
    widths.pop("Model")
    pair = " and ".join(study.dataset.channels[station] for station in study.pair)
    return [
        *caveats(view, "classifiers", study, runs),
        _headlines(study, runs, ranked, target),
        card(
            f"Finding {study.names[target]}",
            graph(leaderboard_figure(own, PLOTTED), "leaderboard", 300),
            hint=f"Further right is better. The two stations are {pair}. "
            "The intervals above come from resampling episodes.",
        ),
        card(
            "All scores",
            table(shown, "leaderboard", formats, widths, max_rows=30),
            hint=f"For {study.names[target]}, except the last three columns, which cover all.",
        ),
    ]
