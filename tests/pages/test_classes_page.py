from playwright.sync_api import expect

from support.browser import settle
from support.small import CLASSES, small_events


def open_classes(page, url):
    page.goto(url + "classes")
    settle(page)


def test_a_save_is_whole_or_nothing_and_leaves_another_tabs_change(page, serve, tmp_path):
    events = small_events(tmp_path)
    open_classes(page, serve(events.root).url)
    page.get_by_label("Name of VT").fill("Volcano-tectonic")
    page.get_by_label("Add a class").fill("lp")
    page.click("#class-save")
    expect(page.locator("#messages")).to_contain_text("only in letter case")
    assert events.classes().names == CLASSES

    events.change_class("tremor", name="TR")  # as another tab would
    page.get_by_label("Add a class").fill("blast")
    page.click("#class-save")
    expect(page.get_by_label("Name of blast")).to_be_visible()
    assert events.classes().names == ("Volcano-tectonic", "LP", "TR", "blast")

    expect(page.get_by_label("Remove LP")).to_be_hidden()
    page.get_by_label("Remove blast").check()
    page.click("#class-save")
    expect(page.get_by_label("Name of blast")).to_have_count(0)
    assert "blast" not in events.classes().names


def test_a_merge_shows_its_new_keys_first_and_can_be_undone(page, serve, tmp_path):
    events = small_events(tmp_path)
    open_classes(page, serve(events.root).url)
    page.get_by_label("Name of VT").fill("tremor")
    effects = "VT and tremor become one class, tremor. These classes get new keys: 1 LP, 2 tremor."
    expect(page.locator("#class-effects")).to_have_text(effects)
    page.click("#class-save")
    expect(page.locator("#messages")).to_contain_text(effects)
    assert events.classes().names == ("LP", "tremor")
    page.click("#class-undo")
    expect(page.get_by_label("Name of VT")).to_have_value("VT")
    assert events.classes().names == CLASSES


def test_clusters_keeps_its_tables_after_a_rename(page, serve, tmp_path):
    events = small_events(tmp_path)
    page.goto(serve(events.root).url + 'clusters?classes=["VT","LP"]')
    settle(page)
    tables = page.locator("#page .ag-root").count()
    events.change_class("VT", name="Volcano-tectonic")
    page.reload()
    settle(page)
    expect(page.locator("#page .ag-root")).to_have_count(tables)
    assert tables == 3


def test_many_classes_come_a_page_at_a_time(page, serve, tmp_path):
    events = small_events(tmp_path)
    events.edit_classes([], [f"family {n}" for n in range(30)])
    open_classes(page, serve(events.root).url)
    expect(page.get_by_label("Name of")).to_have_count(15)
    page.get_by_label("33 classes").select_option(label="family 27 to family 29")
    page.get_by_label("Name of family 28").fill("VT")
    expect(page.locator("#class-effects")).to_contain_text("VT and family 28 become one class")
    page.click("#class-save")
    expect(page.locator(".class-list")).to_contain_text("Merged")
    assert events.classes().name_of("family 28") == "VT"
