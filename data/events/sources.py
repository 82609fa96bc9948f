"""Telling what each file is, and reading the catalogues among them."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events import mc3, nordic, quakeml, seisan, seisbench, seiscomp, swarm
from tremorlens.data.events.catalogue import Catalogue, combine
from tremorlens.data.events.matrix import looks_like_matrix
from tremorlens.data.events.table_envelopes import keep_envelope
from tremorlens.data.events.tabular import ROLES, find_roles, read_catalogue
from tremorlens.data.events.waveform_files import SDS_NAME
from tremorlens.data.options import ReadOptions
from tremorlens.data.report import ImportReport, sha256
from tremorlens.data.signatures import catalogue_format, unread_format
from tremorlens.data.store.records import MAX_CLASSES, MAX_NAME_LENGTH
from tremorlens.data.tables import Table, check_roles, read_table, tidy_labels, time_columns
from tremorlens.data.tables.columns import has_column
from tremorlens.data.tables.reading import WORKBOOK_SUFFIXES, read_head
from tremorlens.data.text import counted, listing, shorten

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", *WORKBOOK_SUFFIXES)
_WAVEFORM_SUFFIXES = (".mseed", ".miniseed", ".msd", ".ms", ".seed", ".sac", ".gcf", ".gse")
_DOCUMENT_SUFFIXES = (".md", ".pdf", ".png", ".jpg", ".json", ".conf", ".html", ".log", ".db")
_COPY_SUFFIXES = (".backup", ".bak")
TITLES = {"nordic": "Nordic", "mc3": "MC3", "quakeml": "QuakeML", "seiscomp": "SeisComP"}


def kind_of(path: Path) -> str:
    """A catalogue's format, or table, classes, stations, matrix, waveform or other."""
    suffix = path.suffix.lower()
    if suffix in _WAVEFORM_SUFFIXES or SDS_NAME.fullmatch(path.name):
        return "waveform"
    if mc3.CODES_FILE.fullmatch(path.name):
        return "classes"
    by_suffix = {".npy": "matrix", ".config": "classes", ".hdf5": "other", ".h5": "other"}
    if suffix in by_suffix or suffix in _DOCUMENT_SUFFIXES or not path.is_file():
        return by_suffix.get(suffix, "other")
    head = read_head(path)
    if format := "nordic" if nordic.FILE_NAME.fullmatch(path.name) else catalogue_format(head):
        return format
    if unread_format(head) == "StationXML":
        return "stations"
    binary = suffix == ".dat" and b"\0\0" in head
    if suffix in _TABLE_SUFFIXES and not binary and not head.startswith(b"TIMESERIES"):
        return "table"
    return "waveform"


@dataclass
class Sources:
    """The files of one import, by what they are."""

    nordic: list[Path] = field(default_factory=list)
    mc3: list[Path] = field(default_factory=list)
    quakeml: list[Path] = field(default_factory=list)
    seiscomp: list[Path] = field(default_factory=list)
    tables: dict[Path, Table] = field(default_factory=dict)
    classes: list[Path] = field(default_factory=list)
    stations: list[Path] = field(default_factory=list)
    matrices: list[Path] = field(default_factory=list)
    waveforms: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)

    @property
    def catalogues(self) -> list[Path]:
        return [*self.nordic, *self.mc3, *self.quakeml, *self.seiscomp, *self.tables]

    def of_kind(self, kind: str) -> list[Path]:
        lists = {
            "nordic": self.nordic,
            "mc3": self.mc3,
            "quakeml": self.quakeml,
            "seiscomp": self.seiscomp,
            "classes": self.classes,
            "stations": self.stations,
            "matrix": self.matrices,
            "waveform": self.waveforms,
            "other": self.others,
        }
        return lists[kind]

    def seisbench_files(self, confined: bool) -> dict[str, Path]:
        """The HDF5 file that goes with each SeisBench table."""
        pairs = {
            table.name: seisbench.waveform_file(path)
            for path, table in self.tables.items()
            if seisbench.is_seisbench(table)
        }
        return {n: p for n, p in pairs.items() if (p in self.others if confined else p.is_file())}


def sort_files(
    named: Sequence[Path], found: Sequence[Path], options: ReadOptions, report: ImportReport
) -> Sources:
    """``named`` files must be catalogues. Those ``found`` in a folder or upload may be anything."""
    sources = Sources()
    options.check_files([*named, *found])
    for path in dict.fromkeys(named):
        if (kind := kind_of(path)) in (*TITLES, "classes", "stations"):
            sources.of_kind(kind).append(path)
        elif path.suffix.lower() in _WAVEFORM_SUFFIXES:
            raise InputError(f"{path.name} is a waveform, not a catalogue.", Choice("waveforms"))
        else:
            sources.tables[path] = read_table(path, report, options)
    by_kind = defaultdict(list)
    for path in dict.fromkeys(found):
        # WebObs keeps the last state of each month beside it, and editors do the like.
        is_copy = path.suffix.lower() in _COPY_SUFFIXES or path.name.endswith("~")
        by_kind["other" if is_copy else kind_of(path)].append(path)
    by_kind["nordic"] = seisan.event_files(by_kind["nordic"], report)
    tables = by_kind.pop("table", [])
    for kind, paths in by_kind.items():
        sources.of_kind(kind).extend(path for path in paths if path not in named)
    sources.matrices += filter(looks_like_matrix, tables[:20])
    tables = [path for path in tables if path not in sources.matrices]
    if tables and not sources.catalogues:
        sources.tables = _catalogue_tables(tables, options, report)
    if unused := [path.name for path in tables if path not in sources.tables]:
        report.set_aside.append(f"Not read as part of the catalogue: {listing(unused)}.")
    if any(map(seisbench.is_seisbench, sources.tables.values())):
        seisbench.report_missing_chunks(sources.tables, set(found), report)
    names = _relative_names(list(sources.tables))
    sources.tables = {
        path: replace(sources.tables[path], name=name) for name, path in names.items()
    }
    return sources


def _promise(table: Table) -> tuple[bool, bool]:
    """Whether a table has labels and times. Having two columns for one counts as having it."""
    if not all(has_column(table, name) for name in table.plan.columns.values() if name):
        return False, False
    try:
        labelled = swarm.is_swarm(table) or "label" in find_roles(table, table.plan)
    except InputError:
        labelled = True
    try:
        return labelled, bool(time_columns(table, table.plan))
    except InputError:
        return labelled, True


def is_catalogue_like(table: Table, needs_times: bool) -> bool:
    labelled, timed = _promise(table)
    return labelled and (timed or not needs_times)


def _catalogue_tables(
    paths: Sequence[Path], options: ReadOptions, report: ImportReport
) -> dict[Path, Table]:
    """The tables that look most like a catalogue; a README or a list of stations does not."""
    read: dict[Path, tuple[tuple[bool, bool], Table, ImportReport]] = {}
    errors = []
    for path in paths:
        try:
            table = read_table(path, own := ImportReport(), options)
        except InputError as error:
            # A damaged part of the catalogue must not be passed over.
            if path.suffix.lower() not in (".txt", ".dat"):
                raise
            errors.append(error)
            continue
        read[path] = _promise(table), table, own
    if not read:
        raise errors[0]
    best = max(score for score, _, _ in read.values())
    chosen = {path: entry for path, entry in read.items() if entry[0] == best}
    for _, _, own in chosen.values():
        report.include(own)
    return {path: table for path, (_, table, _) in chosen.items()}


def _relative_names(paths: Sequence[Path]) -> dict[str, Path]:
    """Each file's name from the folder that holds them all."""
    places = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (keeps links' names)
    # By parts, since files on two Windows drives have no common path.
    levels = zip(*(place.parent.parts for place in places), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    names = ("/".join(place.parts[shared:]).replace(":\\", "") for place in places)
    return dict(zip(names, paths, strict=True))


def read_format(format: str, paths: Sequence[Path], report: ImportReport) -> list[Catalogue]:
    """The catalogues in files of one format that is no table."""
    names = _relative_names(paths)
    if format == "nordic":
        return [nordic.read_nordic(seisan.export_names(paths) or names, report)]
    if format == "mc3":
        usual = {mc3.export_name(path) or name: path for name, path in names.items()}
        return [mc3.read_mc3(usual if len(usual) == len(names) else names, report)]
    read = quakeml.read_quakeml if format == "quakeml" else seiscomp.read_seiscomp
    parts = [read(path, name) for name, path in names.items()]
    events = counted(sum(map(len, parts)), "event")
    report.read.append(f"{events} in {counted(len(paths), f'{TITLES[format]} file')}.")
    return parts


def _no_catalogue(files: Sequence[Path]) -> InputError:
    formats = {path.name: unread_format(read_head(path)) for path in files[:20] if path.is_file()}
    unread = [
        f" Give {path.name} by itself, to unpack it." for path in files if path.suffix == ".zip"
    ]
    unread += [f" {name} is {format}." for name, format in formats.items() if format]
    return InputError(
        f"There is no catalogue among the files.{''.join(unread[:2])} A catalogue can be a CSV or "
        "Excel table, Nordic S-files, SeisComP XML, QuakeML, a WebObs MC3 bulletin, Swarm tags or "
        "a SeisBench data set."
    )


def read_sources(
    sources: Sources,
    options: ReadOptions,
    report: ImportReport,
    *,
    features: bool = False,
    needs_times: bool = True,
) -> Catalogue:
    """Every catalogue as one, with its labels as typed."""
    check_roles(options, ROLES)
    if not sources.catalogues:
        raise _no_catalogue([*sources.stations, *sources.waveforms, *sources.others])
    if features and len(sources.tables) < len(sources.catalogues):
        raise InputError("Features can only come from a CSV or Excel table.")
    parts = []
    for format, title in TITLES.items():
        if paths := sources.of_kind(format):
            parts += read_format(format, paths, report)
            _note_files(title, paths, report)
    for path, table in sources.tables.items():
        check_roles(table.plan, ROLES)
        if swarm.is_swarm(table) and not features:
            parts.append(swarm.read_swarm(table, path, options, report))
        elif seisbench.is_seisbench(table):
            parts.append(seisbench.read_metadata(table, path, options, report, features))
        else:
            part = read_catalogue(
                table, options, report, features=features, needs_times=needs_times
            )
            keep_envelope(part, table, path)
            parts.append(part)
    if sum(map(is_numbered_by_row, parts)) > 1:
        raise InputError("Tables with neither ids nor times cannot be combined. Add an id column.")
    return combine(parts)


def _note_files(kind: str, paths: Sequence[Path], report: ImportReport) -> None:
    """A tree of files gets one hash: that of its files' hashes, sorted, a line each."""
    if len(paths) == 1:
        report.note_file(paths[0])
    elif paths:
        lines = "".join(sorted(f"{sha256(path)}\n" for path in paths))
        report.hashes[counted(len(paths), f"{kind} file")] = hashlib.sha256(
            lines.encode()
        ).hexdigest()


def is_numbered_by_row(catalogue: Catalogue) -> bool:
    return "id" not in catalogue.layout.roles and not catalogue.layout.time_columns


def with_tidy_labels(
    catalogue: Catalogue, report: ImportReport, known: Collection[str]
) -> Catalogue:
    typed = catalogue.facts["label"].to_numpy()
    # The codes of SEISAN and WebObs are case-sensitive however rarely one is used.
    exact = dict.fromkeys(typed[catalogue.facts["format"].isin(("nordic", "mc3")).to_numpy()])
    labels = tidy_labels(typed, report, [*known, *exact])
    if len(set(labels)) > MAX_CLASSES:
        raise InputError(
            f"There are over {MAX_CLASSES:,} classes. Choose the column of labels.",
            Choice("columns", role="label"),
        )
    for label in set(labels):
        if len(label) > MAX_NAME_LENGTH:
            raise InputError(
                f"{catalogue.where(int((labels == label).argmax()))}: the label '{shorten(label)}' "
                f"is over {MAX_NAME_LENGTH} characters. Choose the column of labels.",
                Choice("columns", role="label"),
            )
    tidied = catalogue.with_labels(labels)
    tidied.check_repeats()
    if repeats := len(tidied.facts) - len(tidied):
        report.assumed.append(
            f"Rows with the same id are one event: {counted(repeats, 'row')} joined an earlier one."
        )
    return tidied
