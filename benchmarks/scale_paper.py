"""The product's side of the paper's method, in a process of its own for its peak memory."""

import sys
from pathlib import Path

import numpy as np
from scale_data import as_traces
from timing import best_of

from tremorlens.analysis.mislabels.experiment import experiment_on_spectra
from tremorlens.analysis.mislabels.spectra import event_spectra


def method(samples, labels):
    spectra = event_spectra(as_traces(samples))
    step = spectra.frequencies_hz[1] - spectra.frequencies_hz[0]
    return experiment_on_spectra(spectra.by_event, step, labels)


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    samples, labels = (np.load(folder / "in.npz")[name] for name in ("samples", "labels"))
    method(samples[:200], labels[:200])  # loads the kernels, as the peer's imports are not timed
    seconds, result = best_of(1, lambda: method(samples, labels))
    mismatches = [row.share for row in result.mismatches]
    errors = [row.mean for row in result.errors]
    np.savez(folder / "out.npz", seconds=seconds, mismatches=mismatches, errors=errors)
