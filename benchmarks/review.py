"""Baker from import to ranked queue, and from a key press to the next event drawn.

Then simulated events with 18 channels: fast keys, and a filter or a zoom. ``--network`` runs only
that part.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import plotly.graph_objects as go
import waitress
from dash import Dash, Input, Output, dcc, html
from timing import ROOT, SHARED, best_of, print_row

from support.browser import Server, chromium, new_page
from support.network import network_events
from support.review import on_screen, saved
from tremorlens.analysis.signals import RAW
from tremorlens.workflows import Project
from tremorlens.workflows.events.display import records_of
from tremorlens.workflows.events.traces import sonogram, whole_window, wiggle

PRESSES = 60
PAUSE_S = 0.5  # a quick analyst
FAST_KEYS, KEYS_A_SECOND = 200, 20
# After a stall this script catches up no faster, or it would send several keys in one frame.
SHORTEST_GAP_S = 0.04
REDRAWS = 30

# From the key's own time stamp until just after the first frame in which the next event is there.
STOPWATCH = """(shown) => {
    const current = new Function(`return ${shown}`);
    window.laps = [];
    addEventListener('keydown', ({timeStamp}) => {
        const before = current();
        const frame = () => {
            if (!current() || current() === before) return requestAnimationFrame(frame);
            const channel = new MessageChannel();
            channel.port1.onmessage = () => laps.push(performance.now() - timeStamp);
            channel.port2.postMessage(0);
        };
        requestAnimationFrame(frame);
    }, true);
}"""
OURS = "document.querySelector('[data-state=shown] .event-plot')?.dataset.event"
PLAIN = "document.querySelector('.js-plotly-plot')?._fullLayout?.meta"


COUNT_REFUSALS = """() => {
    const {dataset} = document.getElementById('event-actions');
    window.keys = [];
    addEventListener('keydown', () => delete dataset.refused, true);
    addEventListener('keydown', ({timeStamp}) => keys.push([timeStamp, 'refused' in dataset]));
}"""
# From an input's own time stamp until just after the next frame, in which the canvas has changed.
REDRAW_STOPWATCH = """() => {
    window.laps = [];
    const lap = ({timeStamp}) => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => laps.push(performance.now() - timeStamp);
        channel.port2.postMessage(0);
    });
    for (const type of ['keydown', 'pointerup']) addEventListener(type, lap);
}"""


def key_latencies(page, shown=OURS, key="Enter"):
    """In seconds, sorted."""
    page.evaluate(STOPWATCH, shown)
    for count in range(PRESSES):
        time.sleep(PAUSE_S)
        page.keyboard.press(key)
        page.wait_for_function(f"laps.length > {count}", polling=100)
    return sorted(lap / 1000 for lap in page.evaluate("laps"))


def plain_figure(records, event_id):
    """Thinned traces over one spectrogram."""
    window_s = whole_window(records)
    drawn = [wiggle(record, RAW, window_s, 1400) for record in records]
    data = [{"x": w.times_s, "y": w.values / 2 - at, "mode": "lines"} for at, w in enumerate(drawn)]
    if picture := sonogram(records[0], window_s, 160):
        cells = {"x": picture.times_s, "y": picture.frequencies_hz, "z": picture.level}
        data.append({"type": "heatmap", "yaxis": "y2", "zsmooth": "fast"} | cells)
    layout = {"meta": event_id, "yaxis": {"domain": [0.35, 1]}, "yaxis2": {"domain": [0, 0.34]}}
    return go.Figure({"data": data, "layout": layout}, _validate=False)


def plain_dash_app(events):
    """The same traces and the same store, behind one ordinary server callback."""
    app, ids = Dash(), events.queue().event_id.tolist()
    app.layout = html.Div([html.Button(id="next"), dcc.Graph(id="plot", style={"height": 460})])

    @app.callback(Output("plot", "figure"), Input("next", "n_clicks"))
    def show_next(clicks):
        state, row = events.state(), events.row(ids[clicks or 0])
        if clicks:
            events.decide(ids[clicks - 1], state.classes.names[0], "benchmark")
        return plain_figure(records_of(events, row), ids[clicks or 0])

    return waitress.create_server(app.server, host="127.0.0.1", port=0)


def import_and_flag(project, environment):
    baker = SHARED / "events" / "baker"
    for command in (
        ["import", "events", project, baker / "catalog.csv", "--waveforms", baker / "waveforms"],
        ["flag", project, "--out", project / "queue.csv"],
    ):
        arguments = [sys.executable, ROOT / "app.py", *command]
        subprocess.run(arguments, check=True, capture_output=True, env=os.environ | environment)


def fast_keys(page):
    """How many keys were refused, and how many the page got in a second."""
    page.evaluate(COUNT_REFUSALS)
    session, began = page.context.new_cdp_session(page), time.monotonic()
    sent = began
    for count in range(FAST_KEYS):
        due = max(began + count / KEYS_A_SECOND, sent + SHORTEST_GAP_S)
        time.sleep(max(0, due - time.monotonic()))
        sent = time.monotonic()
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": str(count % 2 + 1)})
    times_ms, refused = zip(*page.evaluate("keys"), strict=True)
    return sum(refused), 1000 * (FAST_KEYS - 1) / (times_ms[-1] - times_ms[0])


def redraws(page, act):
    """In seconds, sorted. Each act must change the picture."""
    picture = "document.querySelector('.event-plot').toDataURL()"
    page.evaluate("laps.length = 0")
    for count in range(REDRAWS):
        before = page.evaluate(picture)
        time.sleep(PAUSE_S)
        act(count)
        time.sleep(PAUSE_S / 2)
        assert page.evaluate(picture) != before
    return sorted(lap / 1000 for lap in page.evaluate("laps"))


def network(folder):
    """The window is tall enough for all 18 channels to be drawn at once."""
    events = network_events(folder, 300, 6)
    with chromium() as browser, Server(events.root) as server:
        page = new_page(browser, height=950)
        page.goto(f"{server.url}review?components=all&band=1-10")
        on_screen(page)
        plot = page.locator(".event-plot")
        assert len(plot.get_attribute("aria-label").split(", ")) == 18
        time.sleep(2)
        refused, rate = fast_keys(page)
        saved(page)
        assert len(events.decisions()) == FAST_KEYS - refused
        work = f"18 channels: keys refused of {FAST_KEYS}, at {rate:.1f} a second"
        print(f"| {work} | {refused} | | | None at {KEYS_A_SECOND} |", flush=True)

        def zoom(count):
            if count % 2:
                return page.keyboard.press("0")
            box = plot.bounding_box()
            page.mouse.move(box["x"] + 150, box["y"] + 50)
            page.mouse.down()
            page.mouse.move(box["x"] + 350, box["y"] + 50)
            return page.mouse.up()

        def next_band(count):
            # A filter replaces another each time: "Auto" and "Raw" look alike on these events.
            page.locator("#viewer-bands label").nth(2 + count % 4).click()

        on_screen(page)
        page.evaluate(REDRAW_STOPWATCH)
        for name, act in (("a filter", next_band), ("a zoom", zoom)):
            laps = redraws(page, act)
            print_row(f"18 channels: {name} drawn, median", statistics.median(laps), "50 ms")
            print_row("The same, slowest", laps[-1], "50 ms")


def baker(folder):
    compiled = {"NUMBA_CACHE_DIR": str(folder / "numba")}
    for name, when in (("cold", "first run after installing"), ("warm", "later runs")):
        seconds, _ = best_of(1, lambda name=name: import_and_flag(folder / name, compiled))
        print_row(f"Baker, `import` and `flag`, {when}", seconds, "10 s")
    with chromium() as browser:
        with Server(folder / "cold") as server:
            page = new_page(browser)
            page.goto(server.url)
            on_screen(page)
            ours = key_latencies(page)
            page.close()
        plain = plain_dash_app(Project.open(folder / "warm").events())
        threading.Thread(target=plain.run, daemon=True).start()
        page = new_page(browser, width=900)
        page.goto(f"http://127.0.0.1:{plain.effective_port}/")
        page.wait_for_function(PLAIN)
        page.focus("#next")
        theirs = key_latencies(page, PLAIN)
    middle, peer = statistics.median, "a plain Dash callback"
    print_row(
        "Key press to next event drawn, median", middle(ours), "60 ms; 4×", peer, middle(theirs)
    )
    print_row("The same, 95th percentile", ours[-PRESSES // 20], "", peer, theirs[-PRESSES // 20])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if "--network" not in sys.argv:
            baker(Path(scratch))
        network(Path(scratch))
