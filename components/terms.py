"""The technical terms that pages use, each with its meaning in one or two sentences.

Headings, hints, captions and column headings explain any of these that they contain.
"""

import re
from collections.abc import Mapping
from typing import Any

from dash import html

_PRECISION = "Of the cases that the model put in the class, the share that belong to it."
_RECALL = "Of the cases that belong to the class, the share that the model found."
_SPECIFICITY = "Of the cases outside the class, the share that the model left out."
_AVERAGE_PRECISION = (
    "The mean precision over all thresholds. 1 is perfect, and guessing gives the class's share "
    "of the cases."
)

TERMS = {
    # Scores
    "accuracy": "The share of all cases that the model got right. It hides errors in a rare class.",
    "AUC": "Area under the ROC curve. 1 is perfect, and 0.5 is guessing.",
    "average precision": _AVERAGE_PRECISION,
    "avg precision": _AVERAGE_PRECISION,
    "base rate": "The share of cases that are positive. A guess is right this often.",
    "confusion matrix": "A table that counts the cases for each pair of label and predicted class.",
    "F1": "The harmonic mean of precision and recall. 1 is perfect.",
    "FNR": "False negative rate: the share of the class that the model missed.",
    "FPR": "False positive rate: the share of the other cases that the model put in the class.",
    "kappa": "Cohen's kappa: agreement beyond chance. 1 is full agreement, and 0 is chance.",
    "Krippendorff's alpha": "Agreement among any number of reviewers. 1 is full, and 0 is chance.",
    "macro F1": "The mean F1 of all classes. A rare class counts as much as a common one.",
    "MCC": "Matthews correlation coefficient. 1 is perfect, 0 is guessing, and below 0 is worse.",
    "NPV": "Negative predictive value: of the cases with no alarm, the share that were negative.",
    "PPV": f"Positive predictive value, or precision. {_PRECISION}",
    "precision": _PRECISION,
    "recall": _RECALL,
    "ROC": "Receiver operating characteristic: recall against the false positive rate, as the "
    "threshold changes.",
    "sensitivity": f"Also called recall. {_RECALL}",
    "Sn": f"Sensitivity. {_RECALL}",
    "Sp": f"Specificity. {_SPECIFICITY}",
    "specificity": _SPECIFICITY,
    "TNR": f"True negative rate. {_SPECIFICITY}",
    "TPR": f"True positive rate. {_RECALL}",
    # Models and tests
    "baseline": "A simple rule that a useful model must beat.",
    "BayesNL": "A linear classifier: normal densities with one covariance for all classes.",
    "BayesNQ": "A quadratic classifier: normal densities with a covariance for each class.",
    "1-NN": "A classifier that gives the label of the most similar training event.",
    "blind sample": "Events drawn at random, which you judge without seeing their labels.",
    "boosting": "Small decision trees, each trained to correct the errors of those before it.",
    "covariance": "How the features vary together. It sets the shape of a cluster.",
    "decision region": "The part of the plane in which a model chooses one class.",
    "discriminant": "A model that separates the classes with straight lines.",
    "ensemble": "Several models joined. With AND all must raise an alarm; with OR one is enough.",
    "fold": "One part of the data. A model trains on the other parts and is tested on this one.",
    "horizon": "How far ahead a forecast looks.",
    "resampler": "A method that adds rare cases or removes common ones before training.",
    "seed": "The start of the random numbers. The same seed gives the same result.",
    "shrinkage": "How far the covariance is simplified, from 0 to 1. It helps with few samples.",
    "SVM": "Support vector machine: it separates classes with the widest possible margin.",
    "validation period": "The time between training and test. Models are chosen on it.",
    # Clusters
    "dendrogram": "A tree that joins the most similar items first. Height shows how they differ.",
    "dissimilarity": "How much two events differ. 0 means identical.",
    "DTW": "Dynamic time warping: a distance that stretches time to match two curves.",
    "fuzzy c-means": "Like k-means, but a sample can belong partly to several clusters.",
    "k-means": "A clustering that puts each sample with the nearest of k centres.",
    "linkage": "How the distance between two clusters is taken: from their nearest members "
    "(single), their farthest (complete) or all (average).",
    "medoid": "The member that is most similar to the others in its cluster.",
    "mixture": "A clustering that fits one normal distribution to each cluster.",
    "principal component": "A weighted sum of the variables. The first few hold most of the "
    "variation.",
    "silhouette": "How well clusters are separated. Near 1 they are distinct; near 0 they overlap.",
    "warping path": "Which moment of one curve is matched with which moment of the other.",
    # Seismology
    "b-value": "How quickly the number of earthquakes falls with magnitude. It is usually near 1.",
    "completeness": "The magnitude above which the catalogue has every earthquake.",
    "cutoff": "Earthquakes below this magnitude are left out.",
    "IQR": "Interquartile range: the width of the middle half of the values.",
    "network average": "The mean of all stations, after each is scaled to its usual level.",
    "onset": "The start of an episode or a signal.",
    "RMS": "Root mean square: a measure of average size.",
    "RSAM": "Real-time seismic amplitude measurement: the mean amplitude in a short window.",
    "site effect": "A change in the signal that the ground under a station causes.",
}

# An abbreviation must match exactly. Other terms can start a sentence.
_SPELLINGS = {
    spelling: meaning
    for term, meaning in TERMS.items()
    for spelling in (term, term[0].upper() + term[1:])
}
_TERM = re.compile(
    rf"(?<![\w.])({'|'.join(map(re.escape, sorted(_SPELLINGS, key=len, reverse=True)))})s?(?!\w)"
)


def meaning_in(text: str) -> str | None:
    """The meaning of the first term in a text."""
    found = _TERM.search(text)
    return _SPELLINGS[found[1]] if found else None


def explained(text: Any) -> Any:
    """The text, with the first use of each term marked to show its meaning under the pointer."""
    if not isinstance(text, str):
        return text
    parts: list[Any] = []
    seen, start = set(), 0
    for found in _TERM.finditer(text):
        if (meaning := _SPELLINGS[found[1]]) not in seen:
            seen.add(meaning)
            parts += [text[start : found.start()], html.Abbr(found[0], title=meaning)]
            start = found.end()
    return [*parts, text[start:]] if parts else text


def term_list(title: str, meanings: Mapping[str, str]) -> html.Details:
    """Names that appear only inside a figure or a table, with their meanings, tucked away."""
    lines = "\n".join(f"{name}: {meaning}" for name, meaning in meanings.items())
    return html.Details([html.Summary(title), html.P(lines)], className="settings term-list")
