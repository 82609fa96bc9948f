"""The default detector, which learns from each decision.

    P(class | signals, label) ∝ P(class | signals) × P(label | class)

The first factor comes from the other events: a kernel regression on the beliefs about them, the
clusterings' votes and any imported models. The second is ``confusion``. Each is estimated from the
other in turn, under three accounts of the errors: they are scattered; they come in groups; or they
come in groups, and some class usually gets another's name. The labels alone cannot tell these
apart, so the decisions weigh them. Arrays are (classes, events).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tremorlens.analysis.ranking.axes import TINY, Floats
from tremorlens.analysis.ranking.blend import NUMBERS
from tremorlens.analysis.ranking.confusion import FIRMNESS, Circumstances, Confusion, usual_errors
from tremorlens.analysis.ranking.contract import Labels
from tremorlens.analysis.ranking.correction import Correction
from tremorlens.analysis.ranking.evidence import Evidence
from tremorlens.analysis.ranking.groups import GroupScan
from tremorlens.analysis.ranking.imported import ImportedModel, weigh_model
from tremorlens.analysis.ranking.observed import SLIP_RATE, Observed, normalised, softmax
from tremorlens.analysis.ranking.regression import KernelSource, Regression, teaching_sample
from tremorlens.analysis.ranking.smoother import Smoother
from tremorlens.analysis.ranking.stacking import Stack
from tremorlens.analysis.ranking.votes import ClusterVotes
from tremorlens.analysis.ranking.workings import Account, Workings

# Rounds between the two factors. More gain little, and cost time.
ROUNDS = 3
# Log odds per unit of the regression. Under scattered errors the labels refine it. Systematic
# errors would make it look better than it is, so there it is lower and fixed.
SHARPNESS, CAUTIOUS_SHARPNESS = 6.0, 4.5
# Log odds for all of the clusterings' votes. They ignore the labels, but are a coarse guide.
VOTE_WEIGHT = 0.2
# A group's members are judged with this share of their look-alikes' influence taken away.
LOOK_ALIKES_REMOVED = 0.5


@dataclass(frozen=True)
class _Inputs:
    """What the accounts share in one re-rank."""

    observed: Observed
    analysts: NDArray[np.integer] | None
    smoother: Smoother
    votes: Floats
    models: dict[str, ImportedModel]
    first_beliefs: Floats
    first_regression: Floats
    first_confusion: Confusion
    boost: Floats

    @property
    def rounds(self) -> int:
        """One fewer in a large catalogue, where wrong labels mostly cancel in the regression."""
        return ROUNDS - (self.smoother.whitened.size > 2 * NUMBERS)

    def stack(self, sharpness: float) -> Stack:
        weights = [sharpness, VOTE_WEIGHT, *(model.weight for model in self.models.values())]
        return Stack.of(weights, len(self.votes))

    def predictors(self, regression: Floats) -> Floats:
        return np.stack([regression, self.votes, *(m.logits for m in self.models.values())])


class Learner:
    def __init__(self, evidence: Evidence, votes: ClusterVotes, kernel_for: KernelSource) -> None:
        self._evidence, self._votes, self._kernel_for = evidence, votes, kernel_for
        self._groups = GroupScan(evidence.surroundings, len(evidence.rows))
        self._circumstances = Circumstances(evidence.seconds[evidence.rows])
        self._fitted: tuple[NDArray[np.integer], Regression] | None = None

    def probabilities(self, labels: Labels) -> tuple[Floats, Workings]:
        """(events, classes) probabilities, and what it takes to explain them."""
        observed, regression = Observed(labels), self._regression(labels)
        smoother = regression.on(observed.weights)
        look_alikes = regression.look_alikes(self._groups.places, observed.codes)
        correction = Correction(regression.coordinates, observed)
        weighed = {name: weigh_model(table, observed) for name, table in labels.predictions.items()}
        models = {name: model for name, model in weighed.items() if model}
        accounts = []
        # A model may have learned the catalogue's own errors, so each account also runs without.
        for trusted in [{}, models] if models else [{}]:
            inputs = self._inputs(labels, observed, smoother, trusted)
            accounts.append(self._scattered(inputs))
            for boost in (1, inputs.boost):
                accounts.append(self._systematic(inputs, look_alikes, correction, boost))
        fits = [np.log(account.foreseen + SLIP_RATE).sum() for account in accounts]
        weights = softmax(np.array(fits))
        workings = Workings(accounts, weights, regression, smoother, observed, models)
        blend = np.tensordot(weights, [account.posterior for account in accounts], 1)
        # Caution understates the errors between distinct classes. One factor on the odds of every
        # wrong label makes up for that, and keeps the order.
        doubt = max(accounts[0].sharpness / CAUTIOUS_SHARPNESS, 1) ** 2
        return normalised(blend * np.where(observed.given > 0, 1, doubt)).T, workings

    def _regression(self, labels: Labels) -> Regression:
        assert labels.at_fit is not None
        if self._fitted is None or not np.array_equal(labels.at_fit, self._fitted[0]):
            sample, earlier = teaching_sample(labels.at_fit), self._fitted and self._fitted[1]
            if not (earlier and np.array_equal(sample, earlier.labels)):
                earlier = Regression(self._evidence, sample, self._kernel_for(sample))
            self._fitted = labels.at_fit, earlier
        return self._fitted[1]

    def _inputs(
        self,
        labels: Labels,
        observed: Observed,
        smoother: Smoother,
        models: dict[str, ImportedModel],
    ) -> _Inputs:
        best = max(models.values(), key=lambda model: model.gain, default=None)
        beliefs = best.beliefs if best else observed.first_beliefs()
        regression = smoother.predict(beliefs)[0]
        return _Inputs(
            observed=observed,
            analysts=labels.analysts,
            smoother=smoother,
            votes=self._votes.probabilities(labels).T.astype(np.float32),
            models=models,
            first_beliefs=beliefs,
            first_regression=regression,
            first_confusion=usual_errors(beliefs, observed),
            boost=_boost(regression, best.beliefs if best else observed.current),
        )

    def _scattered(self, inputs: _Inputs) -> Account:
        """Errors are independent of the signals, so the labels can test the predictors."""
        observed, stack = inputs.observed, inputs.stack(SHARPNESS)
        beliefs, regression = inputs.first_beliefs, inputs.first_regression
        confusion = inputs.first_confusion
        foreseen = []
        for rounds_left in reversed(range(inputs.rounds)):
            predictors, likelihood = inputs.predictors(regression), confusion.likelihood(observed)
            stack = stack.improved(predictors, likelihood, observed)
            posterior = normalised(softmax(stack.logits(predictors)) * likelihood)
            foreseen.append(_chance_of_decisions(posterior, observed))
            if rounds_left:
                beliefs = observed.with_decisions(posterior)
                confusion = self._circumstances.confusion(beliefs, observed, inputs.analysts)
                regression = inputs.smoother.predict(beliefs)[0]
        return Account(
            posterior=posterior,
            without_groups=posterior,
            foreseen=foreseen[0],
            sharpness=float(stack.weights[0]),
            targets=beliefs,
            set_aside=np.zeros_like(beliefs),
            correction=np.zeros((0, len(beliefs)), np.float32),
            factors=confusion.factors,
        )

    def _systematic(
        self,
        inputs: _Inputs,
        look_alikes: sparse.csr_array,
        correction: Correction,
        boost: Floats | int,
    ) -> Account:
        """Errors come in groups, which the regression has learned along with the classes."""
        observed, stack = inputs.observed, inputs.stack(CAUTIOUS_SHARPNESS)
        beliefs, regression = inputs.first_beliefs, inputs.first_regression
        confusion, places = inputs.first_confusion, self._groups.places
        removed = CAUTIOUS_SHARPNESS * LOOK_ALIKES_REMOVED
        foreseen = []
        for rounds_left in reversed(range(inputs.rounds)):
            logits = stack.logits(inputs.predictors(regression * boost))
            likelihood = confusion.likelihood(observed)
            ungrouped = normalised(softmax(logits) * likelihood)

            set_aside = np.zeros_like(logits)
            set_aside[:, places] = removed * (look_alikes @ (beliefs - regression).T).T
            alone = logits - set_aside
            predicted, by_group = self._groups.applied(ungrouped, alone, likelihood, observed)
            foreseen.append(_chance_of_decisions(predicted, observed))
            posterior, added = correction.applied(predicted)
            if rounds_left:
                beliefs = observed.with_decisions(posterior)
                # An error that a group explains says nothing about the rate elsewhere.
                outside = beliefs.copy()
                outside[:, places] *= 1 - by_group
                confusion = self._circumstances.confusion(outside, observed, inputs.analysts)
                regression = inputs.smoother.predict(beliefs)[0]
        return Account(
            posterior=posterior,
            without_groups=normalised(ungrouped * (posterior / predicted)),
            foreseen=foreseen[0],
            sharpness=CAUTIOUS_SHARPNESS,
            targets=beliefs * boost,
            set_aside=set_aside,
            correction=added,
            factors=confusion.factors,
        )


def _chance_of_decisions(chances: Floats, observed: Observed) -> Floats:
    return (chances[:, observed.reviewed] * observed.decided).sum(axis=0)


def _boost(regression: Floats, members: Floats) -> Floats:
    """Per class, the factor that makes its own events look as typical of it as any class's do.

    A class that lies among another's events may usually be called by the other's name.
    """
    own, sizes = (regression * members).sum(axis=1).clip(0), members.sum(axis=1)
    usual = own.sum() / sizes.sum() + TINY
    return (usual * (sizes + FIRMNESS) / (own + usual * FIRMNESS))[:, None]
