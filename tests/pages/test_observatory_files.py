import shutil
import zipfile

from playwright.sync_api import expect

from support import real_data


def test_s_files_go_in_as_a_zip_and_come_out_unchanged(page, serve, tmp_path):
    folder = real_data("formats/nordic")
    page.goto(serve(tmp_path / "project").url)
    page.set_input_files("#pick-files", shutil.make_archive(tmp_path / "mvo", "zip", folder))
    expect(page.locator("#page")).to_contain_text("210 with a volcanic class")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice-good")).to_contain_text("“mvo”: 217 events")
    with page.expect_download() as download:
        page.get_by_role("button", name="Nordic").click()
    archive = zipfile.ZipFile(download.value.path())
    exported = {name: archive.read(name) for name in archive.namelist()}
    assert exported == {path.name: path.read_bytes() for path in folder.glob("*.S199611")}
