"""Zooming on 2.6 million simulated samples in Chromium: Timeline, and plotly-resampler.

Both draw the same rows, a station and the network average, and go through the same spans.
Timeline adds its strip of labels and those of three models.
"""

import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from scale_support import PEERS
from timing import print_row
from tremor_pages import TIMED_KEY

from support.browser import Server, chromium, new_page, settle
from tremorlens.workflows import Project
from tremorlens.workflows.series.demo import add_demo

SAMPLES, KEYS = 2_629_440, ("+" * 8 + "-" * 8) * 5
OUR_VIEW = """async () => {
    const { numbersOf } = await import(new URL("assets/js/pages/timeline/painter.js", location));
    const plot = document.querySelector(".timeline-plot"), line = numbersOf(plot.data.at(-2).y);
    return [plot.dataset.drawn.split("/"), Math.max(...line.filter(Number.isFinite))];
}"""
# From asking for a span to the frame after its resampled data are drawn.
THEIR_ZOOM = """async (span) => {
    const plot = document.querySelector(".js-plotly-plot"), before = plot._fullData[1].y;
    const same = (y) => y.length === before.length && y.every((v, i) => Object.is(v, before[i]));
    const start = performance.now(), [from, to] = span.map((edge) => edge.replace("Z", ""));
    Plotly.relayout(plot, {
        "xaxis.range[0]": from, "xaxis.range[1]": to,
        "xaxis2.range[0]": from, "xaxis2.range[1]": to,
    });
    while (same(plot._fullData[1].y) && performance.now() < start + 5000)
        await new Promise((resume) => setTimeout(resume, 1));
    await new Promise(requestAnimationFrame);
    const seconds = (performance.now() - start) / 1000;
    return [seconds, Math.max(...plot._fullData[1].y.filter(Number.isFinite))];
}"""


def open_timeline(page, url, station):
    page.goto(f'{url}timeline?stations=["{station}"]')
    page.wait_for_selector(".timeline-suspects li")
    settle(page)
    page.wait_for_selector(".timeline-plot[data-drawn*=Z][aria-label*='Extra trees']")


@contextmanager
def resampler(page, folder, **arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    np.savez(folder / "in.npz", port=port, **arguments)
    with subprocess.Popen([*PEERS, "resampler", folder], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            time.sleep(1)
            page.goto(f"http://127.0.0.1:{port}/")
            page.wait_for_selector(".js-plotly-plot .scatterlayer path")
            yield
        finally:
            server.kill()


def take_turns(ours, theirs, key):
    """One zoom of each, so that a change in the machine's speed falls on both."""
    time.sleep(0.3)
    seconds = ours.evaluate(TIMED_KEY, key)
    span, peak = ours.evaluate(OUR_VIEW)
    time.sleep(0.3)
    return span, seconds, peak, *theirs.evaluate(THEIR_ZOOM, span)


def compare(series, folder):
    values = np.c_[series.network().average, series.values[:, 0]]
    times = np.asarray(series.times, "datetime64[ns]")
    with chromium() as browser, Server(series.root) as server:
        ours, theirs = new_page(browser), new_page(browser)
        open_timeline(ours, server.url, series.channels[0])
        with resampler(theirs, folder, times=times, values=values):
            laps = [take_turns(ours, theirs, key) for key in KEYS]
    spans, seconds, peaks, peer, their_peaks = zip(*laps, strict=True)
    edges = np.searchsorted(times, np.array(np.char.rstrip(spans, "Z"), "datetime64[ns]"))
    highest = np.array([np.nanmax(values[first:stop, 1]) for first, stop in edges]) * (1 - 1e-6)
    assert (peaks >= highest).all(), "a peak was lost"
    print_row(
        f"Zoom on {SAMPLES:,} samples with the models' strips, median (no peak lost)",
        statistics.median(seconds),
        "5×",
        f"plotly-resampler (peak lost in {(their_peaks < highest).mean():.0%} of views)",
        statistics.median(peer),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.open(Path(scratch, "project"))
        compare(add_demo(project, samples=SAMPLES, stations=2), Path(scratch))
