"""The Python API of a series."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

import pandas as pd

from tremorlens.workflows.api.models import OwnModels
from tremorlens.workflows.series.dataset import SeriesDataset

if TYPE_CHECKING:
    from tremorlens.workflows.classifiers.series_study import SeriesStudy
    from tremorlens.workflows.patterns import Patterns
    from tremorlens.workflows.patterns.options import Thresholds


class StudyOptions(TypedDict, total=False):
    """The keywords that set the classifiers up. docs/tremor.md gives their defaults and limits."""

    stations: Sequence[str]
    """The two stations of the feature set ``pair``."""
    mappings: Mapping[str, Sequence[str]]
    """For a clustering, the class of each of its clusters, from quiet to loud."""
    protocol: Literal["blocks", "shuffled"]
    folds: int
    training: Literal["full", "subset"]
    subset_hours: float
    amplitudes: Literal["auto", "log", "linear"]
    shrinkage: float
    cost: float
    rounds: int
    learning_rate: float
    splits: int
    neighbours: int
    bandwidth: float
    clusters: int | None
    distance: Literal["euclidean", "cityblock", "cosine", "correlation"]
    fuzziness: float
    covariance: Literal["shared-diagonal", "shared-full", "separate-diagonal", "separate-full"]


class PatternKeywords(TypedDict, total=False):
    """The keywords of ``Series.patterns``. docs/patterns.md gives their meanings and defaults."""

    window: str | None
    label: str | None
    timezone: str | None
    points: int
    shape: Literal["auto", "raw", "log", "normalised"]
    distance: Literal["dtw", "euclidean", "minkowski"]
    band_hours: float | None
    power: float
    linkage: Literal["complete", "average", "weighted", "single", "ward"]
    clusters: int | None
    statistic: Literal["mean", "max", "min"]
    ozone: str | None
    thresholds: "Thresholds | None"
    towards: Literal["cluster", "level"]
    using: Sequence[str] | None
    bins: Mapping[str, "Thresholds"]
    min_support: float
    min_confidence: float
    conditions: int
    later_share: float
    protocol: Literal["held-out", "paper"]


class Series(SeriesDataset, OwnModels):
    """Channels on a time grid, such as tremor amplitudes, with labels over spans of time.

    Examples
    --------
    >>> series = demo.series("Simulated tremor")
    >>> first = series.episodes("P").iloc[0]
    >>> series.decide(first.start, first.end, "S", reviewer="me")
    >>> bool(series.episodes("P").start[0] > first.start)
    True
    >>> series.undo("me")
    True
    """

    def study(self, **options: Unpack[StudyOptions]) -> "SeriesStudy":
        """Set the classifiers up, without training them yet.

        Parameters
        ----------
        **options
            See ``StudyOptions``.

        Returns
        -------
        Study
            Its ``run(model, features)`` gives one model's held-out scores and classes.
        """
        from tremorlens.workflows.classifiers.series_study import SeriesStudy

        return SeriesStudy.of(self, **options)

    def classify(
        self,
        *,
        models: Sequence[str] | None = None,
        features: Sequence[str] | None = None,
        **options: Unpack[StudyOptions],
    ) -> pd.DataFrame:
        """Score the classifiers on held-out blocks of time.

        Parameters
        ----------
        models
            Which to score; by default the ten built-in ones and all that were added.
        features
            Among ``pair``, ``pca`` and ``average``; by default all.
        **options
            See ``StudyOptions``.

        Returns
        -------
        DataFrame
            One row per model, feature set and class, as ``tremorlens classify`` writes it.

        Examples
        --------
        >>> series = demo.series("Simulated tremor")
        >>> series.classify(models=["tree"], features=["pair"], splits=10)["class"].tolist()
        ['Q', 'S', 'P']
        """
        from tremorlens.workflows.classifiers.scoring import class_scores

        return class_scores(self.study(**options), models, features)

    def suspects(self, count: int | None = None, **options: Unpack[StudyOptions]) -> pd.DataFrame:
        """List the undecided spans on which the models disagree with the labels.

        Parameters
        ----------
        count
            How many to return; by default all.
        **options
            See ``StudyOptions``.

        Returns
        -------
        DataFrame
            ``start``, ``end``, ``label``, ``suggested``, ``score`` and ``reason``, most suspect
            first.
        """
        from tremorlens.workflows.classifiers.suspects import COLUMNS, suspects

        return suspects(self.study(**options))[COLUMNS].iloc[:count]

    def accept_clusters(
        self,
        names: Sequence[str],
        reviewer: str,
        model: str = "fcm",
        features: str = "average",
        **options: Unpack[StudyOptions],
    ) -> None:
        """Label the unlabelled time with a clustering, as one step that one undo takes back.

        Parameters
        ----------
        names
            A class for each cluster, from quiet to loud. A blank leaves its cluster unlabelled.
        reviewer
            Who accepts it.
        model
            ``kmeans``, ``fcm`` or ``gmm``.
        features
            ``pair``, ``pca`` or ``average``.
        **options
            See ``StudyOptions``.
        """
        from tremorlens.workflows.classifiers.unsupervised import accept_clusters

        accept_clusters(self.study(**options), names, reviewer, model, features)

    def patterns(
        self, variable: str | None = None, **options: Unpack[PatternKeywords]
    ) -> "Patterns":
        """Cluster one channel's days or episodes by shape, and explain the clusters by rules.

        Parameters
        ----------
        variable
            The channel's name.
        **options
            See ``PatternKeywords``.

        Returns
        -------
        Patterns
            With ``clusters()``, ``rules()`` and the other tables that ``export`` writes.
        """
        from tremorlens.workflows.patterns import find_patterns

        return find_patterns(self, variable, **options)
