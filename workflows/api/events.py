"""The Python API of an events data set."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tremorlens.data.events.writers import download_suffix, formats_for
from tremorlens.data.inputs import TableInput
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.data.report import ImportReport
from tremorlens.data.store.marks import joined_marks
from tremorlens.data.store.records import Operation
from tremorlens.data.tables.zones import time_zone
from tremorlens.workflows.api.models import OwnModels
from tremorlens.workflows.core.output import write_output
from tremorlens.workflows.events import references
from tremorlens.workflows.events.activity import count_events, dates_of
from tremorlens.workflows.events.dataset import THRESHOLD, EventsDataset
from tremorlens.workflows.events.exporting import export_events
from tremorlens.workflows.events.opinions import pending_opinions
from tremorlens.workflows.events.periods import Period
from tremorlens.workflows.events.state import CHECK, GROUP

if TYPE_CHECKING:
    from obspy import Stream

    from tremorlens.workflows.classifiers.event_study import EventStudy
    from tremorlens.workflows.events.agreement import Agreement

MEASUREMENTS = "measurements"


class Events(EventsDataset, OwnModels):
    """A catalogue of labelled events, and the decisions made on it.

    Examples
    --------
    >>> events = demo.events()
    >>> suspect = events.queue(1).iloc[0]
    >>> events.decide(suspect.event_id, suspect.suggested, reviewer="me", note="clear onset")
    >>> int(events.outcomes().changed.sum())
    1
    >>> events.undo("me")
    True
    """

    def prepare(self, method: str = "learning") -> None:
        """Measure, compare and rank the events now, if that is not cached. All after it is quick.

        Parameters
        ----------
        method
            As for ``queue``.
        """
        from tremorlens.workflows.events.reasons import measures_of  # slow to load

        super().prepare(method)
        measures_of(self)

    def queue(
        self, count: int | None = None, method: str = "learning", threshold: float = THRESHOLD
    ) -> pd.DataFrame:
        """Rank the undecided events, given every decision so far.

        Parameters
        ----------
        count
            How many events to return; by default all. Data problems are left out.
        method
            ``"learning"``, or ``"paper"`` to rank by the clusterings' votes alone.
        threshold
            From this score up, ``suggested`` is another class than ``label``.

        Returns
        -------
        DataFrame
            ``event_id``, ``label``, ``suggested``, ``score``, ``reason`` and ``confidence``, most
            suspect first. ``score`` is the probability that the label is wrong, and ``confidence``
            the probability that ``suggested`` is right. Events with no label, or with one that
            cannot be judged, come last and have no score.

        Examples
        --------
        >>> queue = demo.events().queue(10)
        >>> len(queue), queue.score.is_monotonic_decreasing
        (10, True)
        """
        from tremorlens.workflows.events.inbox import with_suggestions  # numba is slow to load
        from tremorlens.workflows.events.reasons import reasons  # slow to load

        ranked = self.ranking.current(method, threshold)
        if method == "learning":
            ranked = with_suggestions(self, ranked)
        state, rows = ranked.state, ranked.waiting[:count]
        return pd.DataFrame(
            {
                "event_id": self.stored.ids[rows],
                "label": state.classes.names_at(state.current[rows]),
                "suggested": state.classes.names_at(ranked.suggested[rows]),
                "score": ranked.score[rows],
                "reason": [str(reason) for reason in reasons(self, ranked, rows)],
                "confidence": ranked.confidence[rows],
            }
        )

    def suggestions(self) -> pd.DataFrame:
        """Suggest a class for each event that has no label and no decision. No label changes.

        Returns
        -------
        DataFrame
            ``event_id``, ``suggested`` and ``confidence``, surest first. ``confidence`` is the
            probability that the suggestion is right. Both are blank for an event with no usable
            data, and until two classes have labelled events.

        Examples
        --------
        >>> list(demo.events().suggestions().columns)
        ['event_id', 'suggested', 'confidence']
        """
        from tremorlens.workflows.events.suggestions import suggest  # numba is slow to load

        found = suggest(self)
        order = found.surest_first
        return pd.DataFrame(
            {
                "event_id": self.stored.ids[found.rows[order]],
                "suggested": found.state.classes.names_at(found.suggested[order]),
                "confidence": found.confidence[order],
            }
        )

    def counts(
        self,
        every: str = "1d",
        *,
        timezone: str | None = None,
        first: str | dt.date | None = None,
        last: str | dt.date | None = None,
        as_imported: bool = False,
    ) -> pd.DataFrame:
        """Count the events of each class in each period.

        Parameters
        ----------
        every
            The period: a number and ``h``, ``d``, ``w``, ``mo`` or ``y``. Weeks start on Monday.
        timezone
            Whose days and hours to count, such as ``"Europe/Rome"`` or ``"UTC-4"``. Default: UTC.
        first, last
            The first and the last day to count. They cut a longer period short. By default, whole
            periods from the first event to the last.
        as_imported
            Count the labels as they were before review.

        Returns
        -------
        DataFrame
            One row per period, empty ones too: its ``start``, and a column for each class. Events
            with no label are in a last column, ``unlabelled``, if there are any. Events that have
            no time, or that the source has deleted, are left out.

        Examples
        --------
        >>> weekly = demo.events().counts("1w", timezone="Europe/Rome")
        >>> int(weekly.drop(columns="start").sum().sum()) == len(demo.events())
        True
        """
        zone = time_zone(timezone)
        span = dates_of(self, zone, first, last).span if first or last else None
        return count_events(self, Period.parse(every), zone, span).table(as_imported)

    def measurements(self) -> pd.DataFrame:
        """Measure each event on its clearest trace, after a high-pass filter at 0.7 Hz.

        Returns
        -------
        DataFrame
            One row per event: ``event_id``, ``label``, the ``channel`` that was measured,
            ``onset_s`` after the event's time, ``duration_s``, ``peak_amplitude`` in the units of
            the waveform files, ``peak_velocity_um_s`` where StationXML gives the sensitivity,
            ``dominant_hz``, ``frequency_index``, ``rise_time_s`` and ``snr``. Where
            ``record_ends_early``, the event lasts longer than ``duration_s``. An event with no
            usable trace has NaN.

        Examples
        --------
        >>> medians = demo.events().measurements().groupby("label").dominant_hz.median()
        >>> bool(medians["VT"] > medians["LP"])
        True
        """
        return self._measurements()

    def _measurements(self, changed_only: bool = False) -> pd.DataFrame:
        from tremorlens.workflows.events.measurements import measurement_table  # slow to load

        return measurement_table(self, changed_only)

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

    def waveforms(self, event_id: str) -> "Stream":
        """Return an event's traces, unfiltered.

        Parameters
        ----------
        event_id
            As in the catalogue.

        Returns
        -------
        obspy.Stream
            A copy, with one trace per channel and its gaps masked. Empty if the event has none.
        """
        from tremorlens.data.events.streams import event_stream  # ObsPy is slow to load

        return event_stream(self.stored, self.row(event_id))

    def decide(
        self,
        event_id: str,
        label: str,
        reviewer: str,
        note: str = "",
        *,
        second: str | None = None,
        marks: Iterable[str] = (),
    ) -> None:
        """Give an event a label. It is on disk when this returns.

        Parameters
        ----------
        event_id
            As in the catalogue.
        label
            A class's name. The label that the event has already means "keep". A new name becomes a
            class.
        reviewer
            Who decides.
        note
            Kept in the log and the export.
        second
            Another class that the event may belong to. A new name becomes a class.
        marks
            Any of ``"noise"``, ``"several events"`` and ``"badly cut"``. A marked event does not
            teach the ranking. Each decision replaces the event's second class and marks.

        Examples
        --------
        >>> events = demo.events()
        >>> event = events.outcomes().iloc[0]
        >>> events.decide(event.event_id, event.label, "me", marks=["badly cut"])
        >>> int(events.outcomes().badly_cut.sum()), events.undo("me")
        (1, True)
        """
        self.decide_group([event_id], label, reviewer, note, second=second, marks=marks)

    def decide_group(
        self,
        event_ids: Iterable[str],
        label: str,
        reviewer: str,
        note: str = "",
        *,
        second: str | None = None,
        marks: Iterable[str] = (),
    ) -> None:
        """Give several events one label, as one step that one undo takes back.

        Parameters
        ----------
        event_ids
            As in the catalogue. If one is unknown, nothing is recorded.
        label, reviewer, note, second, marks
            As for ``decide``.
        """
        ids = tuple(dict.fromkeys(map(str, event_ids)))
        mode = GROUP if len(ids) > 1 else ""
        operation = Operation(
            "label",
            reviewer,
            class_name=str(label),
            event_ids=ids,
            note=note,
            mode=mode,
            second_name="" if second is None else str(second),
            marks=joined_marks(marks),
        )
        self.record_operations([operation])

    def mark_unsure(
        self, event_id: str, reviewer: str, note: str = "", *, marks: Iterable[str] = ()
    ) -> None:
        """Leave the label as it is, and move the event from the queue to the list to settle.

        Parameters
        ----------
        event_id, reviewer, note, marks
            As for ``decide``.
        """
        operation = Operation(
            "unsure", reviewer, event_ids=(event_id,), note=note, marks=joined_marks(marks)
        )
        self.record_operations([operation])

    def pin_reference(self, event_id: str) -> None:
        """Make an event a reference event of its class. ``undo_class_edit`` takes this back.

        Parameters
        ----------
        event_id
            An event that has a label. A class can have 12 reference events.
        """
        references.pin_reference(self, event_id)

    def unpin_reference(self, event_id: str) -> None:
        """Take an event out of the reference events. Its label stays.

        Parameters
        ----------
        event_id
            As in the catalogue.
        """
        references.unpin_reference(self, event_id)

    def references(self) -> pd.DataFrame:
        """List the reference events of every class.

        Returns
        -------
        DataFrame
            ``label``, ``event_id`` and ``problem``. That is blank unless the event has another
            label by now, or has left the catalogue.
        """
        state = self.state()
        rows = [
            (state.classes.name_of(found.code), found.event_id, found.problem(state))
            for found in references.references(self)
        ]
        return pd.DataFrame(rows, columns=["label", "event_id", "problem"])

    def import_opinions(
        self,
        path: TableInput,
        reviewers: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        plans: Mapping[str, Plan] | None = None,
        *,
        dry_run: bool = False,
    ) -> ImportReport:
        """Add opinions that were given elsewhere, all or none. They never change a label.

        Parameters
        ----------
        path
            A file or DataFrame with an event id and a column for each reviewer, or with the columns
            ``event_id``, ``reviewer`` and ``label``.
        reviewers
            Read only these reviewers' opinions.
        columns
            The column for a role (``id``, ``reviewer`` or ``label``), where its name is unusual.
        plans
            How to read the file, as for ``Project.import_events``.
        dry_run
            Only read the file and report.

        Returns
        -------
        ImportReport
            What was read and what was set aside.
        """
        options = ReadOptions(columns=columns or {}, plans=plans or {})
        pending = pending_opinions(self, path, reviewers, options)
        if not dry_run:
            pending.run()
        return pending.preview.report

    def agreement(self) -> "Agreement":
        """Measure how far the reviewers agree, from their independent opinions.

        Returns
        -------
        Agreement
            Krippendorff's ``alpha`` overall, and tables by ``reviewers``, ``pairs`` and
            ``classes``, the last two with Cohen's kappa.
        """
        from tremorlens.workflows.events.agreement import agreement

        return agreement(self)

    def _checked(self, operation: Operation) -> Operation:
        """A blind check gets the suggestion that its page was not told."""
        operation = super()._checked(operation)
        if operation.mode != CHECK or operation.action == "undo":
            return operation
        from tremorlens.workflows.events.inbox import suggested_code  # numba is slow to load

        return replace(operation, suggestion=suggested_code(self, self.row(operation.event_ids[0])))

    def export_formats(self) -> list[str]:
        formats = formats_for(self.stored)
        return [*formats, MEASUREMENTS] if self.stored.waveforms else formats

    def export_suffix(self, format: str) -> str:
        return ".csv" if format == MEASUREMENTS else download_suffix(self.stored, format)

    def export_labels(self, path: Path, format: str | None, changed_only: bool) -> list[str]:
        if format and format.lower() == MEASUREMENTS:
            write_output(self.store, {path: self._measurements(changed_only)})
            return []
        return export_events(self, path, format, changed_only)
