"""No name, id or number is cut off on any page, in a laptop's window."""

import numpy as np
import pandas as pd
import pytest

from support.browser import settle
from support.clipping import clipped_text
from support.review import on_screen
from tremorlens.pages.page import link
from tremorlens.pages.shell import all_pages
from tremorlens.workflows import Project
from tremorlens.workflows.events.demo import add_demo

EVENTS, SERIES = "Simulated catalogue of the northern flank", "Simulated tremor at three stations"
CLASSES = (
    "Volcano-tectonic earthquake (distal)",
    "Low-frequency event",
    "Surface event: rockfall or icequake",
    "Harmonic tremor with gliding lines",
)


def add_events(project, folder):
    events = add_demo(project, count=120)
    for old, new in zip(events.classes().names, CLASSES, strict=False):
        events.change_class(old, name=new)
    events.save_version("As it was before the first review")
    ids = events.stored.ids[:12]
    for at, event_id in enumerate(ids):
        events.decide(event_id, CLASSES[at % 3], "A reviewer with a long name")
    votes = {f"Simulated reviewer number {n}": np.roll(CLASSES * 3, n // 2) for n in (1, 2)}
    pd.DataFrame({"event_id": ids, **votes}).to_csv(folder / "votes.csv", index=False)
    events.import_opinions(folder / "votes.csv")
    project.rename_dataset(events.name, EVENTS)


def add_series(project, folder):
    random, hours = np.random.default_rng(0), np.arange(24 * 40)
    level = (hours % 100 < 6) * 2 + (hours % 170 > 160) * (hours % 100 >= 6)
    table = {f"MV.MLG{n}.00.SHZ": random.lognormal(level, 0.3) for n in range(3)}
    names = np.array(["background", "Continuous rockfall activity", "Dome collapse with ash flows"])
    table |= {"time": pd.to_datetime(hours, unit="h"), "label": names[level]}
    pd.DataFrame(table).to_csv(folder / "tremor.csv", index=False)
    project.import_series(folder / "tremor.csv", name=SERIES)


@pytest.mark.parametrize(("name", "add"), [(EVENTS, add_events), (SERIES, add_series)])
def test_no_text_is_cut_off(page, serve, tmp_path, name, add):
    project = Project.open(tmp_path / "project")
    add(project, tmp_path)
    dataset, url, faults = project.dataset(name), serve(project.path).url, {}
    page.set_viewport_size({"width": 1366, "height": 650})
    for entry in all_pages():
        if entry.kinds and dataset.kind not in entry.kinds:
            continue
        for tab in entry.tabs(dataset) or [""]:
            page.goto(url + link(entry.path, name, tab=tab))
            if entry.path == "review":
                on_screen(page)
            settle(page)
            if found := clipped_text(page):
                faults[f"{entry.path} {tab}"] = found
    assert faults == {}


def test_the_check_finds_each_kind_of_fault(page):
    narrow = "width: 40px; overflow: hidden; white-space: nowrap"
    page.set_content(
        f"""<meta charset="utf-8"><div class="shell"><div id="page">
        <p>whole</p>
        <p style="{narrow}">hidden at the side</p>
        <p style="{narrow}; overflow: auto">can be scrolled to</p>
        <p style="width: 40px; overflow-wrap: anywhere">Confidence</p>
        <p>Volcano-tec…</p>
        <select style="width: 40px"><option>a long option</option></select>
        <div class="js-plotly-plot" style="width: 200px"><svg class="main-svg" width="200">
        <text y="20">under</text><text x="5" y="20">over</text><text x="180" y="60">outside</text>
        </svg></div></div></div>"""
    )
    assert clipped_text(page) == [
        "cut off: hidden at the side",
        "broken across lines: Confidence",
        "shortened: Volcano-tec…",
        "too long for its box: a long option",
        "cut off in a figure: outside",
        "overlapping in a figure: under / over",
    ]
