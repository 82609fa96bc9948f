"""Rules that lead from the other variables to a cluster or a level, put into words."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from tremorlens.analysis.patterns.levels import Levels, parse_levels, thirds
from tremorlens.analysis.patterns.rules import CONFIRMED, Mined, Rule, combinations_of, holds, mine
from tremorlens.analysis.patterns.windows import summarise
from tremorlens.analysis.series import Array
from tremorlens.data.errors import InputError
from tremorlens.data.text import counted
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.results import result
from tremorlens.workflows.patterns.cutting import VERSION, CutSeries
from tremorlens.workflows.patterns.options import PatternOptions
from tremorlens.workflows.series.dataset import SeriesDataset

QUICK_COMBINATIONS = 60_000
NO_VARIABLES = "Rules need another variable that changes, such as gas or weather."
COLUMNS = [
    "rule",
    "antecedent",
    "consequent",
    "support",
    "count",
    "cases",
    "confidence",
    "lift",
    "later_count",
    "later_cases",
    "later_confidence",
    "later_lift",
    "p_value",
    "verdict",
]


class ClusteredWindows(Protocol):
    """What the rules need of ``Patterns``."""

    dataset: SeriesDataset
    options: PatternOptions
    column: int
    variable: str
    unit: str
    categories: Levels | None
    cutting: CutSeries
    count: int
    members: Array

    @property
    def levels(self) -> Array: ...

    @property
    def names(self) -> list[str]: ...


@dataclass(frozen=True)
class Variable:
    name: str
    unit: str
    scale: Levels

    def at(self, level: int) -> str:
        return f"{self.name} is {self.scale.names[level]} ({self.scale.range_of(level, self.unit)})"


@dataclass(frozen=True)
class Explanation:
    """The first ``earlier`` windows were mined. ``levels`` is window × variable."""

    variables: list[Variable]
    levels: Array
    outcomes: Array
    consequents: list[str]
    earlier: int
    mined: Mined
    summary: str

    def antecedent(self, rule: Rule) -> str:
        *others, last = (self.variables[variable].at(level) for variable, level in rule.conditions)
        return f"{', '.join(others)} and {last}" if others else last

    def sentence(self, rule: Rule) -> str:
        return f"When {self.antecedent(rule)}, {self.consequents[rule.outcome]}."

    def cases(self, row: int) -> tuple[Array, Array]:
        """For the rule in a row of ``table``: the windows that meet it, and its exceptions."""
        rule = self.mined.rules[row]
        met = holds(self.levels, rule.conditions)
        return met, met & (self.outcomes != rule.outcome)

    def table(self) -> pd.DataFrame:
        rows = [
            (
                self.sentence(rule),
                self.antecedent(rule),
                self.consequents[rule.outcome],
                mined.hits / self.earlier,
                mined.hits,
                mined.cases,
                mined.confidence,
                mined.lift,
                later.hits,
                later.cases,
                later.confidence,
                later.lift,
                rule.p_value,
                rule.verdict,
            )
            for rule in self.mined.rules
            for mined, later in [(rule.mined, rule.later)]
        ]
        return pd.DataFrame(rows, columns=COLUMNS)


def earlier_count(patterns: ClusteredWindows) -> int:
    total, options = len(patterns.members), patterns.options
    return (
        total if options.protocol == "paper" else max(round(total * (1 - options.later_share)), 1)
    )


@result(version=VERSION)
def _window_levels(dataset: SeriesDataset, cutting: CutSeries, statistic: str) -> Array:
    spans = cutting.windows.spans
    return np.column_stack([summarise(values, spans, statistic) for values in dataset.values.T])


def _summaries(patterns: ClusteredWindows) -> Array:
    """Each window's level of each channel, as window × channel."""
    return _window_levels(patterns.dataset, patterns.cutting, patterns.options.statistic)


Limits = tuple[int, float, float, int]
"""The windows to mine, the least support and confidence, and the most conditions."""


def _is_slow(_: SeriesDataset, levels: Array, outcomes: Array, limits: Limits) -> bool:
    return combinations_of(levels, limits[-1]) > QUICK_COMBINATIONS


@result(version=VERSION, slow=_is_slow)
def _rules(dataset: SeriesDataset, levels: Array, outcomes: Array, limits: Limits) -> Mined:
    report_progress("Mining rules")
    return mine(levels, outcomes, *limits)


def usual_scales(patterns: ClusteredWindows) -> dict[int, Levels]:
    """The thirds of each other channel, from the earlier period alone."""
    earlier = _summaries(patterns)[: earlier_count(patterns)]
    return {i: thirds(values) for i, values in enumerate(earlier.T) if i != patterns.column}


def explain(patterns: ClusteredWindows) -> Explanation:
    dataset, options, earlier = patterns.dataset, patterns.options, earlier_count(patterns)
    scales = usual_scales(patterns)
    for name, thresholds in options.bins.items():
        if (column := dataset.channel(name)) == patterns.column:
            raise InputError(
                f"{name} is the variable being clustered: give it thresholds, not bins."
            )
        scales[column] = parse_levels(thresholds, name, dataset.values[:, column])
    chosen = scales if options.using is None else {dataset.channel(name) for name in options.using}
    columns = [column for column, scale in scales.items() if column in chosen and scale.edges]
    variables = [Variable(dataset.channels[i], dataset.units[i], scales[i]) for i in columns]
    summaries = _summaries(patterns)
    levels = np.array([scales[i].of(summaries[:, i]) for i in columns], int)
    levels = levels.reshape(len(columns), len(summaries)).T

    if options.towards == "cluster":
        outcomes = patterns.members
        noun = patterns.cutting.noun
        consequents = [f"the {noun} is in cluster {n + 1}" for n in range(patterns.count)]
    else:
        scale = patterns.categories or thirds(patterns.levels[:earlier])
        target = Variable(patterns.variable, patterns.unit, scale)
        outcomes = scale.of(patterns.levels)
        consequents = [target.at(level) for level in range(len(scale.names))]

    limits = (earlier, options.min_support, options.min_confidence, options.conditions)
    mined = _rules(dataset, levels, outcomes, limits)
    summary = _describe_mining(patterns, mined, earlier) if variables else NO_VARIABLES
    return Explanation(variables, levels, outcomes, consequents, earlier, mined, summary)


def _describe_mining(patterns: ClusteredWindows, mined: Mined, earlier: int) -> str:
    """Say which windows the rules come from, and how many rules were confirmed."""
    noun, names, rules = patterns.cutting.noun, patterns.names, mined.rules
    source = f"{counted(earlier, noun)} up to {names[earlier - 1]}"
    if not mined.strong:
        return f"No rule has the support and confidence asked for in the {source}."
    text = (
        f"The {source} gave {counted(mined.strong, 'rule')}. "
        f"Of these, {mined.pruned:,} did no better than a simpler rule and were removed"
    )
    if not rules:
        return f"{text}."
    is_cut_short = mined.strong - mined.pruned > len(rules)
    kept = f"the strongest {len(rules)}" if is_cut_short else f"the other {len(rules)}"
    if earlier == len(names):
        return f"{text}. None of {kept} was checked on other {noun}s, so they may be due to chance."
    confirmed = sum(rule.verdict == CONFIRMED for rule in rules)
    later = counted(len(names) - earlier, f"later {noun}")
    return f"{text}. The {later} confirmed {confirmed or 'none'} of {kept}."
