"""A first visit to Timeline, with nothing cached, until its strips and suspect spans are drawn.

One record is the tremor of the ten-times project. The other is ten days at 1 s with 5 stations.
"""

import tempfile
import time

from inputs import SEED, TREMOR_SAMPLES
from timing import print_row

from support.browser import Server, chromium, new_page, settle
from support.records import add_record
from tremorlens.data.simulated.records import simulate_record
from tremorlens.workflows import Project
from tremorlens.workflows.series.demo import add_demo

RECORDS = {
    "ten years at 10 minutes and 8 stations": lambda project: add_demo(
        project, samples=10 * TREMOR_SAMPLES, stations=8, paroxysms=200, seed=SEED
    ),
    "ten days at 1 s and 5 stations": lambda project: add_record(
        project, simulate_record(1, 600, 5, samples=864_000, episodes=40, seed=SEED)
    ),
}
COMPLETE = """() => document.querySelector(".timeline-suspects li")
    && document.querySelector(".timeline-plot[data-drawn*=Z]")?.ariaLabel.includes("Extra trees")
    && !document.querySelector("[data-job]")"""
# The server loads its libraries while a person reads the first page.
READING_S = 5


def first_visit(browser, add):
    with tempfile.TemporaryDirectory() as folder:
        add(Project.open(folder))
        with Server(folder) as server:
            page = new_page(browser)
            page.goto(f"{server.url}classes")
            settle(page)
            time.sleep(READING_S)
            start = time.perf_counter()
            page.get_by_role("link", name="Timeline").click()
            page.wait_for_function(COMPLETE, polling=50)
            seconds = time.perf_counter() - start
            page.close()
    return seconds


if __name__ == "__main__":
    with chromium() as browser:
        for name, add in RECORDS.items():
            print_row(f"Timeline complete: {name}", first_visit(browser, add), "6 s")
