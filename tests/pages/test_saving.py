"""Figures and tables, as they are saved from a page."""

import re
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.browser import settle
from support.small import CLASSES, small_events
from tremorlens.components.figure_files import figure_file
from tremorlens.workflows import InputError, Project

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="20mm">{}</svg>'


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def test_a_figure_saves_at_a_column_width_with_its_key(page, serve, tmp_path):
    page.goto(serve(small_events(tmp_path).root).url + "clusters")
    settle(page)
    buttons = page.locator(".save-buttons[data-name=matrix]")
    svg = ElementTree.parse(saved(page, buttons.get_by_text("SVG"))).getroot()
    assert svg.get("width") == "175mm"
    assert set(CLASSES) <= set(svg.itertext())  # the page has this key outside the plot

    buttons.get_by_title("Size of saved figures").click()
    page.get_by_text("Single column").click()
    expect(page.get_by_role("dialog")).to_contain_text("85 × ")
    pdf = saved(page, page.get_by_text("Save PDF")).read_bytes()
    points = float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", pdf)[1])
    assert points == pytest.approx(85 / 25.4 * 72, abs=0.01)
    assert b"/FontFile" in pdf
    png = Image.open(BytesIO(saved(page, page.get_by_text("Save PNG")).read_bytes()))
    assert png.info["dpi"] == pytest.approx((600, 600), abs=0.1)
    assert png.width == pytest.approx(85 / 25.4 * 600, abs=1)
    assert np.asarray(png.convert("L")).std() > 20


def test_saved_tables_hold_what_the_page_shows_and_say_what_they_are_for(page, serve, tmp_path):
    random, hours = np.random.default_rng(0), np.arange(24 * 90)
    warm = np.repeat(random.random(90) < 0.5, 24)
    columns = {"O3": warm * np.sin(hours % 24 / 24 * np.pi) * 50, "heat": 20.0 * warm}
    table = pd.DataFrame(columns) + random.random((len(hours), 2))
    table.assign(time=pd.to_datetime(hours, unit="h")).to_csv(tmp_path / "air.csv", index=False)
    series = Project.open(tmp_path / "project").import_series(tmp_path / "air.csv", name="air")
    found = series.patterns()
    page.goto(serve(series.root).url + "patterns")
    expect(page.locator("#rules-table [row-index='0']").first).to_be_visible()
    settle(page)

    rules = pd.read_csv(saved(page, page.locator("[data-save-table=rules-table]")))
    assert rules["Out of"].tolist() == found.rules().cases.tolist()
    assert set(rules.data_set) == {"air"}
    assert "Variable: O3" in rules.settings[0]
    days = pd.read_csv(saved(page, page.get_by_text("Save each day's cluster")))
    assert days.cluster.tolist() == found.windows().cluster.tolist()


@pytest.mark.parametrize(
    ("svg", "message"),
    [
        (SQUARE.format("20mm", '<image href="picture.png"/>'), "another file"),
        (SQUARE.format("5000mm", ""), "at most"),
        (SQUARE.format("wide", ""), "size in mm"),
        ("words", "Expected an SVG"),
    ],
)
def test_only_a_self_contained_figure_of_a_usable_size_is_converted(svg, message):
    with pytest.raises(InputError, match=message):
        figure_file(svg, "png")
