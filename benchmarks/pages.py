"""Start-up, and how soon each page shows a result: ``pages.py [PROJECT]``, by default the demo."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import ROOT, best_of, duration, print_row

from support.browser import Server, chromium, new_page, settle
from support.review import on_screen
from tremorlens.pages.shell import all_pages
from tremorlens.workflows import Project
from tremorlens.workflows.demo import open_demo

# Seconds from asking for a page until a frame with its text, and until all its figures are drawn.
VISIT = """async (address) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now(), lap = () => (performance.now() - start) / 1000;
    tremorlens.go(address);
    do await frame(); while (document.body.matches('.loading'));
    await frame();
    const text = lap();
    const drawing = () => document.querySelector('[data-job], .event[data-state=waiting]')
        || [...document.querySelectorAll('#page .figure-box')]
            .some((box) => box.checkVisibility() && !box.querySelector('.main-svg'));
    while (drawing()) await frame();
    await frame();
    return [text, lap()];
}"""


def start_up(browser, project):
    page = new_page(browser)
    start = time.perf_counter()
    with Server(project.path) as server:
        page.goto(server.url, wait_until="commit")
        on_screen(page)
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def main(project):
    helping = [sys.executable, ROOT / "app.py", "--help"]
    seconds, _ = best_of(5, lambda: subprocess.run(helping, check=True, capture_output=True))
    print_row("`--help`", seconds, "0.3 s")
    with chromium() as browser:
        times = [start_up(browser, project) for _ in range(3)]
        print_row("Start to the first event drawn, later runs", min(times[1:]), "3 s")
        with Server(project.path) as server:
            page = new_page(browser)
            page.goto(server.url + "classes")
            settle(page)
            print("\n| Page | First visit, with its analyses | Again: text | Again: all figures |")
            print("|---|---|---|---|")
            for entry in all_pages():
                if project.records(*entry.kinds):
                    first = page.evaluate(VISIT, entry.path)[1]
                    page.evaluate(VISIT, "classes")
                    laps = map(duration, [first, *page.evaluate(VISIT, entry.path)])
                    print(f"| {entry.title} | {' | '.join(laps)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Project.open(sys.argv[1], create=False) if sys.argv[1:] else open_demo(Path(scratch)))
