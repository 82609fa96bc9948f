import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from support.browser import Server, new_page, settle
from support.small import feature_table, small_events
from tremorlens.workflows import Project
from tremorlens.workflows.earthquakes.demo import add_demo

WEEK = "dataset=small&from=2020-01-08&to=2020-01-14"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A project with every kind of data. Its events and its tremor overlap."""
    folder = tmp_path_factory.mktemp("activity")
    project = Project.open(small_events(folder).root)
    many = feature_table(300).assign(label=[f"a long name for class {n % 40}" for n in range(300)])
    small_events(folder, many, name="many")
    hours = np.arange(24 * 30)
    loud = hours % 100 < 12
    series = {"time": pd.Timestamp("2020-01-01") + pd.to_timedelta(hours, unit="h")}
    series |= {"A": np.random.default_rng(0).lognormal(2 * loud, 0.3)}
    series["label"] = np.where(loud, "fountain", "quiet")
    pd.DataFrame(series).to_csv(folder / "tremor.csv", index=False)
    project.import_series(folder / "tremor.csv", name="rsam")
    add_demo(project)
    with Server(project.path) as server:
        yield server.url


@pytest.fixture
def page(browser):
    page = new_page(browser, height=650)
    yield page
    page.context.close()
    assert page.problems == []


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_page_fits_and_a_bar_opens_its_events(page, url):
    page.goto(f"{url}activity?{WEEK}&every=day&timezone=Asia/Tokyo")
    expect(page.locator("#activity-plot")).to_contain_text("fountain")
    settle(page)
    expect(page.locator("#activity-summary")).to_have_text("24 events, 24 not reviewed.")
    for part in ("#page", ".sidebar", ".sidebar nav"):
        assert page.locator(part).evaluate("e => e.scrollHeight - e.clientHeight") == 0, part
    expect(page.locator("#reviewer-box")).to_be_in_viewport(ratio=1)

    label = page.evaluate("document.querySelector('#page .js-plotly-plot').data[0].name")
    page.mouse.click(*middle_of(page.locator(".bars .point").first), delay=100)
    # That day in Tokyo holds e23 to e26, of which e23 and e26 are tremor.
    expected = {"VT": 1, "LP": 1, "tremor": 2}[label]
    expect(page.locator(".queue-row")).to_have_text(
        [re.compile(f"2020-01-0[78]{label}")] * expected
    )
    expect(page.get_by_label("From (UTC)")).to_have_value("2020-01-07 15:00")
    page.get_by_label("To (UTC)").fill("soon")
    page.keyboard.press("Enter")
    expect(page.locator("#review")).to_contain_text("“soon” is not a date")


def test_dragging_chooses_dates_and_the_table_downloads(page, url):
    page.goto(f"{url}activity?{WEEK}&tremor=-&shape=cumulative")
    settle(page)
    x, y = middle_of(page.locator("#page .nsewdrag"))
    page.mouse.move(x - 140, y)
    page.mouse.down()
    page.mouse.move(x + 140, y, steps=3)
    page.mouse.up()
    expect(page.get_by_label("From")).to_have_value("2020-01-10")
    expect(page.locator("input[type=date]").last).to_have_value("2020-01-12")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download table").click()
    table = pd.read_csv(download.value.path(), index_col="start")
    assert len(table) == 72 and table.to_numpy().sum() == 11


def test_dates_with_no_event_and_dates_that_make_no_sense(page, url):
    page.goto(f"{url}activity?{WEEK}&tremor=-")
    page.get_by_label("From").fill("2020-01-20")
    expect(page.locator(".notice-warning")).to_contain_text("is before the first")
    expect(page.locator("#activity-summary")).to_have_text("60 events, 60 not reviewed.")
    page.goto(f"{url}activity?dataset=small&from=2030-01-01&labels=both")
    expect(page.locator("#activity-summary")).to_have_text("0 events, 0 not reviewed.")
    expect(page.locator("#activity-plot")).to_contain_text("As imported")


def test_the_bulletin_prints_on_one_page(page, url):
    page.goto(f"{url}activity?dataset=many&from=2020-01-21&to=2020-02-09")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Bulletin").click()
    bulletin = opened.value
    expect(bulletin.locator(".js-plotly-plot")).to_contain_text(["fountain", "Events so far"])
    cells = ["All events", "69", "69", "0", "69", "69"]
    expect(bulletin.locator("tr").last.locator("td")).to_have_text(cells)
    expect(bulletin.locator("tr")).to_have_count(14)
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", bulletin.pdf(format=paper))) == 1, paper


def test_timeline_shows_the_counts(page, url):
    page.goto(f"{url}timeline?dataset=rsam")
    page.locator("summary", has_text="Counts").click()
    page.get_by_label("small", exact=True).check()
    plot = page.locator(".timeline-plot")
    expect(plot).to_have_accessible_name(re.compile(r"small \(events per day\)"))
    heights = plot.evaluate("p => p.data.filter(t => t.type == 'bar').flatMap(t => t.y)")
    assert sum(heights) == 60
    x, y = middle_of(plot)
    page.mouse.move(x - 200, y)
    expect(page.locator(".timeline-readout")).to_contain_text("VT in this day")
