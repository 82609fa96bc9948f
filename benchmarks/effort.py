"""Review effort: the correct labels that are opened before 80% of the wrong ones are found.

    python benchmarks/effort.py               every set and kind of error, beside the best peer
    python benchmarks/effort.py --ablation    each part of the model switched off; other settings

Results are kept in the temporary folder until the ranking's code changes, so a run can be resumed.
"""

import argparse
import warnings
from contextlib import ExitStack
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from effort_peers import kept, opened_in_vain
from effort_rows import rows
from timing import ROOT

from tremorlens.analysis.ranking import Labels, Ranker, fit_kernel
from tremorlens.analysis.ranking.confusion import Confusion, error_table

DEFAULT = "The whole model"
VARIANTS = {
    DEFAULT: {},
    "One round": {"learning.ROUNDS": 1},
    "No groups": {"groups.EXPECTED_GROUPS": 0},
    "No boost": {"learning._boost": lambda *_: 1},
    "No correction by reviewed events": {"correction.Correction.applied": lambda _, p: (p, p[:0])},
    "No analyst or period": {
        "confusion.Circumstances.confusion": lambda _, q, seen, __: Confusion(
            error_table(q, seen), {}
        )
    },
    "No stacking": {"stacking.Stack.improved": lambda stack, *_: stack},
    "Changed labels do not discredit others": {
        "observed.Observed.first_beliefs": lambda seen: seen.current
    },
    "No votes of the clusterings": {"learning.VOTE_WEIGHT": 1e-6},
    "Cautious sharpness 3.5": {"learning.CAUTIOUS_SHARPNESS": 3.5},
    "Ridge 1": {"smoother.RIDGE": 1.0, "correction.RIDGE": 1.0},
}
CODE = joblib.hash([path.read_text() for path in sorted(ROOT.glob("analysis/ranking/*.py"))])
BINS = (0, 0.05, 0.2, 0.5, 0.8, 0.95, 1)
_kernels = {}


def review(row, given, analysts):
    """The effort; and the undecided events' scores and errors after 0, 20 and 40 decisions."""
    evidence, truth, seen = row.data.evidence, row.data.truth, []

    def kernel_for(labels):
        key = row.name, labels.tobytes()
        if key not in _kernels:
            _kernels[key] = fit_kernel(evidence, labels)
        return _kernels[key]

    def scores_for(labels, reviewed):
        said = Labels(given, labels, reviewed, truth.max() + 1, analysts=analysts)
        scores = np.nan_to_num(ranker.rank(said).score)
        if reviewed.sum() in (0, 20, 40):
            seen.append(np.c_[scores, given != truth][~reviewed])
        return scores

    ranker = Ranker(evidence, kernel_for=kernel_for)
    return opened_in_vain(scores_for, given, truth), np.concatenate(seen)


@kept(ignore=["row"])
def measure(row, variant, key):
    with ExitStack() as stack:
        for name, value in VARIANTS[variant].items():
            stack.enter_context(patch(f"tremorlens.analysis.ranking.{name}", value))
        plantings = zip(row.plantings, row.analysts, strict=True)
        efforts, seen = zip(*(review(row, *planting) for planting in plantings), strict=True)
    return np.mean(efforts), np.concatenate(seen)


def results(variant, suite):
    efforts = [measure(row, variant, (CODE, row.name, row.plantings)) for row in suite]
    names = [(row.family, row.name, row.kind) for row in suite]
    table = pd.DataFrame(names, columns=["family", "set", "kind"])
    return table.join(pd.DataFrame(efforts, columns=["ours", "seen"]))


def mean(ratios):
    return np.exp(np.log(ratios).mean())


def show(table):
    for cells in ([], ["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()):
        texts = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
        print(f"| {' | '.join(texts)} |" if texts else "")


def by_row(suite):
    """A ratio adds 1 to both efforts, since either can be 0."""
    peers = pd.DataFrame([row.peer() for row in suite], columns=["peer", "theirs"])
    table = results(DEFAULT, suite).join(peers)
    table["ratio"] = (table.ours + 1) / (table.theirs + 1)
    cells = [f"{ours:.1f} / {theirs:.1f}" for ours, theirs in table[["ours", "theirs"]].to_numpy()]
    wide = table.assign(cell=cells).pivot(index="set", columns="kind", values="cell")
    wide = wide.loc[table.set.unique(), table.kind.unique()].fillna("")
    wide["ratio"] = table.groupby("set").ratio.agg(mean)
    wide.loc["Ratio"] = [*table.groupby("kind", sort=False).ratio.agg(mean), mean(table.ratio)]
    show(wide)
    print(f"\n{(table.ratio > 1).sum()} of {len(table)} are over 1; worst {table.ratio.max():.2f}")
    print("Best peers:", table.peer.value_counts().to_dict())
    seen = pd.DataFrame(np.concatenate(table.seen), columns=["score", "wrong"])
    bins = seen.groupby(pd.cut(seen.score, BINS), observed=True)
    show(bins.mean().assign(events=bins.size()))


def ablation(suite):
    """Efforts against the whole model's; and the choice among them, with each family left out."""
    whole = results(DEFAULT, suite)
    efforts = pd.DataFrame({variant: results(variant, suite).ours for variant in VARIANTS})
    ratios = (efforts + 1).div(whole.ours + 1, axis=0)
    show(
        pd.concat(
            [ratios.apply(mean).rename("all"), ratios.groupby(whole.kind, sort=False).agg(mean).T],
            axis=1,
        )
    )
    if whole.family.nunique() == 1:
        return
    left_out, chosen = ratios[DEFAULT].copy(), {}
    for family in whole.family.unique():
        own = whole.family == family
        best = ratios[~own].apply(mean).idxmin()
        left_out[own] = ratios[best][own]
        chosen[family] = {"chosen on the others": best, "effort left out": mean(left_out[own])}
    show(pd.DataFrame(chosen).T)
    print(f"\nWith each family left out of the choice: {mean(left_out):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--seeds", type=int, default=3, help="plantings for each row")
    parser.add_argument("--first-seed", type=int, default=100, help="0 to 5 served development")
    parser.add_argument("--only", default="", help="part of a set's name")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    (ablation if options.ablation else by_row)(list(rows(seeds, options.only)))
