"""Episodes: each one of a class, aligned at its onset, and how each model did on it."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, State, dcc, html

from tremorlens.analysis.series.episodes import Detection
from tremorlens.components.figures import graph
from tremorlens.components.series import model_title
from tremorlens.components.series.episodes import (
    Panel,
    alarms_figure,
    multiples_figure,
    overlay_figure,
)
from tremorlens.components.tables import table
from tremorlens.components.widgets import (
    card,
    columns,
    empty,
    field,
    number,
    page_header,
    select,
    stat,
    stats,
)
from tremorlens.data.series.grid import stamp
from tremorlens.pages import study as shared
from tremorlens.pages.page import Page, View, go_to, link, param
from tremorlens.pages.waiting import section
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers import series_scores
from tremorlens.workflows.classifiers.series_study import AVERAGE, SeriesStudy
from tremorlens.workflows.classifiers.study import Run
from tremorlens.workflows.classifiers.timeline import window

PER_PAGE = 12
MOST_TO_CHOOSE_FROM = 1000
MOST_ROWS = 5000
FEWEST_SAMPLES_AROUND = 24
HOUR_NS = 3600 * 10**9
HEADINGS = {
    "episode": "Episode",
    "onset": "Onset (UTC)",
    "duration_min": "Lasts (min)",
    "model": "Model",
    "result": "Result",
    "caught": "Caught",
    "missed": "Missed",
    "not_learned": "Not learned",
    "onset_error_min": "Onset error (min)",
    "end_error_min": "End error (min)",
    "overlap": "Overlap",
    "alarm": "Alarm",
    "false_alarms": "False alarms",
    "false_alarms_per_month": "Per month",
}
FORMATS = {"Overlap": ".0%", "Per month": ".2f", "Lasts (min)": ",.1~f"}
FORMATS |= {"Onset error (min)": "+,.1~f", "End error (min)": "+,.1~f"}


def _reach_hours(view: View[Series], found: Detection) -> tuple[float, float]:
    """The hours shown before and after each onset: by default enough for most episodes."""
    lengths, hours = np.diff(found.episodes).ravel(), view.dataset.step_s / 3600
    before = max(FEWEST_SAMPLES_AROUND, 2 * np.median(lengths)) * hours
    after = before * 0.5 + np.quantile(lengths, 0.9) * hours
    return (
        view.number("before", float(f"{before:.2g}"), 0, 100_000, caption="Hours before"),
        view.number("after", float(f"{after:.2g}"), 2 * hours, 100_000, caption="Hours after"),
    )


def _panel(
    view: View[Series], study: SeriesStudy, run: Run, found: Detection, index: int, pixels: int
) -> Panel:
    dataset, grid = view.dataset, view.dataset.stored.grid
    onset = grid.start_ns + int(found.episodes[index, 0]) * grid.step_ns
    before, after = _reach_hours(view, found)
    span = onset - round(before * HOUR_NS), onset + round(after * HOUR_NS)
    name = view.choice("channel", [AVERAGE, *dataset.channels])
    stations = [dataset.channel(name)] if name in dataset.channels else []
    around = window(study, span, stations, {model_title(run.model): run}, pixels)
    verdict = str(series_scores.episode_results(study, run, found)[index])
    if found.caught[index]:
        verdict = f"caught, {found.overlap[index]:.0%}"
    return Panel(index + 1, onset, around, verdict)


def _multiples(view: View[Series], study: SeriesStudy, run: Run, found: Detection) -> Any:
    count, (before, after) = len(found.episodes), _reach_hours(view, found)
    pages = {
        n: f"{n + 1} to {min(n + PER_PAGE, count)} of {count:,}" for n in range(0, count, PER_PAGE)
    }
    first = view.choice("from", pages)
    shown = range(first, min(first + PER_PAGE, count))
    panels = [_panel(view, study, run, found, index, 600) for index in shown]
    figure = multiples_figure(panels, shared.legend_of(study))
    addresses = {
        panel.number: shared.study_link(
            view,
            "timeline",
            start=stamp(panel.window.span_ns[0]),
            end=stamp(panel.window.span_ns[1]),
        )
        for panel in panels
    }
    channels = [AVERAGE, *view.dataset.channels]
    return card(
        "Aligned at onset",
        html.Div(shared.class_chips(study), className="timeline-key"),
        graph(figure, "episodes", figure.layout.height, id="episode-panels"),
        dcc.Store(id="episode-links", data=addresses),
        hint="Tremor, labels and the model's classes. Click a curve to open Timeline.",
        controls=[
            field("Tremor", select(param("channel"), channels, view.choice("channel", channels))),
            field("Hours before", number(param("before"), before)),
            field("Hours after", number(param("after"), after)),
            field("Episodes", select(param("from"), pages, first)),
        ],
    )


def _overlay(view: View[Series], study: SeriesStudy, run: Run, found: Detection) -> Any:
    onsets = pd.DatetimeIndex(view.dataset.times[found.episodes[:, 0]]).strftime("%Y-%m-%d %H:%M")
    options = {n: f"{n}. {onset}" for n, onset in enumerate(onsets, start=1)}
    chosen = [
        view.number(name, min(n, len(options)), 1, len(options), caption="Episode", whole=True)
        for name, n in (("one", 1), ("other", 2))
    ]
    panels = [_panel(view, study, run, found, n - 1, 1000) for n in chosen]
    controls = [
        select(param(name), options, n)
        if len(options) <= MOST_TO_CHOOSE_FROM
        else number(param(name), n)
        for name, n in zip(("one", "other"), chosen, strict=True)
    ]
    controls = [field(*entry) for entry in zip(("Solid", "Dashed"), controls, strict=True)]
    figure = overlay_figure(panels, shared.legend_of(study))
    return card("Two episodes", graph(figure, "two-episodes", 300), controls=controls)


def _table(frame: pd.DataFrame, name: str) -> Any:
    shown = frame.assign(model=frame.model.map(model_title)).rename(columns=HEADINGS)
    filters = {"Model": {"filter": True}, "Result": {"filter": True}} if "result" in frame else {}
    return table(shown, name, FORMATS, filters)


def _headlines(own: pd.Series, title: str) -> html.Div:
    """One model's row of the summary."""
    caught = f"{own.caught:,.0f} of {own.caught + own.missed:,.0f}"
    left_out = f"{own.not_learned:,.0f} more could not be learned" if own.not_learned else ""
    if own.not_learned and not own.caught + own.missed:
        caught, left_out = "Could not be learned", "No example of the class in its training"
    timing = f"{own.onset_error_min:+,.0f} min".replace("+0 ", "0 ")
    return stats(
        stat(caught, f"Caught by {title}", left_out),
        stat(
            "–" if np.isnan(own.onset_error_min) else timing,
            "Median onset error; negative is early",
        ),
        stat("–" if np.isnan(own.overlap) else f"{own.overlap:.0%}", "Mean overlap"),
        stat(f"{own.false_alarms_per_month:.2f}", "False alarms per month"),
    )


def _content(view: View[Series], study: SeriesStudy, target: int) -> list[Any]:
    runs = shared.ready_runs(study, shared.keys_of(view, study))
    run = next(run for run in runs if run.model == shared.model_of(view, study))
    found = series_scores.detection(study, run, target)
    by_episode, by_model = series_scores.episode_scores(study, runs, target)
    own, title = by_model.set_index("model").loc[run.model], model_title(run.model)
    hint = (
        "Overlap is the time when both the labels and the model give the class, divided by the "
        "time when either does. An alarm that continues from the previous episode has no onset "
        "error. One that continues to the next has no end error."
    )
    if not by_model.not_learned.any():
        by_model = by_model.drop(columns="not_learned")
    if len(by_episode) > MOST_ROWS:
        by_episode = by_episode[by_episode.model == run.model].head(MOST_ROWS)
        hint += f" With so many episodes, only {title} is listed, on the first {MOST_ROWS:,}."
    return [
        *shared.caveats(view, "episodes", study, runs),
        _headlines(own, title),
        _multiples(view, study, run, found),
        card(
            "Each model",
            _table(by_model, "episodes-by-model"),
            hint="A model catches an episode if it gives the class to any of its samples. An "
            "error is the model's time minus the label's, as a median. A false alarm is a span "
            "of the class outside every episode.",
        ),
        columns(
            _overlay(view, study, run, found),
            card(
                f"False alarms of {title}",
                graph(
                    alarms_figure(series_scores.alarms_by_month(study, found)), "false-alarms", 320
                ),
            ),
            widths=(3, 2),
        ),
        card("Each episode and model", _table(by_episode, "episodes"), hint=hint),
    ]


def layout(view: View[Series]) -> Any:
    study = shared.ready_study(view)
    if not study.labelled:
        address = link("classifiers", view.dataset.name, tab="clusters")
        return empty(
            "No episodes to compare yet",
            "Models need labels of two classes or more. Import an interval file, label spans in "
            "Timeline, or start from a clustering.",
            html.A("See the clusters", href=address, className="button primary"),
        )
    target, features = shared.target_of(view, study), shared.features_of(view, study)
    return [
        page_header(
            "Episodes",
            "Does a model find each episode, and on time? It never trains on that episode.",
            shared.model_field(view, study),
            shared.features_field(study, features),
            shared.class_field(study, target),
        ),
        shared.settings_panel(study, study.width(features)),
        html.Div(section(_content, view, study, target), className="stack"),
    ]


def _open(click: dict[str, Any] | None, addresses: dict[str, str]) -> None:
    if click and (address := addresses.get(str(click["points"][0].get("customdata")))):
        go_to(address)


def register(app: Dash) -> None:
    app.callback(
        Input("episode-panels", "clickData"),
        State("episode-links", "data"),
        prevent_initial_call=True,
    )(_open)


def _has_classes(series: Series) -> bool:
    return len(series.classes()) > 1


PAGE = Page(
    "episodes", "Episodes", "Series", 36, ("series",), layout, register, can_use=_has_classes
)
