"""Why an event stands where it does: the evidence that moved its score, strongest first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.parallel import one_blas_thread
from tremorlens.analysis.ranking.axes import Floats, Places
from tremorlens.analysis.ranking.measures import EVERYWHERE, ClassRanges
from tremorlens.analysis.ranking.scores import Scores
from tremorlens.analysis.ranking.statements import DECISIONS, Statements
from tremorlens.analysis.ranking.votes import VOTING_NEIGHBOURS
from tremorlens.analysis.ranking.workings import Question

# The log odds that evidence needs in order to be named. Half will do for the strongest; less than
# that is within the error of its estimate.
NOTABLE = 0.3
SIGNAL_SUBJECTS = ("envelope", "spectrum", "clarity", "station", "features", "matrix")
ROWS_PER_BATCH = 8192

Tallies = list[tuple[int, str]]
"""For each event: the commonest class, and a sentence on the count."""


@dataclass(frozen=True, slots=True)
class Reason:
    """Sentences for the suggested class, on the signal's limits, and against the suggestion.

    ``subject`` is the kind of evidence that the first sentence names, or "" if it names none.
    ``vote`` repeats the sentence on the clusterings.
    """

    support: Sequence[str]
    caveats: Sequence[str] = ()
    against: Sequence[str] = ()
    subject: str = ""
    vote: str = ""

    def __str__(self) -> str:
        against = ["Against:", *self.against] if self.against else []
        return " ".join([*self.support, *self.caveats, *against])


class Explainer:
    """The reasons for one ranking."""

    def __init__(self, scores: Scores, ranges: ClassRanges) -> None:
        self._scores, self.ranges = scores, ranges

    def rivals(self, rows: Places, suggested: Places) -> Places:
        """The class that each suggestion is set against: the label, or else the next likeliest."""
        scores = self._scores
        chances = np.c_[np.zeros(len(rows)), np.nan_to_num(scores.predicted[rows])]
        chances[np.arange(len(rows)), suggested + 1] = 0
        labels = scores.labels
        given = np.where(labels.reviewed[rows], labels.original[rows], labels.current[rows])
        is_rival = chances[np.arange(len(rows)), given + 1] > 0
        return np.where(is_rival, given, chances.argmax(axis=1) - 1)

    def reasons(
        self, rows: Places, suggested: Places, names: Sequence[str], who: str = "You"
    ) -> Iterator[Reason]:
        """``who`` has made the decisions so far."""
        for start in range(0, len(rows), ROWS_PER_BATCH):
            part = slice(start, start + ROWS_PER_BATCH)
            yield from self._batch(rows[part], suggested[part], names, who)

    def _batch(
        self, rows: Places, suggested: Places, names: Sequence[str], who: str
    ) -> list[Reason]:
        scores, channel = self._scores, self.ranges.measures.channel
        rivals = self.rivals(rows, suggested)
        judged = np.r_[scores.used_classes, False][suggested] & (rivals >= 0)
        judged &= ~np.isin(scores.labels.current[rows], scores.unjudged_classes)
        found = {
            at: Reason([self._why_unjudged(rows[at], names)])
            for at in np.flatnonzero(~judged).tolist()
        }
        if len(chosen := np.flatnonzero(judged)):
            rows, suggested, rivals = rows[chosen], suggested[chosen], rivals[chosen]
            effects = self.effects(rows, suggested, rivals)
            nearest, votes = _nearest(scores, rows, names), _votes(scores, rows, names)
            channels = np.full(len(rows), EVERYWHERE) if channel is None else channel[rows]
            kinds, kind = np.unique(np.c_[suggested, rivals, channels], axis=0, return_inverse=True)
            for number, (first, second, place) in enumerate(kinds.tolist()):
                alike = np.flatnonzero(kind.ravel() == number)
                classes = first, second
                statements = Statements(
                    scores, self.ranges, rows[alike], classes, place, names, who
                )
                columns = [effect[alike].tolist() for effect in effects.values()]
                for event, at in enumerate(alike.tolist()):
                    own = {s: column[event] for s, column in zip(effects, columns, strict=True)}
                    tallies = [nearest[at], votes[at]]
                    found[chosen[at]] = self._reason(
                        rows[at], first, own, statements, event, tallies, names
                    )
        return [found[at] for at in range(len(found))]

    def effects(self, rows: Places, favoured: Places, rivals: Places) -> dict[str, Floats]:
        """By subject, the log odds that it adds for each event's ``favoured`` class."""
        scores = self._scores
        if scores.workings is None:
            return {}
        used, labels = scores.used_classes, scores.labels
        code = np.cumsum(used) - 1
        question = Question(code[favoured], code[rivals], rivals == labels.current[rows])
        with one_blas_thread():
            found = scores.workings.effects(scores.places[rows], question)
        if len(scores.reviewed_rows):
            now, before = scores.predicted[rows], scores.before_review()[rows]
            effect = question.effect(now[:, used].T, before[:, used].T)
            found[DECISIONS] = np.where(labels.reviewed[rows], 0, effect)
        return found

    def _reason(
        self,
        row: int,
        suggested: int,
        effects: dict[str, float],
        statements: Statements,
        event: int,
        tallies: Tallies,
        names: Sequence[str],
    ) -> Reason:
        vote = tallies[-1][1]
        subjects = sorted(effects, key=effects.__getitem__, reverse=True)
        needed = zip(subjects, (NOTABLE / 2, NOTABLE), strict=False)
        named = [subject for subject, least in needed if effects[subject] >= least]
        support: list[str] = []
        for subject in named:
            support.append(statements.sentence(subject, event, 0, already_said="".join(support)))
        against = [
            statements.sentence(s, event, 1) for s in subjects[-1:] if effects[s] <= -NOTABLE
        ]
        if not effects:  # the paper's ranking is the clusterings' vote
            tallies = tallies[::-1]
        if not support and (effects or all(winner != suggested for winner, _ in tallies)):
            support.append(self._without_evidence(row, suggested, names))
        caveats = self._caveats(row, effects)
        for winner, sentence in tallies:
            if winner < 0:
                caveats.append(sentence)
            else:
                (support if winner == suggested else against).append(sentence)
        return Reason(support, caveats, against, named[0] if named else "", vote)

    def _caveats(self, row: int, effects: dict[str, float]) -> list[str]:
        weak = self.ranges.measures.weak
        if weak is not None and weak[row]:
            return ["Its signal is hardly above the noise, so it says little."]
        if effects and all(abs(effects.get(subject, 0)) < NOTABLE for subject in SIGNAL_SUBJECTS):
            return ["Its signal says little either way."]
        return []

    def _without_evidence(self, row: int, suggested: int, names: Sequence[str]) -> str:
        labels, name = self._scores.labels, names[suggested]
        if labels.reviewed[row]:
            return f"It was reviewed as {name}."
        if labels.current[row] == suggested:
            return f"It stays {name}, because most labels are right."
        other = "other " if labels.current[row] >= 0 else ""
        return f"The likeliest {other}class is {name}, but no evidence points clearly to it."

    def _why_unjudged(self, row: int, names: Sequence[str]) -> str:
        scores, label = self._scores, int(self._scores.labels.current[row])
        if scores.places[row] < 0:
            return "It has no usable data, so it cannot be judged."
        if not scores.used_classes.any():
            return "No event has a label to learn from."
        if label < 0:
            return "Only one class has events to learn from."
        if not scores.has_scores:
            return "There are too few classes or events to judge a label."
        return f"No other usable event is {names[label]}, so this label cannot be judged."


def _commonest(codes: NDArray[np.integer], n_classes: int) -> Iterator[tuple[int, int, int, int]]:
    """For each row of ``codes``: the commonest class and its count, then the runner-up and its."""
    counts = np.array([(codes == code).sum(axis=1) for code in range(n_classes)]).T
    events = np.arange(len(codes))
    # In a tie the class that appears first leads, so the order of the classes changes no reason.
    appears = np.zeros((len(codes), n_classes + 1), int)
    for place in reversed(range(codes.shape[1])):
        appears[events, codes[:, place]] = place
    first, second = np.lexsort((appears[:, :-1], -counts), axis=1)[:, :2].T
    columns = first, counts[events, first], second, counts[events, second]
    return zip(*(column.tolist() for column in columns), strict=True)


def _nearest(scores: Scores, rows: Places, names: Sequence[str]) -> Tallies:
    nearest = scores.evidence.neighbours[rows, :VOTING_NEIGHBOURS]
    total = nearest.shape[1]

    def tally(code: int, count: int, other: int, others: int) -> tuple[int, str]:
        if not count:
            return -1, "None of its nearest events has a label."
        if total == 1:
            return code, f"Its nearest event is {names[code]}."
        if count == total:
            return code, f"Its {total} nearest are all {names[code]}."
        sentence = f"{count} of its {total} nearest {'is' if count == 1 else 'are'} {names[code]}"
        sentence += f", and {others} {names[other]}." if others else "."
        return code if count > others else -1, sentence

    labels = scores.labels
    return [tally(*found) for found in _commonest(labels.current[nearest], labels.n_classes)]


def _votes(scores: Scores, rows: Places, names: Sequence[str]) -> Tallies:
    total = len(scores.votes)

    def tally(code: int, count: int, other: int, others: int) -> tuple[int, str]:
        if not count:
            return -1, "No clustering separates the classes."
        if total == 1:
            return code, f"The one usable clustering puts it with {names[code]}."
        sentence = f"{count} of {total} clusterings put{'s' if count == 1 else ''} it with "
        sentence += f"{names[code]}, {others} with {names[other]}." if others else f"{names[code]}."
        return code if count > others else -1, sentence

    votes = np.array([vote[rows] for vote in scores.votes.values()], int).reshape(total, len(rows))
    return [tally(*found) for found in _commonest(votes.T, scores.labels.n_classes)]
