"""Importing predictions that were made elsewhere, as a model of a data set."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.id_column import id_column, read_ids
from tremorlens.data.inputs import TableInput, as_path, only_file
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.data.probabilities import (
    ClassProbabilities,
    KnownClasses,
    classes_named_in,
    find_class_columns,
    read_probabilities,
)
from tremorlens.data.report import ImportReport
from tremorlens.data.series.grid import describe_step, stamp
from tremorlens.data.store.records import checked_text
from tremorlens.data.tables import TIME_ROLES, Table, check_roles, read_table, record_plan
from tremorlens.data.tables.time_roles import time_roles, with_time
from tremorlens.data.tables.times import dated_rows, parse_times
from tremorlens.data.text import counted, listing
from tremorlens.workflows.classifiers.study import Labelled
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import ImportCounts, ImportPreview, PendingImport
from tremorlens.workflows.core.plans import with_plans_of
from tremorlens.workflows.core.predictions import NO_ROW, Keys, Predictions
from tremorlens.workflows.core.settings import Setting
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.series.dataset import SeriesDataset

LABELLED_KINDS = ("events", "series")


@dataclass(frozen=True)
class TablePredictions:
    """A table's probabilities, with one row for each of ``keys``.

    ``rows`` are the data set's rows for the keys, and ``columns`` the class of each column read.
    """

    keys: Keys
    rows: np.ndarray
    probabilities: ClassProbabilities
    columns: Mapping[str, str]


def key_roles(dataset: Labelled) -> Sequence[str]:
    """The roles of the columns that say which event or time a row is for."""
    return ("id",) if isinstance(dataset, EventsDataset) else TIME_ROLES


def _known_classes(dataset: Labelled) -> KnownClasses:
    classes = dataset.classes()
    if len(classes) == 1:
        raise InputError(
            f"“{dataset.name}” has only the class {classes.names[0]}. Add the model's other "
            "classes first, on the Classes page."
        )
    return KnownClasses(classes.names, classes.find, classes.name_of)


def _with_event_keys(
    dataset: EventsDataset, table: Table, report: ImportReport
) -> tuple[Table, Keys]:
    known = dataset.stored.ids.tolist()
    column = id_column(table, known)
    table = table.with_plan(table.plan.with_columns({"id": column}))
    record_plan(table, report)
    table, ids = read_ids(table, column, known, dataset.present_ids(), report)
    return table, np.array([event_id.encode() for event_id in ids], dtype=np.bytes_)


def _with_time_keys(table: Table, report: ImportReport) -> tuple[Table, Keys]:
    clock = time_roles(table, table.plan)
    table = table.with_plan(with_time(table.plan, clock))
    record_plan(table, report)
    parsed = parse_times(table, table.plan, report, clock)
    dated = dated_rows(parsed, report)
    return table.with_plan(parsed.plan).take(dated), parsed.times[dated].view(np.int64)


def _by_sample(
    dataset: SeriesDataset, times_ns: Keys, report: ImportReport
) -> tuple[Keys, np.ndarray]:
    """The starts of the samples that the rows stand for, and the row for each of them."""
    grid, samples = dataset.stored.grid, dataset.grid_places(times_ns)
    if not ((samples >= 0) & (samples < grid.length)).any():
        raise InputError(
            f"The predictions run from {stamp(times_ns.min())} to {stamp(times_ns.max())}, and "
            f"“{dataset.name}” from {stamp(grid.start_ns)} to {stamp(grid.end_ns)}."
        )
    gaps = np.diff(np.unique(samples))
    # Only a regular table has a step. Scattered rows, such as detections, stand for one sample.
    is_regular = len(gaps) > 1 and np.mean(gaps == gaps.min()) > 0.5
    length = int(gaps.min()) if is_regular else 1
    if length > 1:
        step = describe_step(length * grid.step_ns)
        report.assumed.append(f"Each prediction stands for the {step} from its time.")
    # A long step must not multiply the rows that lie outside the series.
    reaches = (samples + length > 0) & (samples < grid.length)
    lengths = np.where(reaches, np.minimum(length, grid.length - samples), 1)
    sources = np.repeat(np.arange(len(samples)), lengths)
    offsets = np.arange(len(sources)) - np.repeat(lengths.cumsum() - lengths, lengths)
    return grid.start_ns + (samples[sources] + offsets) * grid.step_ns, sources


def read_predictions(dataset: Labelled, table: Table, report: ImportReport) -> TablePredictions:
    """Match a table's columns to the classes, and its rows to the events or samples."""
    classes = _known_classes(dataset)
    if isinstance(dataset, EventsDataset):
        table, keys = _with_event_keys(dataset, table, report)
    else:
        table, keys = _with_time_keys(table, report)
    roles = {r: c for r, c in table.plan.columns.items() if r in key_roles(dataset)}
    if not classes.names:
        classes = classes_named_in(table, roles)
        report.assumed.append(f"The data set has no classes, so it gets {listing(classes.names)}.")
    columns = find_class_columns(table, classes, roles)
    named = {classes.name_of(code): column for code, column in columns.items()}
    record_plan(table.with_plan(table.plan.over(Plan(columns=roles | named))), report)
    found = read_probabilities(table, classes, columns, roles, report)
    sources = np.arange(len(table))
    if isinstance(dataset, SeriesDataset):
        keys, sources = _by_sample(dataset, keys, report)
    values = found.values[sources]
    has_values = ~np.isnan(values).any(axis=1)
    keys, places = np.unique(keys[has_values], return_inverse=True)
    if len(keys) < len(places):
        report.assumed.append(f"Several rows for one {dataset.row_noun} were averaged.")
    means = pd.DataFrame(values[has_values]).groupby(places).mean().to_numpy()
    rows = dataset.rows_of_keys(keys, dataset.changes().all[-1])
    if (rows == NO_ROW).all():
        raise InputError(f"{table.name} has no probabilities for “{dataset.name}”.")
    read = {column: classes.name_of(code) for code, column in columns.items() if column}
    return TablePredictions(keys, rows, ClassProbabilities(found.codes, means), read)


def _report_coverage(dataset: Labelled, found: TablePredictions, report: ImportReport) -> None:
    noun, classes = dataset.row_noun, dataset.classes()
    outside = found.keys[found.rows == NO_ROW].tolist()
    if outside:
        names = [key.decode() if isinstance(key, bytes) else stamp(key) for key in outside[:5]]
        more = f" and {len(outside) - len(names):,} more" if len(outside) > len(names) else ""
        report.set_aside.append(
            f"Predictions for {counted(len(outside), noun)} that the data set does not have: "
            f"{listing(names)}{more}. They apply if a later import brings those {noun}s."
        )
    known = set(map(classes.name_of, found.probabilities.codes))
    if unknown := [name for name in classes.names if name not in known]:
        report.assumed.append(f"The model does not know {listing(unknown)}.")


def _read_file(
    dataset: Labelled, path: Path, options: ReadOptions
) -> tuple[TablePredictions, ImportReport]:
    report, classes = ImportReport(), _known_classes(dataset)
    chosen = options.for_file(path)
    of_classes = [role for role in chosen.columns if classes.code_for(role)]
    check_roles(chosen, [*key_roles(dataset), *classes.names, *of_classes])
    table = read_table(path, report, with_plans_of(options, [dataset], "predictions"))
    found = read_predictions(dataset, table, report)
    _report_coverage(dataset, found, report)
    return found, report


def _fit(dataset: Labelled, path: Path, options: ReadOptions) -> int:
    """2 if the file can be imported there, 1 if only its ids or times are there, and else 0."""
    with suppress(InputError):
        _read_file(dataset, path, options)
        return 2
    with suppress(InputError):
        table = read_table(path, report := ImportReport(), options)
        if isinstance(dataset, EventsDataset):
            _with_event_keys(dataset, table, report)
        else:
            _by_sample(dataset, _with_time_keys(table, report)[1], report)
        return 1
    return 0


def choose_dataset(
    project: ProjectFolder, name: str | None, path: Path, options: ReadOptions
) -> Labelled:
    """The named data set, or else the one that the file fits best."""
    records = project.records(*LABELLED_KINDS)
    if name is None and len(records) > 1:
        whole: list[Labelled] = [*project.filled(EventsDataset), *project.filled(SeriesDataset)]
        fits = {dataset.name: _fit(dataset, path, options) for dataset in whole}
        best = [one for one, fit in fits.items() if fit == max(1, *fits.values())]
        name = best[0] if len(best) == 1 else None
    dataset = project.dataset(name, *LABELLED_KINDS)
    assert isinstance(dataset, Labelled)
    return dataset


def _counts(found: TablePredictions, earlier: Predictions | None, merge: bool) -> ImportCounts:
    inside = found.rows != NO_ROW
    rows, codes = found.rows[inside], found.probabilities.codes
    if earlier is None:
        return ImportCounts(new=len(rows))
    had = earlier.covered[rows]
    matched = changed = int(had.sum())
    if set(earlier.codes) == set(codes):
        before = earlier.table[rows[had]][:, [earlier.codes.index(code) for code in codes]]
        same = np.isclose(before, found.probabilities.values[inside][had], atol=1e-6)
        changed = int((~same.all(axis=1)).sum())
    removed = 0 if merge else int(earlier.covered.sum()) - matched
    return ImportCounts(len(rows) - matched, matched, changed, removed)


def _merged(
    dataset: Labelled, found: TablePredictions, earlier: Predictions
) -> tuple[Keys, np.ndarray]:
    """The keys and probabilities of the file, after those that it leaves out."""
    codes = found.probabilities.codes
    if set(earlier.codes) != set(codes):
        name_of = dataset.classes().name_of
        raise InputError(
            f"“{earlier.name}” has the classes {listing([*map(name_of, earlier.codes)])}, and the "
            f"file has {listing([*map(name_of, codes)])}. They cannot be merged."
        )
    stays = earlier.covered.copy()
    stays[found.rows[found.rows != NO_ROW]] = False
    kept = earlier.table[stays][:, [earlier.codes.index(code) for code in codes]]
    keys = np.concatenate([dataset.row_keys()[stays], found.keys])
    return keys, np.concatenate([kept, found.probabilities.values])


def settings(project: ProjectFolder) -> list[Setting]:
    """What the Data page offers for predictions."""
    names = {record.name: record.name for record in project.records(*LABELLED_KINDS)}
    dataset = Setting("dataset", "For the data set", "", {"": "Automatic", **names})
    earlier = {"": "Replace them", "yes": "Add to them"}
    merge = Setting("merge", "If the model has predictions", "", earlier)
    has_models = any(project.dataset(name).predictions_stamp() for name in names)
    return [*([dataset] if len(names) > 1 else []), *([merge] if has_models else [])]


def pending_predictions(
    project: ProjectFolder,
    source: TableInput,
    *,
    name: str | None,
    dataset: str | None,
    options: ReadOptions,
    merge: bool = False,
) -> PendingImport[Labelled]:
    """Read a table of predictions. ``Project.import_predictions`` describes the arguments."""
    with project.staging() as scratch:
        path = only_file(as_path(source, scratch, "predictions"), "table of predictions")
        options.check_files([path])
        target = choose_dataset(project, dataset, path, options)
        target.check_may_change()
        found, report = _read_file(target, path, options)
    model = checked_text(path.stem if name is None else name, "A model")
    earlier = target.whole_predictions(model)
    counts = _counts(found, earlier, merge)
    keys, values = found.keys, found.probabilities.values
    if earlier and merge:
        keys, values = _merged(target, found, earlier)
    elif earlier:
        sentence = f"These predictions replace all the earlier ones of “{earlier.name}”."
        report.assume(sentence, Choice("merge"))
    covered = counts.new + counts.matched
    report.read.append(
        f"The model “{model}”: probabilities for {counted(covered, target.row_noun)}. "
        "No label changes."
    )

    def commit() -> Labelled:
        if not target.classes():
            target.edit_classes([], added=found.probabilities.codes)
        target.keep_predictions(model, values, found.probabilities.codes, keys=keys, report=report)
        return target

    return PendingImport(ImportPreview(target.name, False, {"Predictions": counts}, report), commit)
