"""Zooming on 2.6 million simulated samples in Chromium: Timeline, and plotly-resampler.

Both draw the same rows, a station and the network average, and go through the same spans.
Timeline adds its strip of labels. Its training job is cancelled, so there are no models' strips.
"""

import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scale_support import PEERS
from timing import print_row
from tremor_pages import TIMED_KEY

from support.browser import Server, chromium, new_page, settle
from tremorlens.workflows import Project
from tremorlens.workflows.series.demo import add_demo

SAMPLES, KEYS = 2_629_440, ("+" * 8 + "-" * 8) * 2
OUR_VIEW = """() => {
    const plot = document.querySelector(".timeline-plot"), line = plot._fullData.at(-1);
    return [plot.dataset.drawn.split("/"), Math.max(...line.y.filter(Number.isFinite))];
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


def ours(page, project, station):
    with Server(project) as server:
        page.goto(f'{server.url}timeline?stations=["{station}"]')
        page.click("[data-cancel-job]")
        page.wait_for_selector("[data-forget-job]")
        settle(page)
        page.wait_for_selector(".timeline-plot[data-drawn*=Z]")
        laps = []
        for key in KEYS:
            time.sleep(0.2)
            laps.append((page.evaluate(TIMED_KEY, key), *page.evaluate(OUR_VIEW)))
        page.close()
    return zip(*laps, strict=True)


def theirs(page, folder, spans, **arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    np.savez(folder / "in.npz", port=port, **arguments)
    with subprocess.Popen([*PEERS, "resampler", folder], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            time.sleep(1)
            page.goto(f"http://127.0.0.1:{port}/")
            page.wait_for_selector(".js-plotly-plot .scatterlayer path")
            laps = []
            for span in spans:
                time.sleep(0.2)
                laps.append(page.evaluate(THEIR_ZOOM, span))
        finally:
            server.kill()
    return zip(*laps, strict=True)


def main(folder):
    series = add_demo(Project.open(folder / "project"), samples=SAMPLES, stations=2)
    values = np.c_[series.network().average, series.values[:, 0]]
    times = np.asarray(series.times, "datetime64[ns]")
    with chromium() as browser:
        seconds, spans, peaks = ours(new_page(browser), folder / "project", series.channels[0])
        peer, their_peaks = theirs(new_page(browser), folder, spans, times=times, values=values)
    edges = np.searchsorted(times, np.array(np.char.rstrip(spans, "Z"), "datetime64[ns]"))
    highest = np.array([np.nanmax(values[first:stop, 1]) for first, stop in edges]) * (1 - 1e-6)
    assert (peaks >= highest).all(), "a peak was lost"
    print_row(
        f"Zoom on {SAMPLES:,} samples, median (no peak lost)",
        statistics.median(seconds),
        "2×",
        f"plotly-resampler (peak lost in {(their_peaks < highest).mean():.0%} of views)",
        statistics.median(peer),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
