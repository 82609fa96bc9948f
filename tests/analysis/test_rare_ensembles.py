"""Measures, selection, the ensemble search and intervals."""

import re
from itertools import combinations

import numpy as np
import pytest
from sklearn import metrics

from support import real_data
from tremorlens.analysis.rare import ensembles
from tremorlens.analysis.rare.cases import DAY
from tremorlens.analysis.rare.intervals import BlockBootstrap
from tremorlens.analysis.rare.measures import MEASURES, confusion, measures


def test_the_papers_counts_give_its_measures_but_for_13_misprints():
    text = real_data("../papers/chile-rare-events.txt").read_text(encoding="utf-8")
    rows, wrong = 0, []
    for table, body in re.findall(
        r"^Table (\d+)\.(.*?)^Average", text[text.index("Table 7.") :], re.S | re.M
    ):
        lines = [line.split("\t") for line in body.splitlines() if re.match(r"[\d, ]+\t", line)]
        for number, cells in enumerate(lines, start=1):
            found = measures([int(cell) for cell in cells[-12:-8]])
            rows += 1
            for name, printed in zip(MEASURES, cells[-8:], strict=True):
                if abs(found[name] - float(printed)) > 0.01:
                    wrong.append((int(table), number, name))
    assert rows == 55
    assert wrong == [
        (7, 7, "specificity"),
        *((11, row, "sensitivity") for row in (6, 7, 8, 9, 10, 11, 12, 14, 15)),
        *((12, 5, "auc"), (12, 6, "f"), (12, 6, "auc")),
    ]


def test_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.1
    alarms = truth ^ (rng.random(300) < 0.2)
    found = measures(confusion(alarms, truth))
    assert found["f"] == pytest.approx(metrics.f1_score(truth, alarms, average="macro"))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(truth, alarms))
    assert found["mcc"] == pytest.approx(metrics.matthews_corrcoef(truth, alarms))
    assert found["npv"] == pytest.approx(metrics.precision_score(~truth, ~alarms))


def test_a_silent_model_has_no_precision_and_no_skill():
    found = measures([0, 0, 90, 10])
    assert np.isnan(found["ppv"])
    assert (found["mcc"], found["auc"]) == (0, 0.5)


def test_selection_takes_up_to_15_distinct_aucs_above_0_6():
    auc = np.array([0.6, 0.7, 0.9, 0.7, 0.55, 0.1 + 0.2 + 0.4])
    assert auc[ensembles.select(auc)] == pytest.approx([0.9, 0.7])
    assert {ensembles.select(auc, seed)[1] for seed in range(20)} == {1, 3, 5}
    assert ensembles.select(np.linspace(0.61, 0.99, 40)).tolist() == list(range(39, 24, -1))


def searched_one_by_one(alarms, truth, rule):
    found, final = {}, []
    for size in range(2, len(alarms) + 1):
        for members in map(set, combinations(range(len(alarms)), size)):
            if not any(done <= members for done in final):
                votes = alarms[list(members)]
                raised = votes.all(axis=0) if rule == "and" else votes.any(axis=0)
                tn, fp, fn, tp = np.bincount(2 * truth + raised, minlength=4)
                found[sum(1 << member for member in members)] = [tp, fp, tn, fn]
                if (tp > 0 and fp == 0) if rule == "and" else fn == 0:
                    final.append(members)
        if any(fp == fn == 0 for _, fp, _, fn in found.values()):
            break
    return found


@pytest.mark.parametrize("rule", ["and", "or"])
@pytest.mark.parametrize("noise", [0.03, 0.1, 0.3, 0.5])
def test_the_search_equals_the_papers_step_by_step_one(rule, noise):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        truth = rng.random(60) < 0.2
        alarms = truth ^ (rng.random((7, 60)) < noise)
        masks, counts = ensembles.search(alarms, truth, rule)
        found = dict(zip(masks.tolist(), counts.T.tolist(), strict=True))
        assert found == searched_one_by_one(alarms, truth, rule)


def test_fifteen_models_make_32752_ensembles():
    truth = np.arange(10) < 3
    assert len(ensembles.search(np.ones((15, 10), dtype=bool), truth)[0]) == 32_752


def test_block_intervals_cover_chance_where_resampling_cases_would_not():
    times = np.datetime64("2000-01-01", "us") + np.arange(4000) * (DAY / 4)
    covered = {"blocks": 0, "cases": 0}
    for seed in range(100):
        rng = np.random.default_rng(seed)
        truth, alarms = (np.repeat(rng.random(200) < share, 20) for share in (0.15, 0.3))
        for unit, order in (("blocks", np.arange(4000)), ("cases", rng.permutation(4000))):
            bootstrap = BlockBootstrap.over(times, truth[order], 5 * DAY)
            low, high = bootstrap.interval(bootstrap.draws(alarms[order], truth[order])["mcc"])
            covered[unit] += low <= 0 <= high
    assert covered["blocks"] >= 93
    assert covered["cases"] < 60


def test_a_short_period_gets_no_interval():
    times = np.datetime64("2000-01-01", "us") + np.arange(60) * DAY
    assert np.isnan(
        BlockBootstrap.over(times, times > times[50], 5 * DAY).interval(np.arange(9.0))
    ).all()
