"""Levels and rules, against mlxtend, SciPy, statsmodels and planted truths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules
from scipy.stats import fisher_exact
from statsmodels.stats.multitest import multipletests

from support.weather import PLANTED, planted, unrelated
from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.patterns import levels as scales
from tremorlens.analysis.patterns import rules
from tremorlens.analysis.patterns.rules import CONFIRMED, SIMPLER, TOO_FEW, UNCHECKED, mine


def confirmed(mined):
    return [rule for rule in mined.rules if rule.verdict == CONFIRMED]


def test_measures_equal_mlxtends_own_rules():
    levels, outcomes = planted(seed=0)
    table = pd.DataFrame(levels).assign(y=outcomes).astype(str)
    expected = association_rules(
        apriori(pd.get_dummies(table), 0.01, use_colnames=True, max_len=4), min_threshold=0.5
    )
    expected = expected[[len(c) == 1 and min(c)[0] == "y" for c in expected.consequents]]
    expected = {(row.antecedents, min(row.consequents)): row for row in expected.itertuples()}
    mined = mine(levels, outcomes, len(outcomes))
    assert mined.strong == len(expected) > 5 * len(mined.rules) > 0
    for rule in mined.rules:
        row = expected[frozenset(f"{v}_{at}" for v, at in rule.conditions), f"y_{rule.outcome}"]
        ours = (rule.mined.hits / 365, rule.mined.confidence, rule.mined.lift)
        assert ours == pytest.approx((row.support, row.confidence, row.lift))
        assert rule.verdict == UNCHECKED


def test_p_values_are_fishers_with_holms_correction(monkeypatch):
    monkeypatch.setattr(rules, "independence", lambda cases, outcomes: 1.0)
    levels, outcomes = planted(seed=1)
    tested = [rule for rule in mine(levels, outcomes, 243).rules if rule.verdict != TOO_FEW]
    chances = [
        fisher_exact(
            pd.crosstab(rules.holds(levels[243:], r.conditions), outcomes[243:] == r.outcome),
            alternative="greater",
        ).pvalue
        for r in tested
    ]
    assert [r.p_value for r in tested] == pytest.approx(multipletests(chances, method="holm")[1])


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_rule_comes_first_of_its_outcome_and_its_extensions_are_not_confirmed(seed):
    found = confirmed(mine(*planted(seed), 243))
    assert [rule.conditions for rule in found if rule.outcome == 3] == [PLANTED]


@pytest.mark.parametrize("persistence", [0, 0.9])
def test_unrelated_variables_give_no_confirmed_rule_beyond_chance(persistence):
    runs = [mine(*unrelated(seed, persistence=persistence), 243) for seed in range(40)]
    assert sum(len(run.rules) for run in runs) > 100
    assert sum(bool(confirmed(run)) for run in runs) <= 4


def test_full_confidence_from_three_days_is_no_finding():
    levels, outcomes = np.zeros((300, 1), int), np.arange(300) % 5
    levels[[4, 9, 14, 299]] = 1
    [rule] = mine(levels, outcomes, 200).rules
    assert (rule.mined.confidence, rule.later.confidence, rule.verdict) == (1, 1, TOO_FEW)


def test_a_condition_that_helped_only_earlier_is_called_out():
    levels = np.random.default_rng(0).integers(0, 2, (600, 2))
    outcomes = np.r_[levels[:400].all(axis=1), levels[400:, 0]].astype(int)
    [rule] = [r for r in mine(levels, outcomes, 400).rules if r.conditions == ((0, 1), (1, 1))]
    assert rule.verdict == SIMPLER


def test_later_windows_never_change_what_is_mined():
    levels, outcomes = planted(seed=2)
    other = np.r_[outcomes[:243], outcomes[243:][::-1]]
    first, second = (
        {(rule.conditions, rule.mined) for rule in mine(levels, y, 243).rules}
        for y in (outcomes, other)
    )
    assert first == second


def test_windows_without_the_variable_do_not_inflate_lift():
    outcomes = np.repeat([0, 1], 100)
    levels = np.where(outcomes == 1, np.arange(200) % 2, -1)[:, None]  # measured in summer only
    assert mine(levels, outcomes, 200).rules == ()


def test_too_many_combinations_are_refused():
    with pytest.raises(AnalysisError, match="fewer conditions"):
        mine(np.tile(np.arange(9)[:, None] % 3, 100), np.zeros(9, int), 6)


@pytest.mark.parametrize(("unit", "per_ppb"), [("ppb", 1), ("ppm", 0.001), ("µg/m³", 1.962)])
def test_epa_categories(unit, per_ppb):
    ppb = np.array([0, 54.9, 55, 70.9, 71, 85.9, 86, 105.9, 106, 200])
    assert scales.epa_levels(unit).of(ppb * per_ppb).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_the_highest_eight_hours_stay_inside_the_day_and_need_six_readings():
    values = np.r_[np.zeros(16), np.full(8, 80.0), np.full(24, 10.0)]
    values[[40, 41, 42, 44]] = np.nan
    values[43] = 70
    highest = scales.highest_eight_hours(values, np.array([[0, 24], [24, 48]]), 3600)
    assert highest.tolist() == [80, 10]


def test_ozone_is_known_by_name_and_unit():
    for name in ("O3", "o3_ppb", "O₃", "Ozone (µg/m³)", "ozone concentration", "O3_ugm3"):
        assert scales.named_ozone(name)
    for name in ("PT08.S5(O3)", "NO3", "O3 sensor", "O3_flag", "CO"):
        assert not scales.named_ozone(name)
    units = ["ppbv", "PPM", "ug/m3", "μg m-3", "µg/m³", "mg/m3", "DU", ""]
    assert list(map(scales.ozone_unit, units)) == ["ppb", "ppm", *["µg/m³"] * 3, None, None, None]


def test_thirds_are_round_and_keep_dry_days_apart():
    assert scales.thirds(np.linspace(990, 1035, 1000)).edges == (1005, 1020)
    rain = np.r_[np.zeros(80), np.linspace(0.0042, 9, 20)]
    assert scales.thirds(rain).of(rain).tolist() == [0] * 80 + [1] * 20
    assert scales.thirds(np.array([4.0, 4, np.nan])).edges == ()


@given(st.lists(st.integers(-(10**6), 10**6), min_size=2, max_size=40, unique=True))
@example([0, 249_990])
def test_thirds_part_any_values_and_read_back_as_typed(numbers):
    values = np.array(numbers) / 1000
    scale = scales.thirds(values)
    assert len(set(scale.of(values))) > 1
    assert scales.parse_levels(scale.as_typed(), "x") == scale


@pytest.mark.parametrize(
    "typed", ["0.5, 20", "0.5,20", "0,5; 20", "0.5 20", " 0.5, 20,", [0.5, 20]]
)
def test_thresholds_as_people_type_them(typed):
    assert scales.parse_levels(typed, "x") == scales.Levels((0.5, 20), ("low", "medium", "high"))


@pytest.mark.parametrize(
    ("typed", "low", "high", "edges"),
    [
        ("1,015.3", 0, 2000, (1015.3,)),
        ("1,015", 0, 2000, (1015,)),
        ("−1,015.3, 1,020", 0, 2000, (-1015.3, 1020)),
        ("500, 1,500", 0, 2000, (500, 1500)),
        ("low, 1,200, high", 0, 2000, (1200,)),
        ("1,015.3; 1,020.5", 0, 2000, (1015.3, 1020.5)),
        ("1,015; 1,020", 990, 1030, (1015, 1020)),
        ("1,015; 1,020", 0, 2, (1.015, 1.02)),
        ("1,200", 900, 1300, (1200,)),
        ("100,500", 0, 1000, (100, 500)),
        ("10,20,300", 0, 30_000, (10, 20, 300)),
    ],
)
def test_thresholds_as_rules_print_them(typed, low, high, edges):
    assert scales.parse_levels(typed, "x", np.array([low, np.nan, high])).edges == edges


def test_thresholds_with_two_possible_readings_are_asked_about():
    with pytest.raises(AnalysisError, match="Write “1200” or “1, 200”"):
        scales.parse_levels("1,200", "x", np.array([0, 5000]))


def test_thresholds_can_be_named():
    scale = scales.parse_levels("calm, 2, fresh breeze, 8, gale", "wind")
    assert scale == scales.Levels((2, 8), ("calm", "fresh breeze", "gale"))


@pytest.mark.parametrize(
    "typed", ["", "20, 10", "5, 5", "nan", "low, 5", "a, 1, a", "ten", "1,500, 1,200"]
)
def test_bad_thresholds_name_the_variable(typed):
    with pytest.raises(AnalysisError, match="wind"):
        scales.parse_levels(typed, "wind")
