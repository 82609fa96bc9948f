"""The default detector, which learns from each decision.

    P(class | signals, label) ∝ P(class | signals) × P(label | class, surroundings)

The first factor comes from the other events, by kernel regression and the clusterings' votes. The
second covers scattered slips, class-to-class habits and groups of look-alikes. Each is estimated
from the other in turn, under two accounts of the catalogue, and the decisions weigh the accounts.
Arrays are (classes, events).
"""

from dataclasses import dataclass

import numpy as np

from .contract import Labels
from .evidence import Evidence
from .fitting import change_factors, error_table, fit_coefficients, normalised, slip_shares, softmax
from .groups import GroupScan
from .smoother import Smoother, blend_views
from .views import Floats, Places
from .votes import ClusterVotes


@dataclass(frozen=True)
class Account:
    # Where a class is found mostly among another's events, are its few labels there slips, or is it
    # usually called by the other's name? The labels alone cannot say.
    trusts_minority: bool
    # Log odds per unit of: the regression, its correction by reviewed events, and the votes.
    coefficients: tuple[float, float, float]


ACCOUNTS = (Account(False, (5, 0, 0.2)), Account(True, (5, 2, 0.2)))
COEFFICIENT_SPREADS = (1.5, 1.0, 0.3)
ROUNDS = 2
# Decisions on like events are not independent, so each counts for this much between accounts.
DECISION_WEIGHT = 0.5
LEAST_ACCOUNT_WEIGHT = 0.03
SMALLEST_MINORITY = 15
LARGEST_BOOST = 4.0
EXPECTED_GROUPS = 2.0
# A group's members are judged with this much of their look-alikes' influence removed.
APART = 0.5
# The scan covers the most confused pairs of classes: as many as fit this many events × pairs.
PAIR_BUDGET, FEWEST_PAIRS, MOST_PAIRS = 20_000, 4, 20


@dataclass(frozen=True)
class _Case:
    """What the accounts share in one re-rank."""

    given: Floats  # the labels as they stood before review; zeros for none
    current: Floats
    reviewed: Places
    shares: Floats  # of each class among the given labels
    votes: Floats
    everyone: Smoother
    reviewed_only: Smoother | None

    def likelihood(self, table: Floats) -> Floats:
        """P(label | class); a missing label is equally likely in every class."""
        return table @ self.given + (1 - self.given.sum(axis=0))

    def settled(self, probabilities: Floats) -> Floats:
        result = probabilities.copy()
        result[:, self.reviewed] = self.current[:, self.reviewed]
        return result


class Learner:
    def __init__(self, evidence: Evidence, votes: ClusterVotes) -> None:
        self._evidence, self._votes = evidence, votes
        self._groups = GroupScan(evidence.surroundings, len(evidence.rows))
        self._given: Places | None = None

    def probabilities(self, labels: Labels) -> Floats:
        case = self._case(labels)
        answers, fits = zip(*(self._infer(case, account) for account in ACCOUNTS), strict=True)
        weights = normalised(softmax(DECISION_WEIGHT * np.array(fits)) + LEAST_ACCOUNT_WEIGHT)
        return np.tensordot(weights, answers, 1).T

    def _case(self, labels: Labels) -> _Case:
        given = np.where(labels.reviewed, labels.original, labels.current)
        if self._given is None or (given != self._given).any():
            self._prepare(given)
        labelled, reviewed = np.flatnonzero(labels.current >= 0), np.flatnonzero(labels.reviewed)
        if not np.array_equal(labelled, self._everyone.fitted):
            self._everyone = Smoother(self._coordinates, labelled)
        classes = np.arange(labels.n_classes)[:, None]
        return _Case(
            given=(given == classes).astype(float),
            current=(labels.current == classes).astype(float),
            reviewed=reviewed,
            shares=normalised((given == classes).sum(axis=1) + 0.5),
            votes=self._votes.probabilities(labels).T,
            everyone=self._everyone,
            reviewed_only=Smoother.quick(self._coordinates, reviewed) if len(reviewed) else None,
        )

    def _prepare(self, given: Places) -> None:
        """The slow part, which no decision changes."""
        evidence, self._given = self._evidence, None
        neighbours = np.searchsorted(evidence.rows, evidence.neighbours[evidence.rows])
        self._coordinates = blend_views(evidence, given)
        self._everyone = Smoother(self._coordinates, np.flatnonzero(given >= 0))
        self._apart = self._everyone.without_look_alikes(neighbours, given)
        self._given = given

    def _infer(self, case: _Case, account: Account) -> tuple[Floats, float]:
        """The classes' probabilities, and the log probability that they gave the decisions."""
        reviewed, beliefs, groups = case.reviewed, case.current, EXPECTED_GROUPS
        decided, given = case.current[:, reviewed], case.given[:, reviewed]
        table = error_table(np.zeros((len(beliefs), len(beliefs))), case.shares)
        likelihood, boost = case.likelihood(table), None
        for _ in range(ROUNDS):
            regression, residuals = case.everyone.predict(beliefs)
            if boost is None:
                boost = _boost(regression, case) if account.trusts_minority else np.ones((1, 1))
            clues = np.stack([regression * boost, np.zeros_like(regression), case.votes])
            coefficients = np.array(account.coefficients, float)
            if case.reviewed_only:
                clues[1] = case.reviewed_only.predict(case.current - regression)[0]
                offsets, spreads = np.log(likelihood[:, reviewed]), np.array(COEFFICIENT_SPREADS)
                coefficients = fit_coefficients(
                    clues[:, :, reviewed], offsets, decided, coefficients, spreads
                )
            logits = np.tensordot(coefficients, clues, 1)
            prior = softmax(logits)
            prior_apart = softmax(logits + coefficients[0] * APART * (self._apart @ residuals.T).T)

            scattered, grouped, found = self._scan(case, table, prior_apart, groups)
            likelihood, groups = scattered + grouped, (EXPECTED_GROUPS + found) / 2
            predicted = normalised(
                normalised(prior * scattered)
                + prior_apart * grouped / (prior_apart * scattered).sum(axis=0)
                + 1e-12
            )
            factors = change_factors(predicted[:, reviewed], given, decided)
            posterior = normalised(predicted * case.likelihood(factors))
            # An unlabelled event has no target in the regression, and no label to count.
            beliefs = case.settled(posterior)
            table = error_table((beliefs * scattered / likelihood) @ case.given.T, case.shares)
        # The small term keeps one baffling decision from ruling an account out.
        return posterior, float(np.log((predicted[:, reviewed] * decided).sum(axis=0) + 0.01).sum())

    def _scan(
        self, case: _Case, table: Floats, prior: Floats, groups: float
    ) -> tuple[Floats, Floats, float]:
        """P(label | class) split into its scattered and grouped parts, and the groups found."""
        classes, likelihood, prior = np.eye(len(table)), case.likelihood(table), case.settled(prior)
        true, label = np.nonzero(1 - classes)
        confusion = (prior**2 @ case.given.T)[true, label]
        most = np.clip(PAIR_BUDGET // prior.shape[1], FEWEST_PAIRS, MOST_PAIRS)
        pairs = np.argsort(-confusion, kind="stable")[:most]
        true, label = true[pairs], label[pairs]
        gain = prior[true] * (case.given[label] - likelihood[true]) * case.given.sum(axis=0)
        expected = groups * case.shares[true] * slip_shares(case.shares)[true, label]
        found = self._groups.scan(gain / (prior * likelihood).sum(axis=0), expected)
        diverted = classes[:, true] @ found.rates * case.given.sum(axis=0)
        grouped = classes[:, true] @ (found.rates * case.given[label]) / np.maximum(diverted, 1)
        return likelihood * (1 - np.minimum(diverted, 1)) + 1e-9, grouped, found.count


def _boost(regression: Floats, case: _Case) -> Floats:
    """Per class, the factor that makes its own events look as typical of it as any class's do."""
    sizes = case.current.sum(axis=1)
    typical = (((regression * case.current).sum(axis=1) + 5) / (sizes + 5)).clip(0.01)
    boost = np.minimum(typical @ case.shares / typical, LARGEST_BOOST)
    return np.where(sizes >= SMALLEST_MINORITY, boost, 1)[:, None]
