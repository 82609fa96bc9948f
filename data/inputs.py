"""What an import takes in place of a file or a folder: a zip, a DataFrame or an ObsPy object."""

import os
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from tremorlens.data.archives import extract_zip
from tremorlens.data.errors import InputError
from tremorlens.data.events.fdsn_events import EventQuery, download_events, is_event_query
from tremorlens.data.events.traces import Segment, seed_id
from tremorlens.data.events.waveform_files import files_in
from tremorlens.data.report import ImportReport
from tremorlens.data.text import counted

if TYPE_CHECKING:
    from obspy import Catalog, Stream

TableInput: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Input: TypeAlias = "TableInput | Catalog"
SeriesInput: TypeAlias = "TableInput | pd.Series | Stream"
WaveformInput: TypeAlias = "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Stream"

_MINISEED_WIDTHS = {"network": 2, "station": 5, "location": 2, "channel": 3}


def _is_obspy_catalog(given: object) -> bool:
    # Whoever has a Catalog has loaded ObsPy, which is slow to load.
    return "obspy" in sys.modules and isinstance(given, sys.modules["obspy"].Catalog)


def stream_segments(given: object) -> list[Segment] | None:
    """The samples of an ObsPy Stream or Trace, or None for anything else."""
    if not is_obspy_stream(given):
        return None
    return [
        Segment(
            seed_id(*part.id.split(".")),
            part.stats.starttime.ns,
            part.stats.sampling_rate,
            part.data,
        )
        for trace in sys.modules["obspy"].Stream(given)
        # Merging over a gap masks it. ``split`` notes itself on its trace, so it gets a copy.
        for part in (trace.copy().split() if hasattr(trace.data, "mask") else [trace])
        if len(part)
    ]


def is_obspy_stream(given: object) -> bool:
    obspy = sys.modules.get("obspy")
    return obspy is not None and isinstance(given, obspy.Stream | obspy.Trace)


def write_stream(given: object, scratch: Path) -> Path:
    """A folder under ``scratch`` with a file for each trace of an ObsPy Stream."""
    from obspy import Stream

    folder = Path(tempfile.mkdtemp(dir=scratch), "obspy-stream")
    folder.mkdir()
    for number, trace in enumerate(Stream(given)):
        parts = Stream([part for part in trace.copy().split() if len(part)])
        for part in parts:
            part.data = np.ascontiguousarray(part.data, np.float32)
            part.stats.pop("mseed", None)
        fits = all(len(trace.stats[code]) <= width for code, width in _MINISEED_WIDTHS.items())
        format = "MSEED" if fits else "SLIST"
        # A number in a file's name could be taken for an event's id.
        name = "trace" + str(number).translate(str.maketrans("0123456789", "abcdefghij"))
        if parts:
            parts.write(str(folder / f"{name}.{format.lower()}"), format)
    if not any(folder.iterdir()):
        raise InputError("The Stream has no samples.")
    return folder


def _write_frame(given: "pd.DataFrame | pd.Series", path: Path) -> None:
    """An index that only counts the rows is left out, and so are names that only count columns."""
    frame = given.to_frame(given.name or "value") if isinstance(given, pd.Series) else given
    index = frame.index
    keeps_index = any(index.names) or not pd.api.types.is_integer_dtype(index)
    if isinstance(index, pd.DatetimeIndex) and not index.name:
        frame = frame.rename_axis("time")
    has_names = not isinstance(frame.columns, pd.RangeIndex)
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, names)) for names in frame.columns], axis=1)
    frame.to_csv(path, index=keeps_index, header=has_names)


def as_path(
    given: "Input | SeriesInput | np.ndarray", scratch: Path, name: str = "dataframe"
) -> Path:
    """The file or folder that holds an input. What has to be written goes under ``scratch``.

    A zip becomes a folder of the same name, a Catalog a QuakeML file, an array a ``.npy`` file,
    and a DataFrame a CSV file called ``name``.
    """
    if isinstance(given, np.ndarray) and not given.dtype.hasobject:
        np.save(path := Path(tempfile.mkdtemp(dir=scratch), "array.npy"), given)
        return path
    if isinstance(given, pd.DataFrame | pd.Series):
        others = len(list(scratch.glob(f"*/{name}*.csv")))
        path = Path(
            tempfile.mkdtemp(dir=scratch), f"{name}-{others + 1}.csv" if others else f"{name}.csv"
        )
        _write_frame(given, path)
        return path
    if _is_obspy_catalog(given):
        path = Path(tempfile.mkdtemp(dir=scratch), "obspy-catalog.xml")
        with warnings.catch_warnings(action="ignore"):  # about ids that are not valid in QuakeML
            sys.modules["obspy"].Catalog.write(given, str(path), format="QUAKEML")
        return path
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            f"A {type(given).__name__} cannot be imported here. Give a file or a DataFrame."
        )
    if not (path := Path(given).expanduser()).exists():
        raise InputError(f"There is no file or folder {given}.")
    if path.suffix.lower() != ".zip" or path.is_dir():
        return path
    folder = Path(tempfile.mkdtemp(dir=scratch), path.stem.strip(".") or "archive")
    extract_zip(path, folder)
    return folder


def only_file(path: Path, what: str) -> Path:
    """The file itself, or the one file in a folder. ``what`` it should be is for the message."""
    files = files_in(path) if path.is_dir() else [path]
    if len(files) != 1:
        raise InputError(f"{path.name} holds {counted(len(files), 'file')}. Give one {what}.")
    return files[0]


def catalogue_path(given: Input, scratch: Path, report: ImportReport) -> Path:
    """Like ``as_path``, and text can also be a query to an FDSN event service."""
    if is_event_query(given):
        return download_events(EventQuery.parse(str(given)), scratch, report)
    if isinstance(given, str | os.PathLike) and Path(given).suffix.lower() == ".zip":
        report.note_sources([Path(given).expanduser()])  # it may be an export until now
    return as_path(given, scratch)
