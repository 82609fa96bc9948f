"""Predictions that were made elsewhere, as evidence: which of them count, and for how much."""

from dataclasses import dataclass, replace

import numpy as np

from tremorlens.analysis.ranking.axes import Floats
from tremorlens.analysis.ranking.columns import COPY_AGREEMENT
from tremorlens.analysis.ranking.confusion import Confusion, error_table, usual_errors
from tremorlens.analysis.ranking.observed import SLIP_RATE, Observed, normalised, softmax
from tremorlens.analysis.ranking.stacking import Stack

# Rounds between a model's weight and the table of errors. The fit is settled by then.
ROUNDS = 6


@dataclass(frozen=True)
class ImportedModel:
    logits: Floats  # (classes, events); 0 where it has nothing to say
    weight: float
    gain: float  # in the labels' log likelihood, over the classes' shares alone
    beliefs: Floats  # from this model and the labels alone


def weigh_model(probabilities: Floats, observed: Observed) -> ImportedModel | None:
    """None if the (events, classes) ``probabilities`` say no more of the labels than chance would.

    The model is tested alone. Beside the kernel it would lose wherever the labels follow a habit,
    since the kernel learns the habit and a good model does not.
    """
    logits, covered = _logits(probabilities.T, observed), ~np.isnan(probabilities).all(axis=1)
    stack, confusion = Stack.of([1], len(logits)), usual_errors(observed.current, observed)
    for _ in range(ROUNDS):
        joint = softmax(stack.logits(logits[None])) * confusion.likelihood(observed)
        beliefs = np.where(covered, observed.with_decisions(normalised(joint)), observed.current)
        confusion = Confusion(error_table(beliefs, observed), {})
        stack = stack.improved(logits[None], confusion.likelihood(observed), observed)
        # An offset would explain a habit away, by overruling the model for a whole class.
        stack = replace(stack, offsets=np.zeros_like(stack.offsets))
    tested = covered & (observed.codes >= 0) & (observed.weights == 1)
    given, count = observed.given[:, tested], np.count_nonzero(tested)
    by_chance = normalised(given.sum(axis=1)) @ given
    gain = float(np.log(joint[:, tested].sum(axis=0) / by_chance).sum())
    # One that overrules most labels has other classes under the same names.
    agrees = (beliefs[:, tested] * given).sum() > count / 2
    if not (agrees and gain > np.log(count) and stack.weights[0] > 0):
        return None
    # One that repeats the labels may have been trained on them, so only its objections count.
    repeats = logits.argmax(axis=0) == observed.codes
    if repeats[tested].mean() >= COPY_AGREEMENT:
        logits[:, repeats] = 0
    return ImportedModel(logits, float(stack.weights[0]), gain, beliefs)


def _logits(probabilities: Floats, observed: Observed) -> Floats:
    """Against the likeliest class. A class that the model lacks is not argued against."""
    logs = np.log(probabilities + SLIP_RATE / len(observed.sizes), dtype=np.float32)
    return np.nan_to_num(logs - np.fmax.reduce(logs, axis=0))
