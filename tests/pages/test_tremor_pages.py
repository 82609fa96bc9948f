import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from support import real_data
from support.browser import Server, new_page, settle
from support.records import add_record
from tremorlens.data.simulated.records import simulate_record
from tremorlens.workflows import Project
from tremorlens.workflows.series.demo import add_demo

MARKUP = "<b>x</b>"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    series = add_demo(Project.open(folder), samples=7000, stations=4, paroxysms=8, unlisted=1)
    series.change_class("S", MARKUP)
    series.classify()
    series.classify(features=["pair"], training="subset")
    series.suspects()
    return series


@pytest.fixture(scope="module")
def url(trained):
    """A server for the tests that decide nothing."""
    with Server(trained.root) as server:
        yield server.url


def drawn(page):
    """The span on screen, once Timeline has drawn it."""
    return page.wait_for_selector(".timeline-plot[data-drawn*=Z]").get_attribute("data-drawn")


def saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")


def click_point(page, selector):
    box = page.locator(selector).last.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_selector(".hovertext")
    page.mouse.down()
    page.mouse.up()


def test_drag_relabel_step_and_undo(page, serve, trained, tmp_path):
    series = Project.open(shutil.copytree(trained.root, tmp_path / "p")).series()
    original, first, *others = series.labels(), *series.suspects().itertuples()
    second = next(span for span in others if span.start >= first.end or span.end <= first.start)
    page.goto(f"{serve(series.root).url}timeline?start=2011-01-02T00:00Z&end=2011-01-02T10:00Z")
    assert drawn(page) == "2011-01-02T00:00:00Z/2011-01-02T10:00:00Z"
    box = page.locator(".timeline-plot").bounding_box()
    left, hour = box["x"] + 92, (box["width"] - 102) / 10
    page.mouse.move(left + 2 * hour, 400)
    page.mouse.down()
    page.mouse.move(left + 5 * hour, 400, steps=3)
    page.mouse.up()
    page.keyboard.press("3")
    saved(page)
    assert series.log()[["start", "end", "label"]].values.tolist() == [
        ["2011-01-02T02:00:00Z", "2011-01-02T05:00:00Z", "P"]
    ]
    expect(page.locator(".timeline-suspects .notice")).to_contain_text("Stale")
    page.keyboard.press("z")
    expect(page.locator(".timeline-suspects .notice")).to_have_count(0)

    for key in ("ArrowDown", "Enter", "k"):
        page.keyboard.press(key)
        drawn(page)
    saved(page)
    decided = series.log().query("action == 'label' and not undone")
    assert decided.label.iloc[[0, -1]].tolist() == [first.suggested, second.label]
    assert pd.to_datetime(decided.start).iloc[[0, -1]].tolist() == [first.start, second.start]
    with page.expect_download() as download:
        page.get_by_text("Export labels").click()
    assert pd.read_csv(download.value.path()).reviewer.count() >= 2
    page.keyboard.type("zz")
    saved(page)
    assert (series.labels() == original).all()
    drawn(page)
    page.get_by_label("New class").fill("lahar")
    page.keyboard.press("Enter")
    expect(page.locator(".timeline-key")).to_contain_text("lahar")
    assert series.episodes("lahar").start.tolist() == [first.start]


def test_times_are_utc_whatever_the_browsers_zone(browser, url):
    page = new_page(browser, timezone_id="America/Bogota")
    page.goto(f"{url}timeline?start=2011-01-20T08:10:00Z")
    assert drawn(page) == "2011-01-19T20:10:00Z/2011-01-20T20:10:00Z"
    expect(page.get_by_label("Start", exact=True)).to_have_value("2011-01-20 08:10")
    band = page.locator(".timeline-band").bounding_box()
    page.mouse.move(band["x"], 400)
    expect(page.locator(".timeline-readout")).to_contain_text("2011-01-20 08:10 UTC")
    page.mouse.wheel(0, -300)
    page.wait_for_url(re.compile("end=2011-01-20T1"))
    page.context.close()
    assert page.problems == []


def test_the_leaderboard_and_the_threshold_show_the_apis_numbers(page, url, trained):
    scores = trained.classify().query("`class` == 'P'")
    page.goto(f"{url}classifiers")
    best = page.locator("#leaderboard-table [row-index='0'] [col-id='Avg precision']")
    expect(best).to_have_text(f"{scores.average_precision.max():.3f}")
    page.get_by_text("Curves and confusion").click()
    recall = scores.set_index(["model", "features"]).recall["history", "history"]
    expect(page.locator("#rates-table [row-index='2'] [col-id='TPR']")).to_have_text(
        f"{recall:.3f}"
    )
    page.locator(".threshold input").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("#curve-matrix")).to_contain_text("Score ≥ 0")
    expect(page.locator("#curve-matrix .annotation").nth(6)).to_contain_text("100.0%")
    page.get_by_label("Compared with").select_option("history")
    expect(page.get_by_text("kappa 1.000")).to_be_visible()


def test_a_sample_among_the_regions_opens_in_timeline(page, url):
    page.goto(f"{url}classifiers?tab=regions&y=PC1")
    expect(page.locator("#regions image")).to_have_count(9)
    expect(page.locator("#regions .legend")).to_contain_text(MARKUP)
    click_point(page, "#regions .subplot.xy .point")
    page.wait_for_url(re.compile(r"timeline\?.*start=2011"))
    expect(page.locator(".timeline-band")).to_be_visible()


@pytest.mark.parametrize(
    ("address", "words", "figures"),
    [
        ("stations", "Principal components", 4),
        ("episodes", "8 of 8", 3),
        ("classifiers?tab=subset", "F1 by class", 1),
        ("classifiers?tab=clusters&folds=x&kmeans.2=P", "Mixing weight", 0),
    ],
)
def test_the_other_views(page, url, address, words, figures):
    page.goto(url + address)
    expect(page.locator("#page")).to_contain_text(words)
    expect(page.locator("#page .cartesianlayer")).to_have_count(figures)
    settle(page)
    expect(page.locator(".notice-warning, .notice-error")).to_have_count(0)


def test_an_unlabelled_record_shows_its_gap_and_accepts_a_clustering(page, serve, tmp_path):
    series = Project.open(tmp_path).import_series(real_data("tremor/montserrat_2003"))
    series.classify(features=["average"])
    page.goto(f"{serve(tmp_path).url}timeline")
    drawn(page)
    plot = page.get_by_role("img", name=re.compile("Timeline: Labels, .*MBGB"))
    plot.hover(position={"x": 92 + 0.65 * (plot.bounding_box()["width"] - 102), "y": 200})
    expect(page.locator(".timeline-readout > div", has_text="MBGB")).to_have_text("MBGBgap")
    page.get_by_text("accept a clustering").click()
    page.get_by_label("Cluster 3 is").first.fill("collapse")
    page.get_by_text("Accept as a first labelling").first.click()
    expect(page.locator(".timeline-key")).to_contain_text("collapse")
    saved(page)
    assert len(series.episodes("collapse")) > 0
    assert (series.labels() == -1).sum() == 20 * 60


def test_a_fault_is_drawn_overruled_and_undone_while_jobs_leave_the_view_alone(
    page, serve, tmp_path
):
    record = simulate_record(samples=3000, episodes=8, stations=9, faults=False)
    record.values[100:105, 0] *= 1e5
    series = add_record(Project.open(tmp_path), record)
    stations = json.dumps(series.channels)
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(f"{serve(tmp_path).url}timeline?stations={stations}&timezone=Asia/Kolkata")
    page.get_by_text("Station faults (1)").click()
    page.get_by_text("S1: Glitch, left out").click()
    span, plot = drawn(page), page.locator(".timeline-plot").element_handle()
    expect(page.get_by_role("img", name=re.compile("Extra trees"))).to_be_visible()
    assert (drawn(page), plot.is_visible()) == (span, True)
    expect(page.get_by_label("Start", exact=True)).to_have_value("2020-01-01 07:10")
    expect(page.locator(".timeline-plot canvas").last).to_be_in_viewport(ratio=0.95)
    page.locator(".timeline-band").hover(force=True, position={"x": 15, "y": 100})
    expect(page.locator(".timeline-readout")).to_contain_text("Glitch, left out")
    with page.expect_download() as saved_figure:
        page.get_by_title("Download as SVG").click()
    assert "station fault" in saved_figure.value.path().read_text()

    page.get_by_label("End", exact=True).fill("2020-01-01 07:13")
    page.get_by_text("Use it").click()
    expect(page.get_by_text("S1: Glitch, used by a reviewer")).to_be_visible()
    assert np.flatnonzero(np.isnan(series.live.usable_values()[:, 0])).tolist() == [103, 104]
    assert drawn(page) == span
    page.locator(".timeline-faults").get_by_text("Undo").click()
    expect(page.get_by_text("Station faults (1)")).to_be_visible()
    assert not series.live.faults().used.any()
