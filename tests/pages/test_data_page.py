import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from support import real_data
from support.files import write
from support.review import on_screen
from support.small import feature_table, small_events
from tremorlens.workflows import Project

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.getElementById('drop-zone').dispatchEvent(new DragEvent('drop', {dataTransfer}));
}"""


def open_data_page(page, server):
    page.goto(server.url)
    page.wait_for_selector("#pick-files", state="attached")


def test_a_zip_of_real_events_is_previewed_imported_and_reviewed(page, serve, tmp_path):
    archive = shutil.make_archive(tmp_path / "pnw", "zip", real_data("events/pnw"))
    open_data_page(page, serve(tmp_path / "project"))
    page.set_input_files("#pick-files", archive)
    expect(page.locator(".first-rows")).to_contain_text("uw10551613")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice-good")).to_contain_text("259 events")
    page.get_by_role("link", name="Open Review").click()
    assert on_screen(page) == Project.open(tmp_path / "project").events().queue(1).event_id[0]
    assert not list(tmp_path.glob("project/uploads/*"))


def test_a_dropped_table_gets_its_columns_mapped_and_its_dates_settled(page, serve, tmp_path):
    table = feature_table(12).rename(columns={"label": "verdict"})
    table["time"] = [f"0{n % 9 + 1}/04/2015 10:{n:02}" for n in range(12)]
    open_data_page(page, serve(tmp_path / "project"))
    page.evaluate(DROP, ["mine.csv", table.to_csv(index=False, sep=";")])
    question = page.locator(".question")
    question.get_by_label("Label").select_option("verdict")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    question.get_by_label("Dates like").select_option("yes")
    expect(question).to_have_count(0)
    page.reload()
    expect(page.locator(".first-rows")).to_contain_text("2015-04-02 10:01:00")
    expect(page.locator(".upload-summary")).to_contain_text("12 new")
    page.get_by_label("Name of the data set").fill("mine too")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice-good")).to_contain_text("“mine too”: 12 events, 2015-04-01")
    assert set(Project.open(tmp_path / "project").events().classes().names) == set(table.verdict)


def test_each_file_has_its_own_plan_and_can_be_removed(page, serve, tmp_path):
    times = [f"2022-03-14 10:{minute}0" for minute in range(6)]
    rsam = "time,AAA\n" + "".join(f"{time},{row + 1}\n" for row, time in enumerate(times))
    levels = "start;end;Уровень\n2022-03-14 06:20;2022-03-14 06:40;Обвал\n"
    files = [
        write(tmp_path / "rsam.csv", rsam),
        write(tmp_path / "levels.csv", levels, "cp1251"),
        write(tmp_path / "report.pdf", "%PDF-1.4"),
    ]
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(serve(tmp_path / "project").url + "data?kind=series")
    page.set_input_files("#pick-files", files)
    page.locator(".question").get_by_label("Encoding").select_option("cp1251")
    page.locator(".question").get_by_label("Label").select_option("Уровень")
    expect(page.locator(".notice-error")).to_contain_text("report.pdf is a PDF document")
    page.get_by_label("Remove report.pdf").click()
    expect(page.locator(".file-list li")).to_have_count(2)
    page.get_by_text("Time", exact=True).click()
    page.get_by_label("Times with no zone").select_option("UTC-4")
    expect(page.locator(".first-rows tbody")).to_have_text(re.compile("10:20:00.*10:40:00Обвал"))
    page.locator(".file-list").get_by_text("rsam.csv").click()
    expect(page.locator(".first-rows tbody tr").first).to_have_text("2022-03-14 10:00:001")
    start = page.get_by_role("button", name="Import", exact=True)
    expect(start).to_be_in_viewport(ratio=1)
    start.click()
    expect(page.locator(".notice-good")).to_be_visible()
    series = Project.open(tmp_path / "project").series()
    assert list(series.state().classes.names_at(series.labels()))[1:5] == [
        "background",
        "Обвал",
        "Обвал",
        "background",
    ]


def test_a_question_about_the_data_set_is_a_control(page, serve, tmp_path):
    def earthquakes(name, latitude):
        rows = [f"2022-03-{day:02},{latitude},140,3\n" for day in range(1, 29)]
        return write(tmp_path / name, "time,lat,lon,mag\n" + "".join(rows))

    Project.open(tmp_path / "project").import_catalog(earthquakes("a.csv", 35), name="north")
    page.goto(serve(tmp_path / "project").url + "data?kind=earthquakes&name=north")
    page.set_input_files("#pick-files", earthquakes("b.csv", -35))
    page.locator(".question").get_by_label("Add to that data set").select_option("yes")
    expect(page.locator(".upload-summary")).to_contain_text(
        "the data set “north”. Earthquakes: 28 new"
    )


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(page, serve, tmp_path):
    open_data_page(page, serve(tmp_path / "project"))
    page.evaluate("document.getElementById('drop-zone').dataset.bytesLeft = 3")
    page.evaluate(DROP, ["large.csv", "four"])
    expect(page.locator("#messages")).to_contain_text("by path")
    assert not (tmp_path / "project" / "uploads").exists()


def test_an_allowed_folder_imports_by_path(page, serve, tmp_path):
    (tmp_path / "allowed").mkdir()
    feature_table().to_csv(tmp_path / "allowed" / "table.csv", index=False)
    open_data_page(page, serve(tmp_path / "project", "--allow-path", tmp_path / "allowed"))
    for path, shown in ((tmp_path, "allowed to read"), (tmp_path / "allowed", "60 rows")):
        page.get_by_label("Or a path on the server").fill(str(path))
        page.keyboard.press("Enter")
        expect(page.locator("#page")).to_contain_text(shown)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice-good")).to_contain_text("60 events")
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    assert len(pd.read_excel(download.value.path(), engine="openpyxl")) == 60


def test_an_empty_page_says_what_to_import(page, serve, tmp_path):
    page.goto(serve(tmp_path).url + "review")
    expect(page.locator(".empty")).to_contain_text("Import a catalogue of labelled events")


def test_dropped_predictions_are_matched_to_classes_imported_and_undone(page, serve, tmp_path):
    events = small_events(tmp_path, feature_table(12))
    page.goto(serve(events.root).url + "data?kind=predictions")
    page.wait_for_selector("#pick-files", state="attached")
    page.evaluate(DROP, ["out.csv", "event_id,p_VT,p_LP,hum\ne0,0.5,0.2,0.3\ne1,0.1,0.1,0.8\n"])
    page.locator(".question").get_by_label("tremor").select_option("hum")
    expect(page.locator(".upload-summary")).to_contain_text("Predictions: 2 new")
    page.get_by_label("Name of the model").fill("my network")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice-good")).to_contain_text("Imported predictions into “small”")
    assert events.predictions()["my network"].table[1].tolist() == pytest.approx([0.1, 0.1, 0.8])
    page.get_by_text("2 imports").click()
    page.get_by_role("link", name="Undo").first.click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.locator(".import-entry").first).to_contain_text("predictions · undone")
    assert not events.predictions()
