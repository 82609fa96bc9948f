"""Review's second class and marks, the classes' definitions and references, and the map."""

import re

import numpy as np
from playwright.sync_api import expect

from support.browser import settle
from support.review import on_screen, press, saved
from support.small import feature_table, small_events


def test_marks_go_with_one_decision_and_come_back_with_their_event(page, serve, tmp_path):
    events = small_events(tmp_path)
    page.goto(serve(events.root).url + "review?list=all")
    assert on_screen(page) == "e0"
    for key in "s2x":
        page.keyboard.press(key)
    page.get_by_role("button", name="Badly cut").click()
    page.keyboard.press("2")
    expect(page.locator("#event-actions")).to_have_attribute("data-refused", re.compile("second"))
    press(page, "ArrowDown")
    expect(page.locator("#event-marks [aria-pressed=true]")).to_have_count(0)
    press(page, "ArrowUp")
    expect(page).to_have_url(re.compile("event=e0"))
    page.reload()
    assert on_screen(page) == "e0"
    expect(page.locator("#event-marks [aria-pressed=true]")).to_have_count(3)
    assert events.log().empty

    press(page, "k")
    page.keyboard.press("m")
    press(page, "u")
    press(page, "k")
    saved(page)
    assert events.log()[["event_id", "action", "second_class", "marks"]].to_numpy().tolist() == [
        ["e0", "label", "LP", "noise; badly cut"],
        ["e1", "unsure", "", "several events"],
        ["e2", "label", "", ""],
    ]

    page.get_by_label("List").select_option("two-classes")
    expect(page.locator(".queue-row")).to_have_count(1)
    expect(page.locator(".verdict")).to_contain_text("VT and LP")
    expect(page.locator("#event-marks [aria-pressed=true]")).to_have_count(3)
    page.keyboard.press("h")
    expect(page.locator("#review-history .mark")).to_have_text(["noise", "badly cut"])
    page.keyboard.press("Escape")
    on_screen(page)
    page.keyboard.press("x")
    page.keyboard.press("k")
    saved(page)
    assert events.log().iloc[-1, -2:].tolist() == ["LP", "badly cut"]
    page.keyboard.press("z")
    assert on_screen(page) == "e0"
    expect(page.get_by_role("button", name="Noise")).to_have_attribute("aria-pressed", "true")
    assert events.outcomes().noise[0]


def test_definitions_pins_and_the_map_show_and_a_blind_list_stays_blind(page, serve, tmp_path):
    places = np.random.default_rng(1).normal([48.78, -121.81], 0.02, (60, 2))
    table = feature_table().assign(latitude=places[:, 0], longitude=places[:, 1])
    events = small_events(tmp_path, table)
    url = serve(events.root).url
    page.goto(url + "review?list=all")
    assert on_screen(page) == "e0"
    expect(page.locator(".map-point[data-event]")).to_have_count(12)
    expect(page.locator(".map-point text").last).to_have_text("1")
    expect(page.locator(".map-scale")).to_have_text(re.compile(r"\d+ k?m"))
    page.keyboard.press("p")
    expect(page.locator("#messages")).to_contain_text("e0 is now a reference event of VT.")
    for event_id in ("e1", "e2", "e3"):
        events.pin_reference(event_id)

    page.goto(url + "classes")
    settle(page)
    page.get_by_label("Definition of VT").fill("<b>Sharp</b> onset")
    page.get_by_label("Unpin e2").check()
    page.click("#class-definitions-save")
    expect(page.get_by_label("Unpin e2")).to_have_count(0)
    assert events.references().event_id.tolist() == ["e0", "e3", "e1"]

    events.decide("e0", "VT", "bob", second="LP", marks=["noise"])
    events.decide("e1", "LP", "bob", marks=["noise"])
    with page.expect_response("**/review/card") as card:
        page.goto(url + "review?list=second")
    assert not {"second", "marks", "pinned"} & set(card.value.json()["facts"])
    assert {point["label"] for point in card.value.json()["facts"]["map"]} == {-1}
    on_screen(page)
    expect(page.locator(".map-point")).to_have_count(12)
    expect(page.locator(".map-point[data-event]")).to_have_count(0)
    page.keyboard.press("d")
    expect(page.locator("#review-guide")).to_contain_text("<b>Sharp</b> onset")
    expect(page.locator(".reference")).to_have_text(["e3"])


def test_a_reference_opens_beside_the_event_and_the_cursor_stays(page, serve, simulated_events):
    events = simulated_events
    top, outcomes = events.queue(1).iloc[0], events.outcomes()
    usable = outcomes[(events.stored.problems == "") & (outcomes.event_id != top.event_id)]
    as_labelled, as_suggested = (
        usable.event_id[usable.label == name].iloc[0] for name in (top.label, top.suggested)
    )
    events.pin_reference(as_labelled)
    events.pin_reference(as_suggested)
    page.goto(serve(events.root).url + "review")
    assert on_screen(page) == top.event_id
    for reference in (as_suggested, as_labelled):
        page.keyboard.press("r")
        expect(page.locator(".comparing .other-id")).to_contain_text(reference)
    page.keyboard.press("r")
    expect(page.locator(".comparing")).to_have_count(0)
    page.keyboard.press("d")
    page.locator(".reference:has(svg)", has_text=as_labelled).click()
    expect(page.locator(".comparing .other-id")).to_contain_text(as_labelled)
    expect(page.locator("#review-guide")).to_have_count(0)
    assert on_screen(page) == top.event_id
