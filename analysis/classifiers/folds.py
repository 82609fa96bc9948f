"""Cross-validation folds: blocks of time, or shuffled samples."""

import numpy as np

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.series import DAY_S, UNLABELLED, Array, samples_in
from tremorlens.analysis.series.episodes import cover, runs, segments

BLOCK_S = 7 * DAY_S
# A short record gets shorter blocks, so that each fold still has several.
BLOCKS_PER_FOLD = 4


def commonest(labels: Array) -> int:
    """The state in which the record spends most time: its background. It may be UNLABELLED."""
    return int(np.bincount(labels - UNLABELLED).argmax()) + UNLABELLED


def episode_length(labels: Array) -> float:
    """The episodes' median length in samples, in the class where that is shortest."""
    first, stop, codes = segments(labels).T
    others = np.setdiff1d(codes, [UNLABELLED, commonest(labels)])
    return float(min((np.median((stop - first)[codes == code]) for code in others), default=1))


def time_blocks(labels: Array, step_s: float, folds: int) -> Array:
    """Number each sample's block: about a week, never cut inside an episode or within a day of one.

    An episode is an unbroken stretch of any classes but the background, so a paroxysm stays with
    its flanks. If episodes leave too few places to cut, the margin is dropped. If there are still
    too few, cuts fall where the class changes.
    """
    length = len(labels)
    size = max(1, min(samples_in(BLOCK_S, step_s), length // (folds * BLOCKS_PER_FOLD)))
    active = (labels != commonest(labels)) & (labels != UNLABELLED)
    episodes, margin = runs(active), size // 7
    for allowed in (
        ~cover(episodes + np.array([1 - margin, margin]), length),
        ~cover(episodes + np.array([1, 0]), length),
        ~active | (np.diff(labels, prepend=labels[0]) != 0),
    ):
        places = np.r_[np.flatnonzero(allowed), length]
        cuts = np.unique(places[np.searchsorted(places, np.arange(size, length, size))])
        block = np.searchsorted(cuts, np.arange(length), side="right")
        if block[-1] + 1 >= 2 * folds:
            break
    return block


def block_folds(labels: Array, recorded: Array, step_s: float, folds: int) -> Array:
    """The folds of a series."""
    return deal_blocks(time_blocks(labels, step_s, folds), labels, recorded, folds)


def deal_blocks(block: Array, labels: Array, recorded: Array, folds: int) -> Array:
    """Assign whole blocks to folds so that each class, the rarest first, is spread evenly."""
    states = labels.max() + 2
    cells = (block * states + labels - UNLABELLED)[recorded]
    counts = np.bincount(cells, minlength=(block.max() + 1) * states).reshape(-1, states)
    if (counts[:, 1:].sum(axis=1) > 0).sum() < 2:
        raise AnalysisError(
            "All the labels lie in one block of time, so none can be held out. "
            "Label a second episode, or choose the paper's shuffled folds."
        )
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    load, fold = np.zeros((folds, states)), np.empty(len(counts), np.int8)
    for chosen in np.argsort(-shares.max(axis=1), kind="stable"):
        fold[chosen] = (load @ shares[chosen]).argmin()
        load[fold[chosen]] += shares[chosen]
    return fold[block]


def shuffled_folds(labels: Array, folds: int) -> Array:
    """The paper's folds: samples assigned at random, class by class."""
    order = np.random.default_rng(0).permutation(len(labels))
    fold = np.empty(len(labels), np.int8)
    fold[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % folds
    return fold


def resampling_units(labels: Array, target: int, step_s: float, folds: int) -> Array:
    """Number the units of a bootstrap: each episode of ``target``, and each other block of time."""
    inside = labels == target
    episode = np.cumsum(np.diff(inside, prepend=False) & inside)
    return np.where(inside, -episode, time_blocks(labels, step_s, folds))
