"""The Python API for comparing one's own models, which events and series share."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from tremorlens.workflows.core.dataset import Dataset

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.estimators import Estimator
    from tremorlens.workflows.classifiers.study import Study


class OwnModels(Dataset):
    """A data set on whose folds any estimator can be tested."""

    study: Callable[..., "Study"]

    def add_model(
        self,
        name: str,
        estimator: "Estimator",
        *,
        features: str | None = None,
        axes: Sequence[tuple[str, str]] = (),
        raw: bool = False,
        **options: str | float | Sequence[str],
    ) -> pd.DataFrame:
        """Test an estimator on the same folds as the built-in models, and show it on the pages.

        The project keeps its held-out scores and decision regions, and never the estimator.

        Parameters
        ----------
        name
            What to call it. It takes the place of an earlier model with this name.
        estimator
            A scikit-learn classifier or pipeline, or any object with ``fit`` and ``predict``. Each
            fold fits a copy, so this one stays as it is.
        features
            The feature set. Default: ``all`` for events, and ``pair`` for a series.
        axes
            Pairs of axes on which to keep its decision regions, besides the usual pair.
            ``study().axis_names()`` lists the axes.
        raw
            Give it a DataFrame of the unscaled columns, with NaN for blanks. By default it gets the
            array that the built-in models get, scaled within each fold.
        **options
            As for ``classify``, such as ``folds`` or ``protocol``.

        Returns
        -------
        DataFrame
            Its rows of the table that ``classify`` returns.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> events = demo.events()
        >>> scores = events.add_model("Logistic", LogisticRegression(), features="spectrum")
        >>> bool(scores.auc.mean() > 0.8)
        True
        >>> events.remove_model("Logistic")
        """
        from tremorlens.workflows.classifiers.added import add_model
        from tremorlens.workflows.classifiers.scoring import class_scores

        name = add_model(self.study(**options), name, estimator, features, axes, raw)
        return class_scores(self.study(**options), [name])

    def remove_model(self, name: str) -> None:
        """Take an added estimator or imported predictions away. ``undo_import`` brings them back.

        Parameters
        ----------
        name
            The name under which the model was added or imported.
        """
        self.remove_predictions(name)
