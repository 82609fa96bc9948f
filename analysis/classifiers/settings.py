"""The models, the feature sets, and every choice about them. Most defaults are the paper's."""

from dataclasses import dataclass
from typing import Any

from tremorlens.analysis.errors import AnalysisError

SUPERVISED = ("discriminant", "svm", "boosting", "neighbours", "bayes", "tree")
CLUSTERING = ("kmeans", "fcm", "gmm")
PAPER_MODELS = SUPERVISED + CLUSTERING
MODELS = (*PAPER_MODELS, "history")
FEATURE_SETS = ("pair", "pca", "average")
EVENT_MODELS = (*SUPERVISED, "forest")

# Each distance of k-means, and the fewest features with which it can tell samples apart.
DISTANCES = {"euclidean": 1, "cityblock": 1, "cosine": 2, "correlation": 3}
CHOICES = {
    "protocol": ("blocks", "shuffled"),
    "training": ("full", "subset", "before-review"),
    "amplitudes": ("auto", "log", "linear"),
    "distance": tuple(DISTANCES),
    "covariance": ("shared-diagonal", "shared-full", "separate-diagonal", "separate-full"),
}
LIMITS: dict[str, tuple[float, float]] = {
    "folds": (2, 20),
    "subset_hours": (0.1, 10_000.0),
    "shrinkage": (0.0, 1.0),
    "cost": (0.0001, 10_000.0),
    "rounds": (1, 500),
    "learning_rate": (0.001, 2.0),
    "splits": (1, 1000),
    "neighbours": (1, 200),
    "bandwidth": (0.1, 20.0),
    "clusters": (2, 12),
    "fuzziness": (1.1, 5.0),
}
_USED_BY = {
    "discriminant": ("shrinkage",),
    "svm": ("cost",),
    "boosting": ("rounds", "learning_rate", "splits"),
    "neighbours": ("neighbours",),
    "bayes": ("bandwidth",),
    "tree": ("splits",),
    "kmeans": ("clusters", "distance"),
    "fcm": ("clusters", "fuzziness"),
    "gmm": ("clusters", "covariance"),
    "history": (),
    "forest": (),
}


@dataclass(frozen=True)
class ClassifierSettings:
    """``protocol="shuffled"`` is the paper's cross-validation, which leaks between neighbours.

    ``training="subset"`` trains the paper's six on ``subset_hours`` either side of each onset of
    a rare class. ``training="before-review"`` trains on the labels that events had before review.
    ``amplitudes="linear"`` is the paper's scale; ``"auto"`` takes logs of heavy-tailed ones.
    ``clusters=None`` means one cluster per class.
    """

    protocol: str = "blocks"
    folds: int = 5
    training: str = "full"
    subset_hours: float = 18.0
    amplitudes: str = "auto"
    shrinkage: float = 0.0
    cost: float = 1.0
    rounds: int = 30
    learning_rate: float = 0.1
    splits: int = 20
    neighbours: int = 10
    bandwidth: float = 1.0
    clusters: int | None = None
    distance: str = "euclidean"
    fuzziness: float = 2.0
    covariance: str = "shared-diagonal"

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise AnalysisError(f"The setting {name} is one of: {', '.join(choices)}.")
        for name, (low, high) in LIMITS.items():
            value, kind = getattr(self, name), type(low)
            if value is None and name == "clusters":
                continue
            if (
                not (isinstance(value, int | float) and low <= value <= high)
                or kind(value) != value
            ):
                number = "a whole number" if kind is int else "a number"
                raise AnalysisError(f"The setting {name} is {number} from {low:g} to {high:g}.")
            object.__setattr__(self, name, kind(value))

    def affecting(self, model: str) -> dict[str, Any]:
        """The settings on which one model's held-out scores depend."""
        names = ["protocol", "folds", *_USED_BY[model]]
        if model in EVENT_MODELS and self.training != "full":
            names += ["training", "subset_hours"]
        if model in PAPER_MODELS:
            names.append("amplitudes")
        return {name: getattr(self, name) for name in names}


def settings_of(models: tuple[str, ...]) -> list[str]:
    """The names of the settings that belong to these models."""
    return list(dict.fromkeys(name for model in models for name in _USED_BY[model]))
