"""The built-in classifiers of events."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from tremorlens.workflows.api.models import OwnModels
from tremorlens.workflows.events.dataset import EventsDataset

if TYPE_CHECKING:
    from tremorlens.workflows.classifiers.event_study import EventStudy


class EventClassifying(EventsDataset, OwnModels):
    def study(self, **options: str | float) -> "EventStudy":
        """Set the classifiers up, without training them yet.

        Parameters
        ----------
        **options
            The settings in docs/classifiers.md, such as ``folds=10``.

        Returns
        -------
        EventStudy
            Its ``run(model, features)`` gives one model's held-out scores and classes.
        """
        from tremorlens.workflows.classifiers.event_study import EventStudy  # slow to load

        given: dict[str, Any] = options
        return EventStudy.of(self, **given)

    def classify(
        self,
        *,
        models: Sequence[str] | None = None,
        features: Sequence[str] | None = None,
        **options: str | float,
    ) -> pd.DataFrame:
        """Score the classifiers on held-out blocks of time, with duplicates kept together.

        Parameters
        ----------
        models
            Which to score; by default the seven built-in ones and all that were added.
        features
            Among ``study().feature_sets``; by default all. An added model keeps its own.
        **options
            As for ``study``.

        Returns
        -------
        DataFrame
            One row per model, feature set and class, as ``tremorlens classify`` writes it.

        Examples
        --------
        >>> scores = demo.events().classify(models=["svm"], features=["measurements"])
        >>> list(scores.columns)
        ['model', 'features', 'class', 'precision', 'recall', 'f1', 'auc', 'average_precision']
        """
        from tremorlens.workflows.classifiers.scoring import class_scores

        return class_scores(self.study(**options), models, features)
