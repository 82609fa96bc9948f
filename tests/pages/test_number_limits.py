"""A number that a page cannot use is replaced, and the page says so."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import Server, settle
from tremorlens.pages.page import View
from tremorlens.workflows import Project
from tremorlens.workflows.events import demo as events
from tremorlens.workflows.patterns import demo as air
from tremorlens.workflows.series import demo as tremor


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    project = Project.open(tmp_path_factory.mktemp("project"))
    names = {
        "events": events.add_demo(project, count=100).name,
        "air": air.add_demo(project).name,
        "tremor": tremor.add_demo(project, samples=7000, stations=4, paroxysms=8, unlisted=1).name,
    }
    with Server(project.path) as server:
        yield server.url, names


@pytest.mark.parametrize(
    ("dataset", "address", "name", "typed", "used", "rule"),
    [
        ("events", "review?", "threshold", "7", "1", "“Threshold” must be a number from 0 to 1"),
        ("events", "clusters?", "k", "0", "1", "“Clusters” must be a whole number from 1 to"),
        ("air", "patterns?", "min_support", "5", "1", "“Minimum support” must be a number from 0"),
        ("tremor", "classifiers?tab=curves&", "threshold", "-2", "0", "from 0 to 1, not -2"),
        ("tremor", "episodes?", "neighbours", "9.8", "10", "“Neighbours” must be a whole number"),
    ],
)
def test_a_typed_number_out_of_range_is_explained(
    page, served, dataset, address, name, typed, used, rule
):
    url, names = served
    page.goto(f"{url}{address}dataset={names[dataset]}")
    box = page.locator(f"""input[id*='"param":"{name}"']""")
    box.wait_for(state="attached")
    settle(page)
    for summary in page.locator("details.settings", has=box).locator("summary").all():
        summary.click()
    box.fill(typed)
    box.press("Enter")
    expect(page.locator("#messages")).to_contain_text(rule)
    expect(page.locator("#messages")).to_contain_text(f"The page uses {used}.")
    expect(box).to_have_value(used)
    expect(page).to_have_url(re.compile(f"[?&]{name}={used}(&|$)"))
    expect(page.locator("#messages .notice")).to_have_count(1)


@pytest.mark.parametrize("typed", ["many", "nan", "inf"])
def test_what_is_no_number_gives_the_default_and_says_so(typed):
    view = View(None, {"folds": typed, "rounds": "", "splits": "7"})
    values = [view.number(name, 5, 2, 20, whole=True) for name in view.params]
    assert values == [5, 5, 7]
    assert [correction.message for correction in view.corrections.values()] == [
        f"“Folds” must be a whole number from 2 to 20, not {typed}. The page uses the default."
    ]
