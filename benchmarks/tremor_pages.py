"""Timeline in Chromium, on the demo's five years of 17 stations."""

import statistics
import tempfile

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


def zooms(page, url):
    page.goto(f"{url}timeline")
    page.wait_for_selector(".timeline-suspects li")
    settle(page)
    page.wait_for_selector(".timeline-plot[data-drawn*=Z]")
    return [page.evaluate(TIMED_KEY, key) for key in ("+" * 12 + "-" * 12) * 2]


def main():
    with tempfile.TemporaryDirectory() as folder:
        series = add_demo(Project.open(folder))
        series.classify(features=["pair"])
        series.suspects()
        with Server(folder) as server, chromium() as browser:
            seconds = zooms(new_page(browser), server.url)
    slowest = f"slowest of {len(seconds)}: {max(seconds) * 1000:,.0f} ms"
    work = f"Timeline zoom, 262,944 samples (median; {slowest})"
    print_row(work, statistics.median(seconds), "150 ms")


if __name__ == "__main__":
    main()
