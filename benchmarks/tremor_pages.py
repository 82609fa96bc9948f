"""Timeline and the decision regions in Chromium, on the demo's five years of 17 stations."""

import statistics
import tempfile
import time

from timing import print_row

from support.browser import Server, chromium, new_page, settle
from tremorlens.workflows import Project
from tremorlens.workflows.series.demo import add_demo

# From the key press to the frame after the new view is drawn, in which the plot names its span.
TIMED_KEY = """async (key) => {
    const plot = document.querySelector(".timeline-plot"), start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await new Promise((resume) => new MutationObserver((_, observer) => {
        if (plot.dataset.drawn) resume(observer.disconnect());
    }).observe(plot, { attributeFilter: ["data-drawn"] }));
    return (performance.now() - start) / 1000;
}"""
REGIONS_DRAWN = """(name) => {
    const plot = document.getElementById("regions");
    return plot?.textContent.includes(name) && plot.querySelectorAll("image").length === 9;
}"""


def zooms(page, url):
    page.goto(f"{url}timeline")
    page.wait_for_selector(".timeline-suspects li")
    settle(page)
    page.wait_for_selector(".timeline-plot[data-drawn*=Z]")
    return [page.evaluate(TIMED_KEY, key) for key in ("+" * 12 + "-" * 12) * 2]


def pair_changes(page, url, stations):
    page.goto(f"{url}classifiers?tab=regions")
    page.wait_for_function(REGIONS_DRAWN, arg="SIM")
    seconds = []
    for station in stations:
        start = time.perf_counter()
        page.get_by_label("Across").select_option(station)
        page.wait_for_function(REGIONS_DRAWN, arg=station)
        seconds.append(time.perf_counter() - start)
    return seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        series = add_demo(Project.open(folder))
        series.classify(features=["pair"])
        series.suspects()
        with Server(folder) as server, chromium() as browser:
            page = new_page(browser)
            for work, seconds, target in (
                ("Timeline zoom, 262,944 samples", zooms(page, server.url), "150 ms"),
                (
                    "Nine decision regions for a new pair",
                    pair_changes(page, server.url, series.channels[8:14]),
                    "2 s",
                ),
            ):
                slowest = f"slowest of {len(seconds)}: {max(seconds) * 1000:,.0f} ms"
                print_row(f"{work} (median; {slowest})", statistics.median(seconds), target)


if __name__ == "__main__":
    main()
