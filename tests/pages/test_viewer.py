"""The waveform viewer on Review, with 18 and with 60 channels."""

import re
import shutil
from xml.etree import ElementTree

import numpy as np
import obspy
import pytest
from playwright.sync_api import expect

from support.browser import Server, new_page
from support.network import network_events
from support.review import on_screen, press, saved
from tremorlens.analysis.signals import RAW
from tremorlens.workflows import Project
from tremorlens.workflows.core.access import Reach
from tremorlens.workflows.events import seismograms

CLASSES = (
    "Volcano-tectonic earthquake, distal",
    "Volcano-tectonic earthquake, proximal",
    "Long-period event with harmonic coda",
    "Rockfall or pyroclastic density current",
    "Explosion with ground-coupled airwave",
)
PREFIX = "smi:org.observatory.example/event/2024/volcano-"
STATIONS = [f"S{number:02d}" for number in range(6, 0, -1)]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    return network_events(tmp_path_factory.mktemp("network"), 30, 6, CLASSES, PREFIX, swell=9000)


@pytest.fixture(scope="module")
def url(events):
    with Server(events.root) as server:
        yield server.url + "review"


@pytest.fixture
def page(browser, serve):  # after serve, so that it closes before the servers stop
    page = new_page(browser, height=650)
    yield page
    page.context.close()
    assert page.problems == []


def lanes(page):
    channels = page.locator(".event-plot").get_attribute("aria-label").split(", ")
    return [channel.removeprefix("XX.").replace("..HH", "") for channel in channels]


def words_drawn(page):
    """The text of both figures, from their download."""
    with page.expect_download() as download:
        page.get_by_title("Download as SVG").first.click()
    return list(ElementTree.parse(download.value.path()).getroot().itertext())


def picture(page, selector=".event-plot"):
    return page.locator(selector).evaluate("(canvas) => canvas.toDataURL()")


def test_stations_come_in_order_of_arrival_with_picks_and_ground_velocity(page, url, events):
    page.goto(f"{url}?band=none")
    row = events.row(on_screen(page))
    assert lanes(page) == [f"{station}Z" for station in STATIONS]  # half of them have no pick
    expect(page.locator("#viewer-caption")).to_contain_text("6 of 18 channels")
    words = words_drawn(page)
    traces = seismograms.seismograms_of(events, row, 0, Reach()).traces
    nearest = next(t.record.samples for t in traces if t.record.channel == "XX.S06..HHZ")
    peak = np.abs(nearest - nearest.mean()).max() / 500
    assert words[words.index("S06.HHZ") + 1] == f"±{peak:.3g} µm/s"
    assert (words.count("P"), words.count("S")) == (3, 3)
    assert {"2.22 km", "13.3 km", "Noise before"} <= set(words)
    measured = events.measurements()
    assert np.allclose(measured.peak_velocity_um_s, measured.peak_amplitude / 500)
    page.locator("#event-measures button").click()
    expect(page.locator("#review-measures")).to_contain_text("Peak velocity")
    expect(page.locator("#review-measures")).not_to_contain_text("counts")


def test_racing_keys_get_the_traces_and_a_pause_gets_the_evidence(page, url):
    page.goto(f"{url}?list=all")
    on_screen(page)
    expect(page.locator(".neighbour")).to_have_count(6)
    with page.expect_request(lambda r: r.url.endswith("/card") and r.post_data_json["brief"]):
        page.evaluate("""() => {
            const key = () => new KeyboardEvent('keydown', {key: 'ArrowDown'});
            for (let count = 0; count < 22; count++) document.dispatchEvent(key());
        }""")
    assert on_screen(page) == f"{PREFIX}0022"
    expect(page.locator(".neighbour")).to_have_count(6)
    expect(page.locator(".reason")).to_contain_text("nearest")


def test_the_choice_of_channels_outlasts_the_event_and_the_page(page, url):
    page.goto(url)
    on_screen(page)
    page.get_by_text("Channels", exact=True).click()
    page.get_by_label("Components").select_option("horizontal")
    page.get_by_label("Order").select_option("name")
    for station in STATIONS[:4]:
        page.get_by_role("checkbox", name=station).uncheck()
    chosen, own_scales = ["S01N", "S01E", "S02N", "S02E"], picture(page)
    assert lanes(page) == chosen
    page.get_by_role("combobox", name="Amplitude").select_option("shared")
    assert picture(page) != own_scales
    press(page, "ArrowDown")
    assert lanes(page) == chosen
    page.goto(url)
    on_screen(page)
    assert lanes(page) == chosen
    expect(page.locator("#viewer-caption")).to_contain_text("scale ±")

    page.get_by_text("Channels", exact=True).click()
    for station in STATIONS[4:]:
        page.get_by_role("checkbox", name=station).uncheck()
    assert lanes(page), "a key must never decide an event of which nothing is drawn"
    expect(page.locator("#viewer-caption")).to_contain_text("none of your channels")


def test_an_event_under_a_microseism_opens_filtered_and_looking_needs_no_server(page, url):
    page.goto(url)
    on_screen(page)
    caption = page.locator("#viewer-caption")
    expect(caption).to_contain_text("Hz (hidden without a filter)")
    page.route("**/api/review/**", lambda route: None)
    seen = [picture(page)]
    page.get_by_label("Low corner").fill("2.5")
    page.get_by_label("High corner").fill("7")
    page.keyboard.press("Enter")
    expect(caption).to_contain_text("2.5–7 Hz")
    seen.append(picture(page))
    page.get_by_text("Spectrogram", exact=True).click()
    for label, value in (("To (Hz)", "12"), ("Window (s)", "1"), ("Colour range", "25")):
        page.get_by_label(label).fill(value)
        page.keyboard.press("Enter")
        seen.append(picture(page))
    page.get_by_label("Frequency axis").select_option("1")
    seen.append(picture(page))
    assert len(set(seen)) == 6

    spectrum = picture(page, "#event-spectrum canvas")
    box = page.locator(".event-plot").bounding_box()
    page.mouse.move(box["x"] + 120, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 220, box["y"] + 20)
    page.mouse.up()
    assert picture(page, "#event-spectrum canvas") != spectrum
    light = picture(page)
    page.click("#theme-switch")
    assert picture(page) != light


def test_a_neighbour_opens_beside_the_event_and_keys_still_decide_the_event(
    page, serve, events, tmp_path
):
    own = Project.open(shutil.copytree(events.root, tmp_path / "project")).events()
    page.goto(serve(own.root).url + "review")
    first = press(page, "ArrowDown")
    second, tile = on_screen(page), page.locator(".neighbour").nth(1)
    tile.click()
    expect(page.locator(".other-id")).to_have_text(tile.get_attribute("data-event"))
    expect(page.locator("#correlation")).to_contain_text("Correlation 0.")
    assert words_drawn(page).count("S01.HHZ") >= 2 and on_screen(page) == second
    expect(page.locator(".queue-row[aria-current]")).to_have_attribute("data-event", second)
    page.keyboard.press("Escape")
    expect(page.locator("#viewer-other")).to_be_hidden()
    page.keyboard.press("c")
    expect(page.locator("#viewer-other")).to_be_visible()
    press(page, "k")
    expect(page.locator("#viewer-other")).to_be_hidden()
    saved(page)
    assert [decision.event_id for decision in own.decisions()] == [second] != [first]


def test_long_names_and_ids_fit_a_laptop_whole(page, url):
    page.goto(url)
    assert on_screen(page).startswith(PREFIX)
    cut_off = page.evaluate("""() => {
        const all = document.querySelectorAll(`#page, #review > header, .event, #event-id,
            #event-actions, #viewer-caption, .reason, .event .chip`);
        const isCut = (e) =>
            e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1;
        return [...all].filter(isCut).map((e) => e.id || e.textContent);
    }""")
    assert cut_off == []
    assert set(page.locator(".verdict .chip").all_inner_texts()) <= set(CLASSES)
    offered = set(page.locator(".choices .chip").all_inner_texts())
    assert offered == {"distal", "proximal", "Long-period", "Rockfall", "Explosion"}
    assert page.locator(".event-plot").bounding_box()["height"] > 250


def test_more_time_comes_from_the_archive(page, serve, tmp_path):
    start, archive = obspy.UTCDateTime(2024, 1, 1), tmp_path / "archive"
    archive.mkdir()
    samples = np.random.default_rng(0).integers(-50, 50, 50 * 3600, dtype=np.int32)
    header = {"starttime": start, "sampling_rate": 50, "station": "SIM", "channel": "HHZ"}
    obspy.Trace(samples, header).write(archive / "hour.mseed", format="MSEED")
    rows = [f"e{n},{start + 600 * n},{'VT' if n % 2 else 'LP'}" for n in range(1, 6)]
    (tmp_path / "simulated.csv").write_text("\n".join(["event_id,time,label", *rows]))
    project = Project.open(tmp_path / "project")
    project.import_events(tmp_path / "simulated.csv", waveforms=archive)
    page.goto(serve(project.path, "--allow-path", archive).url + "review")
    on_screen(page)
    plot = page.locator(".event-plot")
    first_s, last_s = map(float, plot.get_attribute("data-span").split())
    page.get_by_text("Channels", exact=True).click()
    page.get_by_label("Time before and after").select_option("30")
    expect(plot).not_to_have_attribute("data-span", re.compile(f"^{first_s:g} "))
    longer = list(map(float, plot.get_attribute("data-span").split()))
    assert longer == pytest.approx([first_s - 30, last_s + 30], abs=0.05)


def test_60_channels_scroll_at_a_readable_height(page, serve, tmp_path, monkeypatch):
    events = network_events(tmp_path, 6, 20)
    page.goto(serve(events.root).url + "review?components=all&order=distance")
    on_screen(page)
    expect(page.locator("#viewer-caption")).not_to_contain_text("without a filter")
    seen = dict.fromkeys(lanes(page))
    assert 8 <= len(seen) <= 12
    for _ in range(7):
        page.keyboard.press("PageDown")
        seen |= dict.fromkeys(lanes(page))
    assert list(seen) == [f"S{n:02d}{component}" for n in range(20, 0, -1) for component in "ZNE"]

    monkeypatch.setattr(seismograms, "MOST_SAMPLES", 150_000)
    thinned = seismograms.seismograms_of(events, 1, 0, Reach())
    assert thinned.band == RAW and "1/3 of their sampling rate" in thinned.remark
    assert thinned.traces[0].record.span_s == pytest.approx((-10, 60), abs=0.03)
