"""Review effort: the correct labels that are opened before 80% of the wrong ones are found.

    python benchmarks/effort.py               every set and kind of error, beside the best peer
    python benchmarks/effort.py --ablation    each part of the model switched off; other settings

Results are kept in the temporary folder until the ranking's code changes, so a run can be resumed.
"""

import argparse
import warnings
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from effort_peers import kept, opened_in_vain
from effort_rows import rows
from timing import ROOT

from tremorlens.analysis.ranking import Labels, Ranker, blend, fit_kernel
from tremorlens.analysis.ranking.confusion import Confusion, error_table

DEFAULT = "The whole model"
VARIANTS = {
    DEFAULT: {},
    "No groups": {"groups.EXPECTED_GROUPS": 0},
    "Members of a group judged with their look-alikes": {"learning.LOOK_ALIKES_REMOVED": 0},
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
    "One round": {"learning.ROUNDS": 1},
    "No votes of the clusterings": {"learning.VOTE_WEIGHT": 1e-6},
    "Ridge 1": {"smoother.RIDGE": 1.0, "correction.RIDGE": 1.0},
    "Cautious sharpness 3.5": {"learning.CAUTIOUS_SHARPNESS": 3.5},
    "Fixed weights of the views": {"blend.WEIGHT_ROUNDS": 0},
}
CODE = joblib.hash([path.read_text() for path in sorted(ROOT.glob("analysis/ranking/*.py"))])
BINS = (0, 0.05, 0.2, 0.5, 0.8, 0.95, 1)
_kernels = {}


def review(row, given, analysts):
    """The effort; and the undecided events' scores and errors after 0, 20 and 40 decisions."""
    evidence, truth, seen = row.data.evidence, row.data.truth, []

    def kernel_for(labels):
        key = row.name, labels.tobytes(), blend.WEIGHT_ROUNDS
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


@cache
def suite(seeds, only):
    return [(row, *row.peer()) for row in rows(seeds, only)]


def results(variant, seeds, only):
    """A ratio adds 1 to both efforts, since either can be 0."""
    lines = []
    for row, peer, theirs in suite(seeds, only):
        ours, seen = measure(row, variant, (CODE, row.name, row.plantings))
        lines.append((row.family, row.name, row.kind, ours, peer, theirs, seen))
    table = pd.DataFrame(lines, columns=["family", "set", "kind", "ours", "peer", "theirs", "seen"])
    return table.assign(ratio=(table.ours + 1) / (table.theirs + 1))


def mean(ratios):
    return np.exp(np.log(ratios).mean())


def show(table):
    for cells in ([], ["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()):
        texts = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
        print(f"| {' | '.join(texts)} |" if texts else "")


def by_row(table):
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


def ablation(tables):
    def summary(table):
        return {"all": mean(table.ratio), **table.groupby("kind", sort=False).ratio.agg(mean)}

    show(pd.DataFrame({name: summary(table) for name, table in tables.items()}).T)
    ratios = pd.DataFrame({name: table.ratio for name, table in tables.items()})
    families, chosen = tables[DEFAULT].family, {}
    left_out = ratios[DEFAULT].copy()
    for family in families.unique():
        best, own = mean(ratios[families != family]).idxmin(), families == family
        left_out[own] = ratios[best][own]
        chosen[family] = {"chosen on the others": best, "ratio left out": mean(left_out[own])}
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
    choice = range(options.first_seed, options.first_seed + options.seeds), options.only
    if options.ablation:
        ablation({variant: results(variant, *choice) for variant in VARIANTS})
    else:
        by_row(results(DEFAULT, *choice))
