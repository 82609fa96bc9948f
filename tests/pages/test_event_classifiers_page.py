import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression

from support.browser import settle
from support.small import CLASSES, feature_table, small_events
from tremorlens.workflows import Project

LONG = "<b>long-period</b> event with a harmonic coda, as the night shift calls it"
FEATURE = "ratio of the energy between 1 and 2 Hz to the energy between 10 and 20 Hz, vertical"
MODEL = "a network that was trained on another volcano, and is always wrong here <i>"

# The texts of a figure that reach beyond it.
CUT_OFF = """() => [...document.querySelectorAll('#page .js-plotly-plot')].flatMap((plot) => {
    const frame = plot.getBoundingClientRect();
    return [...plot.querySelectorAll('text, .scatterlayer .point')].filter((part) => {
        const box = part.getBoundingClientRect();
        return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1
            || box.top < frame.top - 1 || box.bottom > frame.bottom + 1);
    }).map((part) => part.textContent);
})"""


def show(page, address):
    page.goto(address)
    settle(page)
    assert page.evaluate(CUT_OFF) == []


def click(page, locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_selector(".hovertext")
    page.mouse.down()
    page.mouse.up()


def test_events_from_the_leaderboard_to_a_group_and_back(page, serve, tmp_path):
    table = feature_table(60).rename(columns={"b": FEATURE})
    wrong = np.eye(3)[(table.label.map(CLASSES.index) + 1) % 3]
    table.loc[[0, 3], "label"] = "LP"
    events = small_events(tmp_path, table)
    predictions = pd.DataFrame(wrong, columns=CLASSES).assign(event_id=table.event_id)
    Project.open(events.root).import_predictions(predictions, MODEL)
    events.change_class("LP", LONG)
    events.add_model("mine", LogisticRegression())
    scores = events.classify().groupby(["model", "features"]).average_precision.mean()
    flagged = events.queue().query("score >= 0.5").event_id.tolist()
    url = serve(events.root).url + "classifiers"

    show(page, url)
    best = page.locator("#leaderboard-table [row-index='0'] [col-id='Avg precision']")
    expect(best).to_have_text(f"{scores.max():.3f}")
    expect(page.locator("#leaderboard-table")).to_contain_text(MODEL)
    lowest = page.evaluate("document.querySelector('.js-plotly-plot').layout.xaxis4.range[0]")
    assert lowest < -0.45

    show(page, f"{url}?tab=regions&x=a&y={FEATURE}&panel=%20all")
    expect(page.locator("#regions image")).to_have_count(9)
    show(page, f"{url}?tab=regions&x=a&y=c&panel=svm")
    rings = page.locator("#regions .scatterlayer .trace").last.locator(".point")
    expect(rings).to_have_count(len(flagged))
    click(page, rings.first)
    page.wait_for_url(re.compile(rf"review\?.*event=({'|'.join(flagged)})\b"))

    show(page, f"{url}?tab=regions&x=a&y=c&panel=svm")
    page.locator("#regions .xtitle").scroll_into_view_if_needed()
    x, y = page.evaluate(
        """() => { const plot = document.querySelector('#regions .js-plotly-plot');
        const {xaxis, yaxis} = plot._fullLayout, frame = plot.getBoundingClientRect();
        return [[2, xaxis.range[1]].map((v) => frame.left + xaxis._offset + xaxis.l2p(v)),
            yaxis.range.map((v) => frame.top + yaxis._offset + yaxis.l2p(v))]; }"""
    )
    page.mouse.move(x[0], y[0] - 3)
    page.mouse.down()
    for corner in ((x[0], y[1] + 3), (x[1] - 3, y[1] + 3), (x[1] - 3, y[0] - 3)):
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    expect(page.locator(".page-words")).to_contain_text(f"{(table.a > 2).sum()} events chosen on")

    show(page, f"{url}?tab=curves&model={MODEL}&name=all&class={LONG}")
    show(page, f"{url}?tab=curves&model=svm")
    # The cell with 2 events, which are 3.3% of all.
    click(page, page.locator("#confusion .annotation").filter(has_text=re.compile("^23.3%$")))
    expect(page.locator(".page-words")).to_contain_text(
        f"2 events labelled {LONG} that Linear SVM calls VT."
    )

    events.decide_group(["e0", "e3"], "VT", "me")
    show(page, url)
    expect(page.locator("#page")).to_contain_text(
        re.compile("Stale.*“mine” was trained on earlier")
    )
    show(page, f"{url}?tab=before-review")
    expect(page.locator(".stats")).to_contain_text("review changed 2 of them")
