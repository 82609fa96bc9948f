"""How far each kind of evidence moved an event's odds in the learning ranking.

The kernel's coordinates are a sum over the views, and each view is 0 for the average event. So the
regression's prediction splits exactly into one term per view. A view's effect is the change in the
event's odds when its term is taken out. Arrays are (classes, events).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tremorlens.analysis.ranking.axes import NEGLIGIBLE, TINY, Floats, Places
from tremorlens.analysis.ranking.imported import ImportedModel
from tremorlens.analysis.ranking.observed import Observed, softmax
from tremorlens.analysis.ranking.regression import Regression
from tremorlens.analysis.ranking.smoother import Smoother

GROUP = "group"
MODEL = "model "  # and then its name
# A remote chance of a group can double tiny odds, but there is then no group to speak of.
LEAST_GROUP_CHANCE = 0.05


@dataclass(frozen=True)
class Question:
    """For each event, the class that a reason argues for and the one that it is set against."""

    favoured: Places
    rival: Places
    doubts_label: NDArray[np.bool_]  # the rival is its label, so the score is what is explained

    def effect(self, whole: Floats, without: Floats) -> Floats:
        """The log odds that some evidence adds, from the probabilities with it and without it.

        It is 0 where the evidence moves the odds only by way of a third class, since a sentence on
        the two classes would then be false.
        """
        overall, between = self._log_odds(whole) - self._log_odds(without)
        return np.where(overall * between > 0, overall, 0)

    def _log_odds(self, chances: Floats) -> Floats:
        events, classes = np.arange(chances.shape[1]), np.arange(len(chances))[:, None]
        chances = np.asarray(chances, float) + TINY
        ours = np.where(self.doubts_label, classes != self.rival, classes == self.favoured)
        overall = (chances * ours).sum(axis=0) / (chances * ~ours).sum(axis=0)
        return np.log([overall, chances[self.favoured, events] / chances[self.rival, events]])


@dataclass(frozen=True)
class Account:
    """What one account of the errors made of the events."""

    posterior: Floats
    without_groups: Floats
    foreseen: Floats  # the chance of each decision in the first round, which has not yet seen it
    sharpness: float  # log odds per unit of the regression
    targets: Floats  # of the regression
    set_aside: Floats  # the log odds of its look-alikes that a group's member is judged without
    correction: Floats  # (leading coordinates, classes): the log odds that reviewed events add
    factors: dict[str, Floats]  # as in ``Confusion``


@dataclass(frozen=True)
class Workings:
    accounts: list[Account]  # with imported models, the second half uses them
    weights: Floats
    regression: Regression
    smoother: Smoother
    observed: Observed
    models: dict[str, ImportedModel]  # the imported ones that count

    @cached_property
    def _slopes(self) -> list[Floats]:
        """For each account, (coordinates, classes): the regression's weights, in log odds."""
        return [a.sharpness * self.smoother.weights(a.targets) for a in self.accounts]

    def effects(self, places: Places, question: Question) -> dict[str, Floats]:
        """By subject, the log odds that it adds for each event's favoured class."""

        def blend(posteriors: list[Floats]) -> Floats:
            return np.tensordot(self.weights, posteriors, 1)

        posteriors = [account.posterior[:, places].astype(float) for account in self.accounts]
        whole = blend(posteriors)
        ungrouped = blend([account.without_groups[:, places] for account in self.accounts])
        moved = abs(whole - ungrouped).max(axis=0)
        found = {GROUP: question.effect(whole, ungrouped) * (moved >= LEAST_GROUP_CHANCE)}
        for subject, terms in chain(self._kernel_terms(places), self._cause_terms(places)):
            pairs = zip(posteriors, terms, strict=True)
            without = [softmax(np.log(posterior) - term) for posterior, term in pairs]
            found[subject] = question.effect(whole, blend(without))
        if self.models:  # they also teach the kernel, so only the accounts without them are free
            added = question.effect(whole, blend(2 * posteriors[: len(posteriors) // 2]))
            for name, model in self.models.items():
                lean = (
                    model.logits[question.favoured, places] - model.logits[question.rival, places]
                )
                found[MODEL + name] = np.where(lean * added > 0, added, 0)
        return found

    def _kernel_terms(self, places: Places) -> Iterator[tuple[str, list[Floats]]]:
        """Each subject's term in each account's log odds, without the event's own label."""
        coordinates, weights = self.regression.coordinates[places], self.observed.weights[places]
        influence = self.smoother.influence(coordinates) * weights[:, None]
        leverage = np.einsum("ij,ij->i", coordinates, influence).clip(TINY, 1 - NEGLIGIBLE)
        doubted, pulls = 1 - self.observed.given[:, places], []
        for account, slopes in zip(self.accounts, self._slopes, strict=True):
            residuals = account.sharpness * account.targets[:, places] - (coordinates @ slopes).T
            whole, ungrouped = (
                (part[:, places] * doubted).sum(axis=0)
                for part in (account.posterior, account.without_groups)
            )
            set_aside = account.set_aside[:, places] * (1 - ungrouped / whole).clip(0)
            pulls.append(residuals / (1 - leverage) + set_aside / leverage)
        for subject, part in self.regression.by_subject(places).items():
            # The event's own pull, and its look-alikes', come through a view as its leverage does.
            share = np.einsum("ij,ij->i", part, influence[:, 1:])
            terms = [
                (part @ slopes[1:] + part[:, : len(a.correction)] @ a.correction).T - share * pull
                for a, slopes, pull in zip(self.accounts, self._slopes, pulls, strict=True)
            ]
            yield subject, terms

    def _cause_terms(self, places: Places) -> Iterator[tuple[str, list[Floats]]]:
        """Those of the label's analyst and period."""
        given = self.observed.given[:, places]
        for cause in self.accounts[0].factors:
            yield cause, [-given * np.log(a.factors[cause][places]) for a in self.accounts]
