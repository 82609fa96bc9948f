"""What there is to learn from labelled samples, and what models answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.series import UNLABELLED, Array

FitProjection = Callable[[Array], Callable[[Array], Array]]
"""Fits a scaling to training samples, and returns the function that applies it to any."""


@dataclass(frozen=True)
class Problem(ABC):
    """What is to be learnt: a label for each sample, which is an event or a moment of a series."""

    labels: Array
    classes: int

    @property
    @abstractmethod
    def recorded(self) -> Array:
        """The samples that have usable data."""

    @abstractmethod
    def folds(self, settings: ClassifierSettings) -> Array:
        """The fold that tests each sample."""

    @abstractmethod
    def taught(self, settings: ClassifierSettings) -> Array:
        """The labels that supervised models learn from; UNLABELLED for samples that they skip."""

    @abstractmethod
    def resampling_units(self, target: int | None, settings: ClassifierSettings) -> Array:
        """Number the groups of samples that a bootstrap for one class, or for all, draws whole."""

    @cached_property
    def truth(self) -> Array:
        """The labels of the samples that can be judged."""
        return np.where(self.recorded, self.labels, UNLABELLED)

    @cached_property
    def occurring(self) -> Array:
        """The classes that have a recorded sample."""
        return np.flatnonzero(np.bincount(self.truth - UNLABELLED)[1:])

    def unlearned(self, settings: ClassifierSettings) -> Array:
        """The samples whose class is absent from the training of the fold that tests them.

        No supervised model can give these samples their label.
        """
        fold, taught = self.folds(settings), self.taught(settings)
        unlearned = np.zeros(len(fold), bool)
        for code in self.occurring:
            own = self.truth == code
            training_folds = np.unique(fold[taught == code])
            if len(training_folds) == 0:
                unlearned |= own
            elif len(training_folds) == 1:
                unlearned |= own & (fold == training_folds[0])
        return unlearned


@dataclass(frozen=True)
class Scores:
    """One row per sample, NaN in gaps, and one column per class.

    For a clustering the columns are its clusters, and ``levels`` their median amplitudes.
    """

    table: Array
    levels: Array | None = None


def calls(table: Array) -> Array:
    """The column that scores highest in each row, and UNLABELLED in gaps."""
    return np.where(np.isnan(table[:, 0]), UNLABELLED, table.argmax(axis=1)).astype(np.int16)


def as_classes(table: Array, mapping: Array, classes: int) -> Array:
    """Scores by class, given the class of each column."""
    return table @ np.eye(classes, dtype=table.dtype)[mapping]


def match_classes(cluster_levels: Array, class_levels: Array) -> Array:
    """The class of each cluster: rank for rank, or by nearest amplitude if their numbers differ."""
    known = np.flatnonzero(np.isfinite(class_levels))
    if len(known) == len(cluster_levels):
        return known[np.argsort(class_levels[known], kind="stable")]
    return known[np.abs(cluster_levels[:, None] - class_levels[known]).argmin(axis=1)]


def sample_by_class(labels: Array, usable: Array, loudness: Array, most: int) -> Array:
    """Up to ``most`` samples of each class to draw: a random part, and the loudest few."""
    random, chosen = np.random.default_rng(0), [np.empty(0, int)]
    for code in range(UNLABELLED, labels.max() + 1):
        own = np.flatnonzero(usable & (labels == code))
        if len(own) > most:
            loudest = own[np.argpartition(-loudness[own], most // 10)[: most // 10]]
            own = np.union1d(random.choice(own, most - most // 10, replace=False), loudest)
        chosen.append(own)
    return np.concatenate(chosen)
