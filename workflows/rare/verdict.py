"""The result in words, the same on the page and the command line."""

from dataclasses import dataclass
from typing import Literal

from tremorlens.analysis.rare.ensembles import LOWEST_AUC
from tremorlens.analysis.rare.evaluation import Evaluation, Score
from tremorlens.analysis.rare.intervals import FEWEST_BLOCKS, HORIZONS_PER_BLOCK
from tremorlens.data.text import counted

Finding = Literal["optimistic", "undecided", "none", "clustering", "sequences", "skill"]

DISCLAIMER = "A retrospective evaluation. It issues no warnings."
FEWEST_EVENTS = 5
HEADLINES: dict[Finding, str] = {
    "optimistic": "Chosen on the test period, so these figures overstate skill",
    "undecided": "Too little in the test period to judge",
    "none": "No skill found",
    "clustering": "Better than chance, but not shown to beat an alarm after each event",
    "sequences": "Better than both baselines, but only within sequences that had already begun",
    "skill": "Better than both baselines on the test period",
}


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    detail: str

    @property
    def headline(self) -> str:
        return HEADLINES[self.finding]

    def __str__(self) -> str:
        return f"{self.headline}. {self.detail}"


def verdict_of(evaluation: Evaluation, chosen: Score, events: str) -> Verdict:
    """Skill needs a model that passed selection, and on later cases an interval of MCC above 0."""
    count = int(evaluation.test_targets.sum())
    with_case = count - int(evaluation.targets_without_case.sum())
    recent = evaluation.baselines[1]
    finding: Finding
    if not evaluation.periods.honest:
        finding = "optimistic"
        why = "This is the published protocol. The best of many models scores well even on noise."
    elif count < FEWEST_EVENTS:
        finding = "undecided"
        why = f"A verdict needs {FEWEST_EVENTS} target events in the test period."
    elif not evaluation.bootstrap.usable:
        finding = "undecided"
        why = f"Intervals need {FEWEST_BLOCKS} blocks of {HORIZONS_PER_BLOCK} horizons each."
    elif not chosen.beats_chance:
        finding, why = "none", "The interval of its MCC does not lie above 0, which is chance."
        if chosen.values["mcc"] > 0 and (share := evaluation.concentration(chosen)) > 0.5:
            why += f" One short stretch of time holds {share:.0%} of its right alarms."
    elif not len(evaluation.selected):
        finding = "none"
        why = (
            f"Its lead over that rule is {_range(chosen.lead)}. It failed on the validation "
            "period, so its test score does not show skill."
        )
    elif with_case < FEWEST_EVENTS:
        finding = "undecided"
        why = f"To show skill, {FEWEST_EVENTS} target events must have a case before them."
    else:
        finding = "skill" if chosen.after_quiet[0] > 0 else "sequences"
        finding = finding if chosen.beats_recent else "clustering"
        why = (
            f"Its lead over that rule is {_range(chosen.lead)}. Where there had been none for a "
            f"horizon, its MCC is {_range(chosen.after_quiet)}."
        )
    return Verdict(
        finding,
        f"{_choice(evaluation, chosen)} On the test period its MCC is {_mcc(chosen)}, against "
        f"{recent.values['mcc']:.2f} for “{recent.name.lower()}”. "
        f"{why} {_events_caught(evaluation, chosen, events)}",
    )


def _events_caught(evaluation: Evaluation, chosen: Score, events: str) -> str:
    count, without_case = evaluation.test_targets.sum(), evaluation.targets_without_case.sum()
    words = (
        f"The test period holds {count:,} of the {events}. It raised an alarm before "
        f"{chosen.caught.sum():,} and missed {chosen.missed.sum():,}."
    )
    if without_case:
        words += (
            f" No model could warn of {without_case:,}, because the horizon before "
            f"{'it' if without_case == 1 else 'them'} held no case."
        )
    return words


def _choice(evaluation: Evaluation, chosen: Score) -> str:
    period = "validation" if evaluation.periods.honest else "test"
    trained = evaluation.predictions.reasons.count("")
    if not len(evaluation.selected):
        return (
            f"None of {trained} models passed AUC {LOWEST_AUC} on the {period} period, so there "
            f"are no ensembles; the nearest was {chosen.name}."
        )
    what = f"the ensemble of models {chosen.name}" if len(evaluation.chosen) > 1 else chosen.name
    return (
        f"Of {counted(trained, 'model')} and {counted(len(evaluation.ensembles), 'ensemble')}, "
        f"{what} did best on the {period} period."
    )


def _mcc(score: Score) -> str:
    low, high = score.intervals["mcc"]
    interval = f" (95% interval {_range((low, high))})" if low <= high else ""
    return f"{score.values['mcc']:.2f}{interval}"


def _range(interval: tuple[float, float]) -> str:
    # A bound that decides the verdict must not read as zero when it is not.
    return " to ".join(f"{end:.3f}" if 0 < abs(end) < 0.005 else f"{end:.2f}" for end in interval)
