"""Every model on every feature set, ranked for one class or for all."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tremorlens.analysis.classifiers.settings import SUPERVISED
from tremorlens.analysis.metrics import ratio
from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.analysis.series.episodes import runs as episodes_in
from tremorlens.components.classifiers.scores import leaderboard_figure
from tremorlens.components.figures import graph
from tremorlens.components.series import FEATURE_TITLES, SOURCE, model_title
from tremorlens.components.tables import table
from tremorlens.components.widgets import card, stat, stats
from tremorlens.data.text import counted
from tremorlens.pages.page import View
from tremorlens.pages.study import (
    WRAPPING,
    Labelled,
    caveats,
    class_field,
    ready_runs,
    target_or_all,
)
from tremorlens.workflows.classifiers import scoring
from tremorlens.workflows.classifiers.added import judged_alike, unscored_remark
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Run, Study

TITLE = "Leaderboard"
PLOTTED = {
    "average_precision": "Average precision",
    "f1": "F1",
    "auc": "AUC",
    "mcc": "MCC, all classes",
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
    "mcc": "MCC",
    "macro_f1": "Macro F1",
}
FEWEST_UNITS = 3


def how_to_read(study: Study) -> str:
    return (
        f"Each {study.noun} is scored by a model that never trained on it. "
        "For a rare class, trust average precision and F1 rather than AUC or accuracy."
    )


def controls(view: View[Labelled], study: Study) -> list[Any]:
    return [class_field(study, target_or_all(view, study), offers_all=True)]


@dataclass(frozen=True)
class _Ranking:
    """The runs' scores for one class or for all, best first."""

    study: Study
    runs: list[Run]
    target: int | None
    scores: pd.DataFrame

    def best(self, models: Any) -> pd.Series:
        return self.scores[self.scores.model.isin(list(models))].iloc[0]

    def run(self, row: pd.Series) -> Run:
        return next(r for r in self.runs if (r.model, r.features) == (row.model, row.features))

    def draws(self, row: pd.Series) -> Array:
        return scoring.precision_draws(self.study, self.run(row), self.target)

    def interval(self, draws: Array) -> str:
        if scoring.fewest_units(self.study, self.target) < FEWEST_UNITS:
            units = "episodes" if isinstance(self.study, SeriesStudy) else "examples apart in time"
            return f"too few {units} for an interval"
        return "95%: {:.2f} to {:.2f}".format(*scoring.interval(draws))

    def precision(self, row: pd.Series, caption: str, detail: str = "") -> Any:
        words = "; ".join(filter(None, [detail, self.interval(self.draws(row))]))
        return stat(f"{row.average_precision:.2f}", f"Average precision, {caption}", words)

    def gain(self, row: pd.Series, over: pd.Series) -> Any:
        caption = f"{model_title(row.model)} against {model_title(over.model)}"
        if not judged_alike(self.study, [self.run(row), self.run(over)]):
            return stat("–", caption, f"they are scored on different {self.study.noun}s")
        if self.run(row).stale != self.run(over).stale:
            return stat("–", caption, "train again to compare them")
        gain = float(ratio(row.average_precision, over.average_precision))
        return stat(f"{gain:.2f}×", caption, self.interval(ratio(*map(self.draws, (row, over)))))


def _labelled(study: Study, target: int | None) -> Any:
    truth = study.problem.truth
    scored = int((truth != UNLABELLED).sum())
    if target is None:
        return stat(
            counted(scored, study.noun), "Scored", f"{len(study.problem.occurring)} classes"
        )
    own, caption = int((truth == target).sum()), f"Labelled {study.names[target]}"
    share = f"{own / scored:.2%} of those scored"
    if isinstance(study, SeriesStudy):
        episodes = len(episodes_in(study.state.current == target))
        return stat(counted(episodes, "episode"), caption, f"{own:,} samples, {share}")
    return stat(counted(own, study.noun), caption, share)


def _described(row: pd.Series) -> str:
    return f"{model_title(row.model)}, {FEATURE_TITLES[row.features].lower()}"


def _headlines(ranking: _Ranking) -> Any:
    study = ranking.study
    parts = [_labelled(study, ranking.target)]
    built_in = ranking.best(study.built_in) if study.feature_sets else None
    if study.added:
        added = ranking.best(study.added)
        parts.append(ranking.precision(added, "best added model", added.model))
        if built_in is not None:
            parts.insert(1, ranking.precision(built_in, "best built-in", _described(built_in)))
            parts.append(ranking.gain(added, built_in))
    elif isinstance(study, SeriesStudy):
        paper, history = ranking.best(SUPERVISED), ranking.best(["history"])
        parts.append(ranking.precision(paper, f"best of {SOURCE}", model_title(paper.model)))
        parts += [ranking.precision(history, model_title("history")), ranking.gain(history, paper)]
    elif built_in is not None:
        sizes = np.bincount(study.problem.truth - UNLABELLED)[1:]
        always = f"{sizes.max() / sizes.sum():.1%} for always calling {study.names[sizes.argmax()]}"
        parts.append(ranking.precision(built_in, "best model", _described(built_in)))
        parts.append(stat(f"{built_in.accuracy:.1%}", "Its accuracy", always))
    return stats(*parts)


def _table(ranked: pd.DataFrame) -> Any:
    shown = ranked.assign(
        model=ranked.model.map(model_title), features=ranked.features.map(FEATURE_TITLES)
    )[list(HEADINGS)].rename(columns=HEADINGS)
    formats = dict.fromkeys(HEADINGS.values(), ".3f") | {"TNR": ".4f", "FPR": ".4f"}
    narrow = {"wrapHeaderText": True, "autoHeaderHeight": True, "flex": 7}
    widths: dict[str, Any] = {
        name: narrow | {"minWidth": max(62, 20 + 7 * max(map(len, name.split())))}
        for name in shown.columns[2:]
    }
    widths["Features"] = {"minWidth": 166, "maxWidth": 176}
    widths["Model"] = WRAPPING | {"minWidth": 110, "flex": 20}
    return table(shown, "leaderboard", formats, widths, max_rows=len(shown))


def content(view: View[Labelled], study: Study) -> list[Any]:
    runs, target = ready_runs(study, study.keys()), target_or_all(view, study)
    ranked = scoring.ranked_scores(study, runs, target)
    figure, height = leaderboard_figure(ranked, PLOTTED)
    hint = "The intervals above come from resampling blocks of time, or events that have no time."
    if isinstance(study, SeriesStudy):
        pair = " and ".join(study.dataset.channels[station] for station in study.pair)
        units = "blocks of time" if target is None else "episodes"
        hint = f"The two stations are {pair}. The intervals above come from resampling {units}."
    title, whose = "Mean over the classes", "The mean over the classes"
    if target is not None:
        title, whose = f"Finding {study.names[target]}", f"For {study.names[target]}"
    return [
        *caveats(view, "classifiers", study, runs),
        _headlines(_Ranking(study, runs, target, ranked)),
        card(title, graph(figure, "leaderboard", height), hint=f"Further right is better. {hint}"),
        card(
            "All scores",
            _table(ranked),
            hint=f"{whose}, except the last four columns, which cover all {study.noun}s. "
            + unscored_remark(study),
        ),
    ]
