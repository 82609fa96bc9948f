"""Review effort with the approximations of a 250,000-event catalogue, against none.

A simulated reviewer, who is always right, opens events in the queue's order, which is made again
after every 1% of the catalogue. Effort is the events opened to find a share of the wrong labels.
"""

import sys
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from scale_data import Simulation

from tremorlens.analysis.ranking import Labels, Ranker, from_waveforms

COUNT, SHARES = 3000, (0.5, 0.8, 0.9)
NO_LIMIT = 10**12
EXACT = {
    "axes.LANDMARKS": COUNT,
    "axes.NUMBERS_PER_VIEW": NO_LIMIT,
    "blend.LANDMARKS": COUNT,
    "blend.NUMBERS": NO_LIMIT,
}
# The fewest coordinates and landmarks that the product ever uses, cells, and a sample of a tenth.
APPROXIMATE = {
    "axes.NUMBERS_PER_VIEW": 0,
    "blend.NUMBERS": 0,
    "neighbours.EXACT_UP_TO": 0,
    "neighbours.CELL_SIZE": 50,
    "neighbours.PROBES": 8,
    "sources.SAMPLE_SIZE": COUNT // 10,
    "sources.CENTRES": COUNT // 10,
}


def effort(simulation, traces, settings):
    with ExitStack() as stack:
        for name, value in settings.items():
            stack.enter_context(patch(f"tremorlens.analysis.ranking.{name}", value))
        ranker = Ranker(from_waveforms(traces, simulation.times))
        given, truth = simulation.labels, simulation.truth
        wrong, opened = given != truth, np.empty(0, int)
        while wrong[opened].sum() < SHARES[-1] * wrong.sum():
            reviewed = np.isin(np.arange(COUNT), opened)
            labels = Labels(given, np.where(reviewed, truth, given), reviewed, 4)
            opened = np.r_[opened, ranker.rank(labels).order[: COUNT // 100]]
    return np.searchsorted(wrong[opened].cumsum(), np.multiply(SHARES, wrong.sum())) + 1


if __name__ == "__main__":
    totals = np.zeros((2, len(SHARES)), int)
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 2):
        simulation = Simulation(COUNT, seed)
        traces = simulation.traces()
        totals += [effort(simulation, traces, settings) for settings in (APPROXIMATE, EXACT)]
    for share, ours, exact in zip(SHARES, *totals, strict=True):
        print(
            f"| Events opened to find {share:.0%} of the wrong labels, approximate | {ours:,} "
            f"| exact: {exact:,} | {ours / exact - 1:+.1%} | within 10% |"
        )
