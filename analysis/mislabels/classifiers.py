"""Classifiers that see an event as its dissimilarities to a representation set."""

import numpy as np
from numpy.typing import NDArray

REGULARISATION = 0.01

Points = NDArray[np.floating]
Codes = NDArray[np.integer]


def _regularised(residuals: Points, fallback_variance: float) -> Points:
    """(1 - λ) C + λ (tr C / d) I, which stays invertible with fewer events than dimensions."""
    covariance = residuals.T @ residuals / len(residuals)
    variance = np.trace(covariance) / len(covariance) or fallback_variance or 1.0
    return (1 - REGULARISATION) * covariance + REGULARISATION * variance * np.eye(len(covariance))


def bayes_linear(train: Points, labels: Codes, test: Points) -> Codes:
    """BayesNL: normal densities with one covariance C; argmax of (x - m/2)ᵀ C⁻¹ m + log P."""
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.array([train[labels == label].mean(axis=0) for label in classes])
    weights = np.linalg.solve(_regularised(train - means[codes], float(train.var())), means.T)
    scores = test @ weights - (means.T * weights).sum(axis=0) / 2 + np.log(counts)
    return classes[scores.argmax(axis=1)]


def bayes_quadratic(train: Points, labels: Codes, test: Points) -> Codes:
    """BayesNQ: normal densities with a covariance for each class."""
    classes, scores = np.unique(labels), []
    for label in classes:
        own = train[labels == label]
        mean = own.mean(axis=0)
        root = np.linalg.cholesky(_regularised(own - mean, float(train.var())))
        whitened = (test - mean) @ np.linalg.inv(root).T
        log_volume = np.log(np.diag(root)).sum()
        scores.append(np.log(len(own)) - log_volume - np.einsum("ij,ij->i", whitened, whitened) / 2)
    return classes[np.argmax(scores, axis=0)]


def nearest_neighbour(to_train: Points, labels: Codes) -> Codes:
    """1-NN: the label of the least dissimilar training event."""
    return labels[to_train.argmin(axis=1)]
