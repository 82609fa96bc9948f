import re

import pandas as pd
from playwright.sync_api import expect

from support import real_data
from support.browser import new_page, settle
from support.review import import_real, on_screen, press, saved
from tremorlens.workflows import Project

PLOT = "document.querySelector('.event-plot')"


def labels_decided(events):
    return {d.event_id: d.label for d in events.standing()}


def test_baker_is_reviewed_undone_reloaded_and_exported(page, serve, tmp_path):
    events = import_real(tmp_path / "project", "baker")
    source = pd.read_csv(real_data("events/baker/catalog.csv"), dtype=str).set_index("event_id")
    names, top = events.classes().names, events.queue(1).iloc[0]
    page.goto(serve(events.root).url + "review")
    expected = {press(page, "Enter"): top.suggested}
    assert list(expected) == [top.event_id]
    expected[press(page, "3")] = names[2]
    kept = press(page, "k")
    expected[kept] = source.label[kept]
    page.keyboard.press("n")
    page.keyboard.type("=1+1 k u 2")
    page.keyboard.press("Enter")
    noted = press(page, "2")
    expected[noted] = names[1]
    mistake = press(page, "4")
    press(page, "z")
    assert on_screen(page) == mistake
    saved(page)

    page.reload()
    assert on_screen(page) == mistake
    expect(page.locator("#review-progress")).to_contain_text("4 of 445 reviewed")
    page.get_by_role("link", name="Data", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    exported = pd.read_csv(download.value.path(), dtype=str, keep_default_na=False)
    exported = exported.set_index("event_id")
    assert exported.label[exported.reviewer != ""].to_dict() == expected
    assert exported.label.to_dict() == source.label.to_dict() | expected
    assert exported.original_label.tolist() == source.label.tolist()
    assert exported.note[noted].lstrip("'") == "=1+1 k u 2"


def test_it_fits_the_window_and_undo_reaches_past_a_reload(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url)
    first = press(page, "u")
    saved(page)
    frame = page.locator("#page")
    assert frame.evaluate(
        "e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
    ) == [0, 0]
    assert simulated_events.state().unsure.sum() == 1
    page.reload()
    press(page, "z")
    assert on_screen(page) == first
    saved(page)
    assert simulated_events.standing() == []
    page.keyboard.press("h")
    expect(page.locator("#review-history")).to_contain_text("undone")


def test_a_held_key_decides_once(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url)
    first = on_screen(page)
    page.keyboard.down("k")
    second = on_screen(page, other_than=first)
    for _ in range(5):
        page.keyboard.down("k")  # Playwright marks these as repeats
        assert on_screen(page) == second
    page.keyboard.up("k")
    saved(page)
    assert list(labels_decided(simulated_events)) == [first]


def test_band_and_zoom_persist_from_event_to_event(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url)
    on_screen(page)
    picture = f"{PLOT}.toDataURL()"
    raw = page.evaluate(picture)
    page.get_by_title("5–20 Hz").click()
    assert page.evaluate(picture) != raw
    page.mouse.move(700, 250)
    page.mouse.down()
    page.mouse.move(850, 250, steps=4)
    page.mouse.up()
    page.wait_for_url("**zoom=**")
    width = f"{PLOT}.dataset.span.split(' ').reduce((start, end) => end - start)"
    zoomed = page.evaluate(width)
    press(page, "k")
    assert zoomed < 15 and abs(page.evaluate(width) - zoomed) < 0.01
    page.reload()
    on_screen(page)
    assert abs(page.evaluate(width) - zoomed) < 0.01 and "band=5-20" in page.url
    page.keyboard.press("0")
    page.wait_for_function(f"{width} > 25")


def test_the_list_filters_and_sorts(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url)
    on_screen(page)
    page.locator(".queue-filters select").nth(1).select_option("hybrid")
    page.get_by_title("Sort by time").click()
    queue = simulated_events.queue()
    earliest = queue.event_id[queue.label == "hybrid"].min()
    expect(page.locator("#event-id")).to_have_text(earliest)
    assert press(page, "ArrowDown") == earliest
    press(page, "ArrowUp")
    assert on_screen(page) == earliest and simulated_events.decisions() == []


def test_two_tabs_deciding_one_event_keep_both_and_show_the_conflict(page, serve, simulated_events):
    url = serve(simulated_events.root).url
    page.goto(url)
    other = page.context.new_page()
    other.goto(url)
    assert on_screen(page) == on_screen(other)
    event_id = press(page, "1")
    saved(page)
    press(other, "2")
    saved(other)
    assert [d.label for d in simulated_events.standing()] == ["VT", "LP"]
    page.goto(url + "review?list=settle")
    assert on_screen(page) == event_id
    expect(page.locator(".reason")).to_contain_text("Disputed")
    page.keyboard.press("1")
    expect(page.locator("#event-veil")).to_contain_text("No label is disputed")
    saved(page)
    assert not simulated_events.state().disputed.any()


def test_two_reviewers_get_different_events(browser, serve, simulated_events):
    url, seen = serve(simulated_events.root).url, []
    pages = [new_page(browser), new_page(browser)]
    for name, page in zip(("first", "second"), pages, strict=True):
        page.add_init_script(f"localStorage.setItem('tremorlens:reviewer', '{name}')")
        page.goto(url)
        on_screen(page)
    for _ in range(8):
        seen += [press(page, "k") for page in pages]
    for page in pages:
        page.context.close()
    assert len(set(seen)) == 16


def test_blind_lists_send_the_browser_no_label(page, serve, simulated_events):
    event_id = simulated_events.queue(1).event_id[0]
    simulated_events.decide(event_id, "LP", reviewer="first", note="a telling note")
    with page.expect_response("**/review/card") as answer:
        page.goto(serve(simulated_events.root).url + "review?list=second")
    facts = answer.value.json()["facts"]
    assert (facts["label"], facts["suggested"]) == (-1, -1) and "telling" not in answer.value.text()
    assert on_screen(page) == event_id
    page.keyboard.press("k")
    expect(page.locator("#event-actions[data-refused]")).to_be_visible()
    page.keyboard.press("1")
    expect(page.locator("#event-veil")).to_contain_text("Nobody else")
    saved(page)
    outcome = simulated_events.outcomes().set_index("event_id").loc[event_id]
    assert outcome.label == "LP" and outcome.note.startswith("disputed: first says LP")


def test_classes_are_added_renamed_and_recoloured(page, serve, simulated_events):
    page.goto(serve(simulated_events.root).url + "classes")
    page.get_by_label("Name").first.fill("VT - distal")
    page.get_by_label("Colour").first.fill("#123456")
    page.get_by_label("Add a class").fill("Explosión")
    page.click("#class-save")
    expect(page.locator(".class-list tbody tr")).to_have_count(5)
    page.get_by_role("link", name="Review").click()
    event_id = press(page, "5")
    expect(page.locator(".choices .chip").first).to_have_attribute("style", "--chip:#123456")
    saved(page)
    labels = simulated_events.outcomes().set_index("event_id").label
    assert labels[event_id] == "Explosión" and "VT" not in set(labels)


def test_markup_in_a_feature_table_stays_text(page, serve, tmp_path):
    markup = "<img src=http://localhost/x><a href='x'>y</a>"
    table = pd.DataFrame(
        {
            "event_id": [f"<b>{n}</b>" for n in range(30)],
            "label": [markup if n < 15 else "None" for n in range(30)],
            "<i>f</i>": [n + (n == 3) * 20 for n in range(30)],
            "g": [n % 7 for n in range(30)],
        }
    )
    table.to_csv(tmp_path / "table.csv", index=False)
    events = Project.open(tmp_path / "project").import_events(tmp_path / "table.csv", features=True)
    events.prepare()
    url = serve(events.root).url
    for path in ("review", "clusters", "quality", "classes"):
        page.goto(url + path)
        settle(page)
        # A figure breaks a long name at its space.
        expect(page.locator("#page")).to_contain_text(re.compile("<a ?href='x'>y</a>"))
        assert page.locator("#page :is(img, a[href=x], a[*|href=x])").count() == 0
