"""Scores that only a series has: its episodes, its false alarms and its balanced subset."""

import numpy as np
import pandas as pd

from tremorlens.analysis.series import Array
from tremorlens.analysis.series.episodes import Detection, detect, totals
from tremorlens.data.tables import format_times
from tremorlens.workflows.classifiers.scoring import unlearned_samples
from tremorlens.workflows.classifiers.series_study import SeriesStudy
from tremorlens.workflows.classifiers.study import Run

NOT_LEARNED = "not learned"


def class_shares(study: SeriesStudy) -> pd.DataFrame:
    """How many samples of each class the record and its balanced subset hold."""
    truth, classes = study.problem.truth, study.problem.occurring
    table = pd.DataFrame({"class": [study.names[c] for c in classes]})
    for name, labels in (("full", truth), ("subset", truth[study.problem.subset(study.settings)])):
        table[name] = [int((labels == c).sum()) for c in classes]
        table[f"{name}_share"] = table[name] / table[name].sum()
    return table


def episode_results(study: SeriesStudy, run: Run, found: Detection) -> Array:
    """Each episode's result: caught, missed, not learned, or no data."""
    unlearned = totals(unlearned_samples(study, run.model), found.episodes) > 0
    return np.select(
        [found.caught, unlearned, found.recorded], ["caught", NOT_LEARNED, "missed"], "no data"
    )


def detection(study: SeriesStudy, run: Run, target: int) -> Detection:
    return detect(study.state.current, run.calls, target, study.dataset.step_s)


def episode_scores(
    study: SeriesStudy, runs: list[Run], target: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row per episode and model, and one per model. Errors are model minus expert."""
    episodes, summary = [], []
    for run in runs:
        found = detection(study, run, target)
        results = episode_results(study, run, found)
        is_scored = np.isin(results, ["caught", "missed"])
        table = pd.DataFrame(
            {
                "episode": np.arange(1, len(found.episodes) + 1),
                "onset": format_times(study.dataset.times[found.episodes[:, 0]]),
                "duration_min": np.diff(found.episodes).ravel() * study.dataset.step_s / 60,
                "model": run.model,
                "result": results,
                "onset_error_min": found.onset_error_s / 60,
                "end_error_min": found.end_error_s / 60,
                "overlap": np.where(is_scored, found.overlap, np.nan),
                "alarm": np.select(
                    [found.already_on & found.stays_on, found.already_on, found.stays_on],
                    ["already on, stays on", "already on", "stays on"],
                    "",
                ),
            }
        )
        episodes.append(table)
        summary.append(
            {
                "model": run.model,
                "caught": int(found.caught.sum()),
                "missed": int((results == "missed").sum()),
                "not_learned": int((results == NOT_LEARNED).sum()),
                "onset_error_min": table.onset_error_min.dropna().median(),
                "end_error_min": table.end_error_min.dropna().median(),
                "overlap": table.overlap.mean(),
                "false_alarms": len(found.false_alarms),
                "false_alarms_per_month": found.false_alarms_per_month,
            }
        )
    by_episode = pd.concat(episodes).sort_values("episode", kind="stable", ignore_index=True)
    return by_episode, pd.DataFrame(summary)


def alarms_by_month(study: SeriesStudy, found: Detection) -> pd.Series:
    """How many false alarms start in each calendar month of the record."""
    times = study.dataset.times
    first, last = times[[0, -1]].astype("datetime64[M]")
    starts = times[found.false_alarms[:, 0]].astype("datetime64[M]")
    months = np.arange(first, last + 1).astype(str)
    return pd.Series(np.bincount((starts - first).astype(int), minlength=len(months)), months)
