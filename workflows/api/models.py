"""The Python API for one's own models and for predicting, which events and series share."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.series.dataset import Moment, to_nanoseconds

if TYPE_CHECKING:
    from tremorlens.analysis.classifiers.estimators import Estimator
    from tremorlens.workflows.classifiers.calls import Calls
    from tremorlens.workflows.classifiers.study import Study


class OwnModels(Dataset):
    """A data set on whose folds any estimator can be tested, and whose labels can train one."""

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

    def predict(
        self,
        model: "str | Estimator | None" = None,
        *,
        on: Dataset | None = None,
        after: Moment | None = None,
        features: str | None = None,
        **options: str | float | Sequence[str],
    ) -> "Calls":
        """Train a model on all the labels, and predict what has none. No label changes.

        Parameters
        ----------
        model
            A built-in supervised model, the name of imported predictions, or a scikit-learn
            estimator. Default: ``forest`` for events, and ``history`` for a series.
        on
            Another data set of the same kind, all of which is predicted. Its classes are matched
            by name.
        after
            Train only on what is earlier, and predict everything from this time on, labelled or
            not. A time with no zone is in UTC.
        features
            The feature set. Default: ``all`` for events, and ``pair`` for a series.
        **options
            The model's settings, as for ``classify``.

        Returns
        -------
        Calls
            With ``table()``, ``spans()``, ``summary()``, ``remarks`` and ``accept(reviewer)``.

        Examples
        --------
        >>> events = demo.events()
        >>> middle = events.stored.times[len(events) // 2]
        >>> calls = events.predict("discriminant", after=middle)
        >>> list(calls.table().columns[:4])
        ['event_id', 'label', 'call', 'score']
        >>> bool(calls.summary().auc.mean() > 0.8)
        True
        """
        from tremorlens.workflows.classifiers.predicting import predict

        target: Any = on
        after_ns = None if after is None else to_nanoseconds(after)
        return predict(self.study(**options), model, target, features, after_ns)

    def remove_model(self, name: str) -> None:
        """Take an added estimator or imported predictions away. ``undo_import`` brings them back.

        Parameters
        ----------
        name
            The name under which the model was added or imported.
        """
        self.remove_predictions(name)
