"""Start-up, and how soon each page is drawn, on a small project and one ten times as large."""

import statistics
import tempfile
import time
from pathlib import Path

from inputs import SCALES, write_inputs
from timing import duration, print_row, print_table, run_command

from support.browser import Server, chromium, new_page, settle
from support.review import on_screen
from tremorlens.pages.shell import all_pages
from tremorlens.workflows import Project
from tremorlens.workflows.demo import open_demo

DATASETS = {"patterns": "air", "rare": "earthquakes"}
# Seconds from asking for a page until all that is in view is drawn, be that only a job's progress;
# and until every job has ended and every figure is drawn.
VISIT = """async (address) => {
    const frame = () => new Promise(requestAnimationFrame), start = performance.now();
    const loading = () => document.querySelector(
        'body.loading, .event[data-state=waiting], .timeline-plot:not([data-drawn*=Z])');
    const undrawn = (bottom) => [...document.querySelectorAll('#page :is(.dash-graph, .table-box)')]
        .some((box) => box.checkVisibility() && box.getBoundingClientRect().top < bottom
            && !box.querySelector('.main-svg, .ag-cell, .ag-overlay-no-rows-center'));
    async function lap(busy) {
        while (loading() || busy()) await frame();
        await frame();
        return (performance.now() - start) / 1000;
    }
    (await import(new URL('assets/js/shell/router.js', location))).go(address);
    return [
        await lap(() => undrawn(innerHeight)),
        await lap(() => document.querySelector('[data-job]') || undrawn(Infinity)),
    ];
}"""


def start_up(browser, project):
    """The seconds of each start after the first, at one address and in one browser profile."""
    page, server, laps = new_page(browser), Server(project.path), []
    for _ in range(6):
        page.goto("about:blank")
        server.kill()
        start = time.perf_counter()
        server.start()
        page.goto(server.url, wait_until="commit")
        on_screen(page)
        laps.append(time.perf_counter() - start)
        time.sleep(1)
    page.close()
    server.kill()
    return laps[1:]


def addresses(project):
    for entry in all_pages():
        name = DATASETS.get(entry.path, "tremor" if "series" in entry.kinds else "events")
        for tab in entry.tabs(project.dataset(name)) or [""]:
            yield f"{entry.title}, {tab}".strip(", "), f"{entry.path}?dataset={name}&tab={tab}"


def visits(browser, folder, scale):
    for command in write_inputs(folder, scale):
        run_command(command, folder)
    page, laps = new_page(browser), {}
    with Server(folder / "project") as server:
        page.goto(server.url + "classes")
        settle(page)
        page.hover(".sidebar nav")  # which loads Plotly, once for all pages
        page.wait_for_selector(".main-svg", state="attached")
        for title, address in addresses(Project.open(folder / "project")):
            first = page.evaluate(VISIT, address)
            page.evaluate(VISIT, "classes")
            laps[title] = [*map(duration, [*first, page.evaluate(VISIT, address)[0]])]
        assert not page.problems, page.problems
        page.close()
    return laps


if __name__ == "__main__":
    print_row("`--help`", statistics.median(run_command("--help") for _ in range(5)), "0.3 s")
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        laps = start_up(browser, open_demo(Path(scratch, "demo")))
        print_row("The demo, from start to its first event drawn", statistics.median(laps), "1.5 s")
        results = [visits(browser, Path(scratch, str(scale)), scale) for scale in SCALES]
    moments = ("in view", "complete", "again")
    headings = [f"{size}: {moment}" for size in ("Small", "Ten times") for moment in moments]
    print_table(["Page", *headings], results)
