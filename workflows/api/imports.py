"""The Python API of imports. A project makes them, and its dry run only describes them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np

from tremorlens.data.inputs import Input, SeriesInput, TableInput, WaveformInput
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.workflows.core.dataset import AnyPath, Dataset
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import ImportPreview, PendingImport

EventsResult = TypeVar("EventsResult")
SeriesResult = TypeVar("SeriesResult")
EarthquakesResult = TypeVar("EarthquakesResult")
PredictionsResult = TypeVar("PredictionsResult")

Marker = str | float


def _markers(missing: Marker | Sequence[Marker] | None) -> Sequence[Marker]:
    if isinstance(missing, str | int | float):
        return [missing]
    return missing or []


class Imports(ABC, Generic[EventsResult, SeriesResult, EarthquakesResult, PredictionsResult]):
    @property
    @abstractmethod
    def _project(self) -> ProjectFolder: ...

    @abstractmethod
    def _finish_events(self, pending: PendingImport[Dataset]) -> EventsResult: ...

    @abstractmethod
    def _finish_series(self, pending: PendingImport[Dataset]) -> SeriesResult: ...

    @abstractmethod
    def _finish_earthquakes(self, pending: PendingImport[Dataset]) -> EarthquakesResult: ...

    @abstractmethod
    def _finish_predictions(self, pending: PendingImport[Dataset]) -> PredictionsResult: ...

    def import_events(
        self,
        *catalogs: Input,
        waveforms: "WaveformInput | None" = None,
        features: bool = False,
        dissimilarities: TableInput | None = None,
        embeddings: TableInput | np.ndarray | None = None,
        window: tuple[float, float] | None = None,
        channels: str | Sequence[str] = (),
        picks: AnyPath | Sequence[AnyPath] = (),
        stations: AnyPath | Sequence[AnyPath] = (),
        credentials: tuple[str, str] | None = None,
        name: str | None = None,
        merge: bool = False,
        timezone: str | None = None,
        day_first: bool | None = None,
        columns: Mapping[str, str] | None = None,
        plans: Mapping[str, Plan] | None = None,
    ) -> EventsResult:
        """Import labelled events, with their evidence or with none yet.

        Parameters
        ----------
        *catalogs
            Files, folders, zips, DataFrames or ObsPy Catalogs, or queries to an FDSN event service,
            such as ``"USGS?starttime=2024-01-01&minmagnitude=5"``. A newer copy of a catalogue
            adds to its data set, and keeps every decision.
            With none, the evidence is attached to an existing data set.
        waveforms
            A folder, file, zip or SDS archive, an ObsPy Stream, or an FDSN service's address
            or name.
        features
            Compare the events by the table's columns of numbers. With waveforms, they are kept
            beside them as embeddings.
        dissimilarities
            A square matrix: CSV, Excel, ``.npy`` or a DataFrame.
        embeddings
            Numbers for each event, beside its waveforms: a file or DataFrame with ``event_id``, or
            an array or ``.npy`` file in the catalogue's order.
        window
            The seconds to cut before and after each event.
        channels
            Patterns of the channels to keep, such as ``UW.MBW.*.EHZ``.
        picks
            QuakeML, SeisComP XML or Nordic files, folders or zips with the picks and origins of the
            same events, which are matched by id or time. Their labels are not read.
        stations
            StationXML files, folders or zips, for distances and for amplitudes in µm/s.
        credentials
            The user name and the password for restricted waveforms of an FDSN service. They are
            used for this import only, and are not stored.
        name
            The data set to create or to add to. By default, the files decide.
        merge
            Add to that data set even though the files do not seem to belong to it.
        timezone
            For times that carry no zone. Default: UTC.
        day_first
            Settles dates such as 03/04/2015.
        columns
            The column for a role, such as ``{"label": "Type"}``, where its name is unusual.
        plans
            How to read single tables, such as ``{"old.csv": Plan(encoding="cp932")}``. A key is a
            file's name or a pattern; ``"*"`` is every file. A data set remembers these choices for
            later files with the same columns.

        Returns
        -------
        Events
            The data set. Its ``report`` says what was read, set aside and assumed.
        """
        from tremorlens.workflows.events.importing import import_events

        reading = import_events(
            self._project,
            catalogs,
            name,
            ReadOptions(timezone, day_first, columns or {}, plans=plans or {}),
            waveforms=waveforms,
            features=features,
            dissimilarities=dissimilarities,
            embeddings=embeddings,
            window=window,
            channels=channels,
            picks=picks,
            stations=stations,
            credentials=credentials,
            merge=merge,
        )
        with reading as pending:
            return self._finish_events(pending)

    def import_series(
        self,
        *files: SeriesInput,
        labels: TableInput | None = None,
        unlisted: str | None = None,
        replace_labels: bool | None = None,
        onset_minutes: float = 60,
        column: str | None = None,
        missing: Marker | Sequence[Marker] | None = None,
        band_hz: tuple[float, float] = (0.5, 5.5),
        window_s: float = 600,
        channels: str | Sequence[str] = (),
        name: str | None = None,
        merge: bool = False,
        timezone: str | None = None,
        day_first: bool | None = None,
        columns: Mapping[str, str] | None = None,
        plans: Mapping[str, Plan] | None = None,
    ) -> SeriesResult:
        """Import channels over time, such as tremor amplitudes.

        Parameters
        ----------
        *files
            Tables, BOB or Earthworm RSAM files, or continuous waveforms; or folders or zips of
            these. A table can be a DataFrame, and waveforms an ObsPy Stream.
        labels
            A table of start, end and label. Labels can also come from a column of the files.
        unlisted
            What the time that the labels do not list is: ``"background"`` or ``"unknown"``. A data
            set that is added to keeps its choice, and new time is unknown until labels cover it.
        replace_labels
            Whether the labels replace the data set's over their period, or are added to them. By
            default they replace them; but an export of Tremorlens is added, and labels that leave
            out most of the earlier ones are refused until you say.
        onset_minutes
            How long a labelled onset with no end lasts.
        column
            The measure to read, where the files hold several.
        missing
            Values that mark a gap, beyond evident ones such as -999. ``"none"`` keeps them all.
        band_hz, window_s, channels
            For waveforms: the band and the window of the RMS, and patterns of the channels to use.
            By default, the vertical ones.
        name, merge, timezone, day_first, columns, plans
            As for ``import_events``.

        Returns
        -------
        Series
        """
        from tremorlens.data.rsam import RmsSettings
        from tremorlens.workflows.series.importing import import_series

        patterns = (channels,) if isinstance(channels, str) else tuple(channels)
        roles = {**(columns or {}), "value": column} if column else columns or {}
        reading = import_series(
            self._project,
            files,
            name,
            ReadOptions(timezone, day_first, roles, missing=_markers(missing), plans=plans or {}),
            labels=labels,
            unlisted=unlisted,
            onset_minutes=onset_minutes,
            rms=RmsSettings(band_hz, window_s, patterns),
            replace_labels=replace_labels,
            merge=merge,
        )
        with reading as pending:
            return self._finish_series(pending)

    def import_catalog(
        self,
        *files: Input,
        name: str | None = None,
        merge: bool = False,
        timezone: str | None = None,
        day_first: bool | None = None,
        columns: Mapping[str, str] | None = None,
        plans: Mapping[str, Plan] | None = None,
    ) -> EarthquakesResult:
        """Import earthquakes: their times, places and magnitudes.

        Parameters
        ----------
        *files
            Tables such as ComCat's, QuakeML, SeisComP XML or Nordic files; folders or zips of
            these; DataFrames or ObsPy Catalogs; queries to an FDSN event service. They are merged
            by event id.
        name, merge, timezone, day_first, columns, plans
            As for ``import_events``.

        Returns
        -------
        Earthquakes
        """
        from tremorlens.workflows.earthquakes.importing import import_earthquakes

        options = ReadOptions(timezone, day_first, columns or {}, plans=plans or {})
        with import_earthquakes(self._project, files, name, options, merge) as pending:
            return self._finish_earthquakes(pending)

    def import_predictions(
        self,
        table: TableInput,
        name: str | None = None,
        *,
        dataset: str | None = None,
        merge: bool = False,
        timezone: str | None = None,
        day_first: bool | None = None,
        columns: Mapping[str, str] | None = None,
        plans: Mapping[str, Plan] | None = None,
    ) -> PredictionsResult:
        """Import a model's predictions that were made elsewhere. No label changes.

        Parameters
        ----------
        table
            A file or DataFrame with ``event_id``, or for a series the time, and a column of
            probabilities for each class, named like ``VT`` or ``p_VT``.
        name
            The model's name; by default the file's. Its earlier predictions are replaced.
        dataset
            The events or the series. Needed only where the table fits several.
        merge
            Keep the model's earlier predictions for what the table leaves out.
        columns
            The column for ``id``, for ``time`` or for a class, such as ``{"VT": "output_0"}``.
        timezone, day_first, plans
            As for ``import_events``.

        Returns
        -------
        Events or Series
            The data set. The last of its ``imports()`` has the report.

        Examples
        --------
        >>> table = demo.events().outcomes()[["event_id"]].assign(VT=0.7, LP=0.3)
        >>> list(demo.import_predictions(table, "my network").predictions())
        ['my network']
        """
        from tremorlens.workflows.classifiers.importing import pending_predictions

        options = ReadOptions(timezone, day_first, columns or {}, plans=plans or {})
        pending = pending_predictions(
            self._project, table, name=name, dataset=dataset, options=options, merge=merge
        )
        return self._finish_predictions(pending)


class DryRun(Imports[ImportPreview, ImportPreview, ImportPreview, ImportPreview]):
    """Says how each file would be read and what would change."""

    def __init__(self, project: ProjectFolder) -> None:
        self._folder = project

    @property
    def _project(self) -> ProjectFolder:
        return self._folder

    def _preview(self, pending: PendingImport[Dataset]) -> ImportPreview:
        return pending.preview

    _finish_events = _finish_series = _finish_earthquakes = _finish_predictions = _preview
