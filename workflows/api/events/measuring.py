"""Counts, measurements and waveforms of events, and their exports."""

import datetime as dt
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from tremorlens.data.events.writers import download_suffix, formats_for
from tremorlens.data.tables.zones import time_zone
from tremorlens.workflows.core.output import write_output
from tremorlens.workflows.events.activity import count_events, dates_of
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.exporting import export_events
from tremorlens.workflows.events.periods import Period

if TYPE_CHECKING:
    from obspy import Stream


MEASUREMENTS = "measurements"


class EventMeasuring(EventsDataset):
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
