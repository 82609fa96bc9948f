"""What the URL says about the counts. The page, its table and its bulletin all read it here."""

from dataclasses import dataclass

from tremorlens.components.events.activity import LABELS, Tremor
from tremorlens.data.tables.zones import time_zone
from tremorlens.pages.page import View
from tremorlens.pages.study import legend_of, study_of
from tremorlens.workflows.api.events import Events
from tremorlens.workflows.api.series import Series
from tremorlens.workflows.classifiers.timeline import window
from tremorlens.workflows.context import current_project
from tremorlens.workflows.events.activity import MOST_BARS, Counts, count_events, dates_of
from tremorlens.workflows.events.periods import HOURS_IN, Dates, Period, fitting_period

USUAL_BARS = 200
SHAPES = {"stacked": "Stacked", "cumulative": "Cumulative"}
LABEL_CHOICES = {"corrected": "Corrected", "imported": "Imported", "both": "Both"}
NO_TREMOR = "-"


@dataclass(frozen=True)
class ActivityOptions:
    """``drawn`` is longer than ``asked`` where that would give too many bars."""

    dates: Dates
    zone_name: str
    asked: Period
    drawn: Period
    labels: list[str]


def zone_name_of(view: View[Events]) -> str:
    return view.text("timezone").strip() or "UTC"


def options_of(view: View[Events]) -> ActivityOptions:
    zone_name = zone_name_of(view)
    dates = dates_of(view.dataset, time_zone(zone_name), view.text("from"), view.text("to"))
    asked = view.choice("every", HOURS_IN, fitting_period(dates.span, USUAL_BARS).unit)
    labels = view.choice("labels", LABEL_CHOICES)
    return ActivityOptions(
        dates=dates,
        zone_name=zone_name,
        asked=Period(asked),
        drawn=fitting_period(dates.span, MOST_BARS, asked),
        labels=list(LABELS) if labels == "both" else [labels],
    )


def drawn_counts(view: View[Events], options: ActivityOptions) -> Counts:
    dates = options.dates
    return count_events(view.dataset, options.drawn, dates.zone, dates.span).largest()


def _nanoseconds(dates: Dates) -> tuple[int, int]:
    start, end = (int(edge.astype("int64")) * 10**9 for edge in dates.span)
    return start, end


def series_during(dates: Dates) -> list[Series]:
    project, (start, end) = current_project(), _nanoseconds(dates)
    every = [project.series(record.name) for record in project.records() if record.kind == "series"]
    usable = [series for series in every if series.segments and not series.damage()]
    return [s for s in usable if s.stored.grid.start_ns < end and s.stored.grid.end_ns > start]


def chosen_series(view: View[Events], dates: Dates) -> Series | None:
    """By default the first that has samples on these dates."""
    by_name = {series.name: series for series in series_during(dates)}
    return by_name.get(view.choice("tremor", [*by_name, NO_TREMOR]))


def tremor_of(series: Series, dates: Dates) -> Tremor:
    study = study_of(View(series, {}))
    return Tremor(series.name, window(study, _nanoseconds(dates), [], {}), legend_of(study))
