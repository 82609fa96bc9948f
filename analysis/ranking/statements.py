"""One sentence for each kind of evidence, with a number to check where there is one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tremorlens.analysis.ranking.axes import Places
from tremorlens.analysis.ranking.measures import TELLING, ClassRanges, Comparison
from tremorlens.analysis.ranking.scores import Scores
from tremorlens.analysis.ranking.votes import VOTING_NEIGHBOURS
from tremorlens.analysis.ranking.workings import GROUP, MODEL

DECISIONS = "decisions"
# A station that is clearest for a smaller share of a class is not typical of it.
LEAST_AT_STATION = 0.1
OPENINGS = {
    "envelope": "Its envelope is",
    "spectrum": "Its spectrum is",
    "clarity": "Its level above the noise is",
    "station": "Station by station, it is",
    "features": "Its features are",
    "columns": "Its catalogue values are",
    "matrix": "By its dissimilarities, it is",
    "date": "Its date is",
    "hour": "Its hour of day is",
}
CAUSES = {"analyst": "by its analyst", "period": "from its period"}


class Statements:
    """For events that were measured on one channel, and are compared with the same two classes.

    An event is known by its place in ``rows``, and a class by its side: 0 or 1.
    """

    def __init__(
        self,
        scores: Scores,
        ranges: ClassRanges,
        rows: Places,
        classes: tuple[int, int],
        channel: int,
        names: Sequence[str],
        who: str,
    ) -> None:
        self._scores, self._ranges, self._rows, self._classes = scores, ranges, rows, classes
        self._timings = {timing.subject: timing for timing in ranges.timings}
        self._channel, self._all_names, self._who = channel, names, who
        self._names = [names[label] for label in classes]
        self._clauses: dict[tuple[str, int], list[str]] = {}

    def sentence(self, subject: str, event: int, side: int, already_said: str = "") -> str:
        """What the subject says for the class on that side."""
        name, other = self._names[side], self._names[1 - side]
        if subject == GROUP:
            return self._group(event, side)
        if subject == DECISIONS:
            return self._decisions(event, side)
        if subject.startswith(MODEL):
            return self._model(subject.removeprefix(MODEL), event, side)
        if subject in CAUSES:
            how = "less" if self._given[event] == self._classes[side] else "more"
            return (
                f"Labels {CAUSES[subject]} seem {how} often wrong than others, in favour of {name}."
            )
        if (subject, side) not in self._clauses:
            write = self._time_clauses if subject in self._timings else self._measure_clauses
            self._clauses[subject, side] = write(subject, side)
        if (clause := self._clauses[subject, side][event]) not in already_said:
            return f"{OPENINGS[subject]} like {name}: {clause}."
        if subject == "date":
            # The panel's bar counts a longer time, and may favour the other class.
            return f"The events just before and after it are in favour of {name}."
        return f"{OPENINGS[subject]} more like {name} than {other}."

    @cached_property
    def _comparison(self) -> Comparison:
        return self._ranges.compare(self._rows, self._classes, self._channel)

    def _measure_clauses(self, subject: str, side: int) -> list[str]:
        """For each event, the subject's measure that most favours the class, if one does."""
        measures, comparison = self._ranges.measures, self._comparison
        own = np.array([measure.subject == subject for measure in measures.all], bool)
        own = np.flatnonzero(comparison.at_channel if subject == "station" else own)
        clauses = [self._station_clause(side) if subject == "station" else ""] * len(self._rows)
        if not len(own):
            return clauses
        support = comparison.support[:, own] * (-1 if side else 1)
        best = np.where(support.max(axis=1) >= TELLING, own[support.argmax(axis=1)], -1)
        for at in np.unique(best[best >= 0]).tolist():
            measure, events = measures.all[at], np.flatnonzero(best == at)
            first, second = (
                f"{self._names[s]} {measure.range_text(*comparison.quartiles[s, ::2, at])}"
                for s in (side, 1 - side)
            )
            place = f"at {measures.stations[self._channel]}, " if comparison.at_channel[at] else ""
            for event, row in zip(events.tolist(), self._rows[events].tolist(), strict=True):
                phrase = f"{measure.phrase} {measure.text_of(row)}"
                clauses[event] = f"{phrase} ({place}{first}, {second})"
        return clauses

    def _station_clause(self, side: int) -> str:
        """Where the classes are recorded best at different stations, that is the evidence."""
        measures = self._ranges.measures
        if measures.channel is None or self._channel < 0:
            return ""
        ours, theirs = (
            float(
                np.mean(measures.channel[self._ranges.members(self._classes[s])] == self._channel)
            )
            for s in (side, 1 - side)
        )
        if ours < max(np.exp(TELLING) * theirs, LEAST_AT_STATION):
            return ""
        return (
            f"it is clearest at {measures.stations[self._channel]}, as are {ours:.0%} of "
            f"{self._names[side]} and {theirs:.0%} of {self._names[1 - side]}"
        )

    def _time_clauses(self, subject: str, side: int) -> list[str]:
        timing, name, other = self._timings[subject], self._names[side], self._names[1 - side]
        shares, support = self._ranges.compare_times(self._rows, self._classes, timing)
        telling = (-support if side else support) >= TELLING
        return [
            f"{ours:.0%} of {name} and {theirs:.0%} of {other} are within {timing.reach} of it"
            if tells
            else ""
            for ours, theirs, tells in zip(shares[side], shares[1 - side], telling, strict=True)
        ]

    def _model(self, model: str, event: int, side: int) -> str:
        chances = self._scores.labels.predictions[model][self._rows[event]]
        ours, theirs = (
            f"{chance:.0%}" if np.isfinite(chance := chances[self._classes[s]]) else "no value"
            for s in (side, 1 - side)
        )
        name, other = self._names[side], self._names[1 - side]
        return f"The model “{model}” points to {name}: it gives {name} {ours} and {other} {theirs}."

    def _group(self, event: int, side: int) -> str:
        label, name = self._given[event], self._names[side]
        if label < 0 or label == self._classes[side]:
            return f"It lies in a group of look-alikes that together resemble {name}."
        return (
            f"It lies in a group of look-alikes that are labelled {self._all_names[label]} "
            f"but together resemble {name}."
        )

    @cached_property
    def _given(self) -> list[int]:
        labels, rows = self._scores.labels, self._rows
        return np.where(labels.reviewed[rows], labels.original[rows], labels.current[rows]).tolist()

    @cached_property
    def _decided_nearby(self) -> list[tuple[int, Places]]:
        """For the nearest few and then for all neighbours: how many those are, and by side and
        event how many of them had the event's label and were given that side's class.
        """
        labels, nearest = self._scores.labels, self._scores.evidence.neighbours[self._rows]
        alike = labels.reviewed[nearest] & (labels.original[nearest] == np.c_[self._given])
        decided = np.array([alike & (labels.current[nearest] == c) for c in self._classes])
        sizes = min(VOTING_NEIGHBOURS, nearest.shape[1]), nearest.shape[1]
        return [(size, decided[:, :, :size].sum(axis=2)) for size in sizes]

    def _decisions(self, event: int, side: int) -> str:
        """Among its nearest events if some were decided, else among all with its label."""
        label, name, who = self._given[event], self._names[side], self._who
        outcomes = self._scores.outcomes[label]
        nearby = [
            f"{counts[side, event]} of its {size} nearest"
            for size, counts in self._decided_nearby
            if counts[side, event] > max(counts[1 - side, event], 1)
        ]
        if nearby:
            among = nearby[0]
        elif count := outcomes[self._classes[side]]:
            kind = self._all_names[label] if label >= 0 else "unlabelled"
            total = outcomes.sum()
            among = f"{count:,} of {total:,} reviewed {kind} event{'' if total == 1 else 's'}"
        else:
            return f"The decisions on other events favour {name}."
        if label == self._classes[side]:
            return f"{who} kept {among} as {name}."
        if label < 0:
            return f"{who} labelled {among} as {name}."
        source = f" from {self._all_names[label]}" if nearby else ""
        return f"{who} changed {among}{source} to {name}."
