"""Association rules, mined with Apriori on earlier windows and checked on later ones.

For a rule X → Y: support = P(X and Y), confidence = P(Y | X) and lift = confidence / P(Y).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ..errors import AnalysisError
from ..tremor import Array

Conditions = tuple[tuple[int, int], ...]
"""(variable, level) pairs that must all hold."""

FEWEST_WINDOWS = 3
FEWEST_LATER = 5
MOST_RULES = 100
MOST_COMBINATIONS = 2_000_000
ALPHA = 0.05
CONFIRMED, SIMPLER, UNCONFIRMED = "Confirmed", "Simpler will do", "Not confirmed"
TOO_FEW, UNCHECKED = "Too few to check", "Not checked"


@dataclass(frozen=True)
class Tally:
    """Of ``total`` windows, ``cases`` meet the conditions, ``outcomes`` the outcome, ``hits`` both.

    Windows in which one of the rule's variables is missing are not among them.
    """

    total: int = 0
    cases: int = 0
    outcomes: int = 0
    hits: int = 0

    @property
    def support(self) -> float:
        return self.hits / self.total if self.total else np.nan

    @property
    def confidence(self) -> float:
        return self.hits / self.cases if self.cases else np.nan

    @property
    def lift(self) -> float:
        return self.confidence * self.total / self.outcomes if self.outcomes else np.nan


@dataclass(frozen=True)
class Rule:
    """``p_value`` is for the later windows, and allows for persistence and for the other rules."""

    conditions: Conditions
    outcome: int
    mined: Tally
    later: Tally = Tally()
    p_value: float = np.nan
    verdict: str = UNCHECKED


@dataclass(frozen=True)
class Mined:
    """``strong`` rules had the support and confidence asked for; ``pruned`` were redundant."""

    rules: tuple[Rule, ...]
    strong: int
    pruned: int


def holds(levels: Array, conditions: Conditions) -> Array:
    """Whether each window, a row of ``levels``, meets the conditions."""
    return np.all([levels[:, variable] == level for variable, level in conditions], axis=0)


def combinations_of(levels: Array, most_conditions: int) -> int:
    """How many sets of conditions there can be: what mining costs at worst."""
    ways = np.array([1.0])
    for choices in levels.max(axis=0, initial=-1) + 1:
        ways = np.convolve(ways, [1, choices])[: most_conditions + 1]
    return int(ways.sum())


def mine(
    levels: Array,
    outcomes: Array,
    earlier: int,
    min_support: float = 0.01,
    min_confidence: float = 0.5,
    most_conditions: int = 3,
) -> Mined:
    """Rules from the first ``earlier`` windows, the best confirmed by the others first.

    ``levels`` is window × variable, in order of time, with -1 where a variable is missing.
    """
    if combinations_of(levels, most_conditions) > MOST_COMBINATIONS:
        raise AnalysisError(
            f"{levels.shape[1]} variables give too many sets of {most_conditions} conditions. "
            "Allow fewer conditions, or leave some variables out."
        )
    counter = _Counter(levels[:earlier], outcomes[:earlier])
    fewest = max(FEWEST_WINDOWS, int(np.ceil(min_support * earlier - 1e-9)))
    strong = [
        Rule(conditions, outcome, tally)
        for outcome in np.unique(outcomes[:earlier]).tolist()
        for conditions in _frequent(
            levels[:earlier][outcomes[:earlier] == outcome], fewest, most_conditions
        )
        if (tally := counter.tally(conditions, outcome)).confidence >= min_confidence
    ]
    kept = list(compress(strong, _productive(strong, counter, np.ones(len(strong)))))
    strength = _fisher([rule.mined for rule in kept])
    rules = [kept[index] for index in np.argsort(strength, kind="stable")[:MOST_RULES]]
    if rules and earlier < len(outcomes):
        rules = _checked(rules, levels[earlier:], outcomes[earlier:])
    return Mined(tuple(rules), len(strong), len(strong) - len(kept))


def _frequent(levels: Array, fewest: int, most_conditions: int) -> Iterator[Conditions]:
    """Apriori among the windows of one outcome, which is all that a rule's support counts."""
    from mlxtend.frequent_patterns import apriori

    items = [
        (variable, level)
        for variable, column in enumerate(levels.T)
        for level in np.flatnonzero(np.bincount(column + 1)[1:] >= fewest).tolist()
    ]
    if items:
        baskets = pd.DataFrame(np.column_stack([levels[:, v] == level for v, level in items]))
        large = len(levels) * combinations_of(levels, most_conditions) > 3e7
        found = apriori(
            baskets, (fewest - 0.5) / len(levels), max_len=most_conditions, low_memory=large
        )
        for itemset in found.itemsets:
            yield tuple(items[index] for index in sorted(itemset))


class _Counter:
    """Counts windows through integers that hold one bit for each."""

    def __init__(self, levels: Array, outcomes: Array) -> None:
        def bits(mask: Array) -> int:
            return int.from_bytes(np.packbits(mask).tobytes())

        self._all = bits(np.ones(len(outcomes), bool))
        self._known = [bits(column >= 0) for column in levels.T]
        self._level = [{v: bits(column == v) for v in set(column.tolist())} for column in levels.T]
        self._outcome = {outcome: bits(outcomes == outcome) for outcome in set(outcomes.tolist())}

    def tally(self, conditions: Conditions, outcome: int, given: Conditions = ()) -> Tally:
        """Among the windows that meet the conditions ``given``."""
        among = cases = self._all
        for variable, level in given:
            among &= self._level[variable].get(level, 0)
        for variable, level in conditions:
            among &= self._known[variable]
            cases &= self._level[variable].get(level, 0)
        cases, outcomes = cases & among, self._outcome.get(outcome, 0) & among
        return Tally(*(each.bit_count() for each in (among, cases, outcomes, cases & outcomes)))


def _fisher(tallies: list[Tally], weight: Array | float = 1.0) -> Array:
    """The chance of so many hits, or more, if conditions and outcome were unrelated.

    This is Fisher's exact test, with each window counted as ``weight`` of one.
    """
    counts = np.array([(t.total, t.cases, t.outcomes, t.hits) for t in tallies]).reshape(-1, 4)
    total, cases, outcomes, hits = counts.T
    table = [hits, cases - hits, outcomes - hits, total - cases - outcomes + hits]
    both, case_only, outcome_only, neither = np.rint(weight * np.array(table))
    total = both + case_only + outcome_only + neither
    return np.nan_to_num(
        hypergeom.sf(both - 1, total, both + outcome_only, both + case_only), nan=1
    )


def _productive(rules: list[Rule], counter: _Counter, weights: Array) -> Array:
    """Whether each rule beats all its simpler forms, the one with no condition included.

    The gain over each must pass Fisher's test, as in Webb (2007), Machine Learning 68.
    """
    passed, owners, gains = np.zeros(len(rules), bool), [], []
    for index, rule in enumerate(rules):
        tallies = [
            counter.tally(rule.conditions, rule.outcome, simpler)
            for size in range(len(rule.conditions))
            for simpler in combinations(rule.conditions, size)
        ]
        if all(tally.lift > 1 for tally in tallies):
            passed[index] = True
            owners += [index] * len(tallies)
            gains += tallies
    passed[np.array(owners, int)[_fisher(gains, weights[owners]) > ALPHA]] = False
    return passed


def _autocorrelation(values: Array, lags: int) -> Array:
    centred = values - values.mean()
    products = np.array([centred[lag:] @ centred[: len(centred) - lag] for lag in range(lags + 1)])
    return products[1:] / (products[0] or 1)


def _independence(cases: Array, outcomes: Array) -> float:
    """How much of an independent window each one is worth, given that weather and unrest persist.

    Bartlett's 1 / (1 + 2 Σ ρx(k) ρy(k)), to lag √n. ρy is of what the rule leaves unexplained.
    """
    if cases.all() or not cases.any():
        return 1.0
    unexplained = outcomes - np.where(cases, outcomes[cases].mean(), outcomes[~cases].mean())
    lags = int(np.sqrt(len(cases)))
    shared = _autocorrelation(cases.astype(float), lags) @ _autocorrelation(unexplained, lags)
    return 1 / (1 + 2 * max(float(shared), 0))


def _checked(rules: list[Rule], levels: Array, outcomes: Array) -> list[Rule]:
    """Test each rule on later windows. Holm's correction holds the chance of any fluke to 5%."""
    counter = _Counter(levels, outcomes)
    tallies = [counter.tally(rule.conditions, rule.outcome) for rule in rules]
    weights = np.array(
        [_independence(holds(levels, rule.conditions), outcomes == rule.outcome) for rule in rules]
    )
    testable = np.array([tally.cases >= FEWEST_LATER for tally in tallies])
    chances = np.where(testable, _fisher(tallies, weights), np.nan)
    order = np.argsort(chances, kind="stable")
    corrected = np.maximum.accumulate(chances[order] * (testable.sum() - np.arange(len(order))))
    # A true condition can carry an idle one through the test, so each must earn its place again.
    productive, checked = _productive(rules, counter, weights), []
    for index, p_value in zip(order.tolist(), np.minimum(corrected, 1).tolist(), strict=True):
        verdict = UNCONFIRMED if testable[index] else TOO_FEW
        if p_value <= ALPHA:
            verdict = CONFIRMED if productive[index] else SIMPLER
        checked.append(
            replace(rules[index], later=tallies[index], p_value=p_value, verdict=verdict)
        )
    return sorted(checked, key=lambda rule: rule.verdict != CONFIRMED)
