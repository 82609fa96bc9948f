import pandas as pd
from playwright.sync_api import expect

from support.browser import settle
from support.small import feature_table, small_events
from tremorlens import Project

MARKUP = "<a href='x'>y</a>"


def test_calls_on_another_data_set_are_read_accepted_and_undone(page, serve, tmp_path):
    project = Project.open(small_events(tmp_path, feature_table().replace("LP", MARKUP)).root)
    table = feature_table(30, seed=1).replace("LP", MARKUP)
    new = project.import_events(table.drop(columns=["label", "time"]), features=True, name="new")
    page.goto(serve(project.path).url + "predict?dataset=small&model=discriminant&min_score=0.5")
    expect(page.locator("#page")).to_contain_text("Compared with the labels of 15 events")
    page.locator(".page-header").get_by_label("Predict").select_option("new")
    expect(page.get_by_role("button", name="Accept 30 calls")).to_be_visible()
    settle(page)
    assert page.locator("a[*|href=x]").count() == 0
    with page.expect_download() as download:
        page.locator("[data-save-table][data-name=calls]").click()
    assert pd.read_csv(download.value.path()).call.tolist() == table.label.tolist()

    new.decide("e0", "VT", "other")
    page.get_by_role("button", name="Accept 30 calls").click()
    expect(page.locator("#messages")).to_contain_text("changed since this page was drawn")
    assert "400" in page.problems.pop()
    page.get_by_role("button", name="Accept 29 calls").click()
    expect(page.locator(".notice-good")).to_contain_text("accepted from the model")
    assert new.outcomes().label.tolist() == table.label.tolist()
    page.reload()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Accept 29 calls")).to_be_visible()
    assert new.outcomes().changed.sum() == 1

    first = page.locator("#listed-calls .ag-row[row-index='0'] .ag-cell").first
    event_id = first.inner_text()
    first.click()
    page.wait_for_url(f"**/review?dataset=new&event={event_id}*")
