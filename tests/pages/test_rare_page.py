"""The Rare events page in a browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from support.browser import Server, settle
from support.clipping import clipped_text
from tremorlens.workflows import Project
from tremorlens.workflows.earthquakes.demo import add_demo


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo catalogue's address, and what the API makes of it."""
    project = Project.open(tmp_path_factory.mktemp("project"))
    forecast = add_demo(project).forecast(5)
    with Server(project.path) as server:
        yield f"{server.url}rare", forecast


def drag(page, plot, start, stop):
    box = page.locator(f"#{plot} .nsewdrag").first.bounding_box()
    for (x, y), act in ((start, page.mouse.down), (stop, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        act()


def test_the_builder_follows_ticks_and_the_url_keeps_them(page, demo):
    address, forecast = demo
    page.goto(address)
    expect(page.locator("#rare-verdict")).to_have_text(forecast.verdict.headline)
    assert clipped_text(page) == []
    name, chosen = page.locator("#rare-built-name"), forecast.evaluation.chosen
    extra = next(number for number in forecast.models.model if number not in chosen)
    page.locator(".rare-members label", has_text=re.compile(rf"^{extra}\s")).click()
    page.locator("label", has_text=re.compile("^OR$")).click()
    built = forecast.ensemble([*chosen, extra], "or")
    for _ in range(2):
        expect(name).to_have_text(built.name)
        cell = page.locator("#scores-table [row-index='0'] [col-id='FP']")
        expect(cell).to_have_text(f"{built.counts['fp']:,}")
        page.reload()
    page.get_by_text("Back to the chosen").click()
    expect(name).to_have_text(forecast.chosen.name)

    page.locator("#rare-grid").scroll_into_view_if_needed()
    box = page.locator("#rare-grid .nsewdrag").bounding_box()
    page.locator("#rare-grid .nsewdrag").click(position={"x": box["width"] - 20, "y": 15})
    expect(name).to_have_text(forecast.ensemble(list({*chosen} ^ {6})).name)

    page.locator("label", has_text=re.compile("^Test$")).click()
    expect(page.locator("#rare-grid .heatmap-label").first).to_have_text(
        f"{forecast.models.auc[0]:.2f}"
    )
    page.locator("label", has_text=re.compile(r"^Ensembles \(")).click()
    best = page.locator("#rare-table [row-index='0'] [col-id='Members']")
    expect(best).to_have_text(forecast.ensembles.members[0])
    with page.expect_download() as download:
        page.get_by_text("ensembles.csv").click()
    assert download.value.suggested_filename == "Simulated earthquakes-ensembles.csv"
    assert (
        pd.read_csv(download.value.path()).members.tolist() == forecast.ensembles.members.tolist()
    )


def test_a_target_with_no_positives_is_explained_beside_the_tables(page, demo):
    page.goto(demo[0])
    page.get_by_label("Target magnitude").fill("9")
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("^There are no positives in the training"))).to_be_visible()
    expect(page.locator("#imbalance-table")).to_contain_text("no positives")
    settle(page)
    drag(page, "rare-times", (0.3, 0.5), (0.8, 0.5))
    expect(page).to_have_url(re.compile(r"start=200\d-.*end=201\d-"))
    expect(page.get_by_text("Use the whole catalogue")).to_be_visible()
    settle(page)
    drag(page, "rare-map", (0.2, 0.2), (0.8, 0.6))
    expect(page.get_by_label("South")).to_have_value(re.compile(r"-4\d"))


def test_the_full_grid_can_be_cancelled(page, demo):
    page.goto(f"{demo[0]}?grid=full")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    page.locator("label", has_text=re.compile("^Quick$")).click()
    expect(page.locator("#rare-verdict")).to_be_visible()
