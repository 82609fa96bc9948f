import numpy as np
import pandas as pd
from playwright.sync_api import expect

from support.browser import settle
from support.small import small_events
from tremorlens.pages.shell import all_pages
from tremorlens.server.report import render_report
from tremorlens.workflows import Project

MARKUP = "<a href='x'>y</a>"


def test_every_page_of_an_empty_project_says_what_to_import(page, serve, tmp_path):
    page.goto(serve(tmp_path).url)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Data"])
    page.get_by_text("Pages for other data").click()
    for entry in all_pages():
        if entry.kinds:
            page.get_by_role("navigation").get_by_role("link", name=entry.title).click()
            expect(page.locator(".empty")).to_contain_text(f"{entry.title} has nothing to show")


def test_markup_in_a_series_stays_text_on_every_page_and_in_the_report(page, serve, tmp_path):
    rng, hours = np.random.default_rng(0), np.arange(24 * 60)
    loud = hours % 100 < 6
    table = {f"{MARKUP}{n}": rng.lognormal(2 * loud, 0.3) for n in range(3)}
    table |= {"time": pd.to_datetime(hours, unit="h"), "label": np.where(loud, MARKUP, "quiet")}
    pd.DataFrame(table).to_csv(tmp_path / "<b>.csv", index=False)
    project = Project.open(tmp_path / "project")
    project.import_series(tmp_path / "<b>.csv", name=MARKUP)
    url = serve(project.path).url
    for entry in all_pages():
        if "series" in entry.kinds or not entry.kinds:
            page.goto(url + entry.path)
            settle(page)
            expect(page.locator(".figure-box:visible:not(:has(.main-svg, canvas))")).to_have_count(
                0
            )
            assert page.locator("a[*|href=x]").count() == 0, entry.path
    (tmp_path / "report.html").write_text(render_report(project), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("main")).to_contain_text("Average precision")
    expect(
        page.locator("section:has(h2:text-is('Timeline')) .scatterlayer path").first
    ).to_be_attached()
    assert page.locator("a[*|href=x]").count() == 0


def test_opinions_are_imported_on_the_agreement_page(page, serve, tmp_path):
    events = small_events(tmp_path)
    (tmp_path / "votes.csv").write_text("id,one,two\ne0,VT,VT\ne1,LP,LP\nabsent,VT,LP\n")
    page.goto(serve(events.root).url + "agreement")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import opinions").click()
    chooser.value.set_files(tmp_path / "votes.csv")
    expect(page.locator("#messages")).to_contain_text("absent (line 4)")
    expect(page.locator(".stat").first).to_contain_text("1.00")
