from playwright.sync_api import expect

from support.review import on_screen
from support.tones import import_tones
from tremorlens.pages.events.review.cards import card
from tremorlens.pages.events.review.queue import next_rows
from tremorlens.pages.page import View


def test_measurements_show_against_the_classes_and_sort_and_filter_the_list(page, serve, tmp_path):
    event = import_tones(tmp_path, 12).queue().set_index("event_id").loc["e3"]
    own, other = "5.0–11 Hz", "4.0–10 Hz"
    suggested_first = own + other if event.suggested == event.label else other + own
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(f"{serve(tmp_path / 'project').url}review?event=e3")
    on_screen(page)
    expect(page.locator("#event-measures .measure")).to_have_count(3)
    expect(page.locator(".vote")).to_contain_text("clustering")
    side, panel = (page.locator(box).bounding_box() for box in ("#event-side", "#event-measures"))
    assert panel["y"] + panel["height"] <= side["y"] + side["height"] <= 650
    page.locator("#event-measures button").click()
    line = page.locator("#review-measures tr", has_text="Dominant frequency")
    expect(line).to_have_text(f"Dominant frequency5.0 Hz{suggested_first}")
    page.keyboard.press("Escape")

    page.get_by_label("Measurement").select_option("dominant_hz")
    for caption, limit in (("At least", "4.5"), ("At most", "7.5")):
        page.get_by_label(caption, exact=True).fill(limit)
        page.keyboard.press("Enter")
    expect(page.locator("#queue-foot")).to_contain_text("3 in this list")
    values = page.locator(".queue-row > :first-child")
    page.locator("[data-sort=measure]").click()
    expect(values).to_have_text(["5.0 Hz", "6.0 Hz", "7.0 Hz"])
    page.locator("[data-sort=measure]").click()
    expect(values).to_have_text(["7.0 Hz", "6.0 Hz", "5.0 Hz"])


def test_a_blind_list_has_the_measurements_and_nothing_on_the_classes(tmp_path):
    events = import_tones(tmp_path, 12)
    events.decide_group(["e2", "e3"], "a", "ana")
    view = View(events, {"list": "second", "measure": "dominant_hz", "least": "99"})
    assert next_rows(view, "ben", [], None)["total"] == 2
    facts = card(view, 3)["facts"]
    assert not {"vote", "against"} & set(facts)
    lines = facts["measured"]["lines"]
    assert [line["title"] for line in lines[:2]] == ["Onset", "Duration"]
    assert {(len(line["bars"]), line["favours"], line["strength"]) for line in lines} == {
        (0, -1, 0)
    }
