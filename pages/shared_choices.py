"""The choices that follow the user from one page to another, through the sidebar."""

from dataclasses import dataclass, fields

from tremorlens.analysis.classifiers.settings import CLUSTERING, ClassifierSettings


@dataclass(frozen=True)
class SharedChoices:
    """``params`` are names in the URL. ``kmeans`` also stands for ``kmeans.1`` and so on."""

    name: str
    pages: tuple[str, ...]
    params: tuple[str, ...]


MODELS = SharedChoices(
    "models",
    ("timeline", "stations", "classifiers", "episodes"),
    (
        *("first", "second", "features", "class", "model", *CLUSTERING),
        *(setting.name for setting in fields(ClassifierSettings)),
    ),
)
RANKING = SharedChoices(
    "ranking", ("review", "groups", "clusters", "quality"), ("method", "threshold")
)


def choices_of(page: str) -> SharedChoices | None:
    return next((shared for shared in (MODELS, RANKING) if page in shared.pages), None)
