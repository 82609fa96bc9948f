"""Catalogues and feature tables in CSV and Excel."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tremorlens.data.errors import Choice, InputError
from tremorlens.data.events.catalogue import (
    OPTIONAL_ROLES,
    Catalogue,
    Layout,
    facts_of,
    ids_from_times,
)
from tremorlens.data.events.stored import row_counters
from tremorlens.data.plan import Plan
from tremorlens.data.report import ImportReport
from tremorlens.data.tables import TIME_ROLES, USUAL_NAMES, Table, find_columns, record_plan
from tremorlens.data.tables.bad_rows import list_rows
from tremorlens.data.tables.labels import require_no_possible_labels
from tremorlens.data.tables.markers import blank_markers
from tremorlens.data.tables.numbers import mostly_numbers, parse_numbers
from tremorlens.data.tables.quantities import HYPOCENTRE, parse_quantity, with_roles
from tremorlens.data.tables.table import Texts
from tremorlens.data.tables.time_roles import time_roles, with_time
from tremorlens.data.tables.times import Times, dated_rows, parse_times
from tremorlens.data.tables.writing import as_typed
from tremorlens.data.text import counted, listing

COLUMN_ROLES = {role: USUAL_NAMES[role] for role in ("id", "label", *OPTIONAL_ROLES)}
ROLES = (*COLUMN_ROLES, *TIME_ROLES)


def find_roles(table: Table, plan: Plan) -> dict[str, str]:
    """The columns of every role but the time."""
    plan = table.plan.over(plan)
    roles: dict[str, str] = {}
    for role, names in COLUMN_ROLES.items():
        try:
            roles |= find_columns(table, {role: names}, plan.with_columns(roles))
        except InputError:
            # Every column is kept, so nothing is lost where several hold a magnitude.
            if role != "magnitude" or role in plan.columns:
                raise
    # A column called "event" holds either ids or classes.
    if "label" not in roles and "id" in roles and not {"id", "label"} & set(plan.columns):
        named = table.text(roles["id"])
        if len(set(named)) <= len(named) / 3:
            roles["label"] = roles.pop("id")
    if not table.header and "label" not in plan.columns:
        taken = {*roles.values(), *time_roles(table, plan).values()}
        words = [c for c in table.columns if c not in taken and not mostly_numbers(table, c)]
        if len(words) == 1:
            roles["label"] = words[0]
    return roles


def propose_plan(table: Table, options: Plan, report: ImportReport, needs_times: bool) -> Table:
    """The table, with every role's column in its plan."""
    table = table.with_plan(table.plan.over(options))
    roles = find_roles(table, options)
    named: dict[str, str] = {role: roles[role] for role in ("id", "label") if role in roles}
    clock = time_roles(table, table.plan.with_columns(named))
    chosen = any(table.plan.columns.get(role) for role in TIME_ROLES)
    if len(clock) == 1 and not chosen and not (needs_times and "path" not in roles):
        [column] = clock.values()
        if _is_no_time(table, column):
            report.assumed.append(f"'{column}' holds plain numbers, not the events' times.")
            clock = {}
    roles = {role: column for role, column in roles.items() if column not in clock.values()}
    table = with_roles(table.with_plan(with_time(table.plan, clock)), roles)
    record_plan(table, report)
    if "label" not in table.plan.columns:
        require_no_possible_labels(table, list(table.plan.columns.values()))
        report.assumed.append(f"{table.name} has no column of classes: its events are unlabelled.")
    return table


def _is_no_time(table: Table, column: str) -> bool:
    """Beside features, a number called "time" may well be a duration."""
    if not mostly_numbers(table, column):
        return False
    try:
        return bool(
            len(parse_times(table, table.plan, ImportReport(), {"time": column}).unreadable)
        )
    except InputError:
        return True


def read_catalogue(
    table: Table,
    options: Plan,
    report: ImportReport,
    *,
    features: bool = False,
    needs_times: bool = True,
) -> Catalogue:
    table = propose_plan(table, options, report, needs_times)
    columns = {role: column for role, column in table.plan.columns.items() if column}
    roles = {role: column for role, column in columns.items() if role in COLUMN_ROLES}
    clock = {role: columns[role] for role in TIME_ROLES if role in columns}
    table, times = _dated(table, clock, report, needs_times and "path" not in roles)
    _check_hypocentres(table, roles, report)
    labels = _typed(table, roles.get("label"))
    ids = _ids(table, roles.get("id"), times, report)
    header = dict(zip(table.columns, table.header, strict=False))
    used, plan = list(clock.values()), table.plan
    layout = Layout(roles, used, header, plan.separator or "", plan.decimal or "", dict(plan.units))
    played = [f"{role} from '{column}'" for role, column in roles.items()]
    played += [f"time from {' + '.join(map(repr, used))}"] if used else []
    report.read.append(f"{table.name}: {counted(len(table), 'row')}; {', '.join(played)}.")
    facts = facts_of(ids, times, labels, "table", table.name, table.lines)
    record_plan(table, report)
    catalogue = Catalogue(table.frame, facts, layout)
    if not features:
        return catalogue
    return replace(catalogue, features=feature_columns(table, layout, report))


def _typed(table: Table, column: str | None) -> Texts:
    if column is None:
        return np.full(len(table), "", dtype=object)
    return np.array([as_typed(cell) for cell in table.text(column)], dtype=object)


def _dated(
    table: Table, clock: dict[str, str], report: ImportReport, required: bool
) -> tuple[Table, Times]:
    """The rows whose time can be read, and those times."""
    if not clock and not required:
        return table, np.full(len(table), np.datetime64("NaT", "ns"))
    parsed = parse_times(table, table.plan, report, clock)
    kept = dated_rows(parsed, report, allow_blank=not required)
    table = table.with_plan(parsed.plan)
    return (table, parsed.times) if kept.all() else (table.take(kept), parsed.times[kept])


def _check_hypocentres(table: Table, roles: dict[str, str], report: ImportReport) -> None:
    """They are read again from the cells when needed, so any question has to be asked now."""
    for role in HYPOCENTRE:
        if role in roles and len((numbers := parse_quantity(table, role, roles[role])).bad):
            list_rows(numbers.bad, table.lines, numbers.fault, report)
            report.assumed.append(f"Events whose {role} cannot be read are kept without one.")


def _ids(table: Table, column: str | None, times: Times, report: ImportReport) -> Texts:
    ids = _typed(table, column)
    blank = np.flatnonzero(ids == "")
    if not len(blank):
        return ids
    if np.isnat(times[blank]).any():
        if len(blank) < len(ids):
            raise InputError(f"{table.where(blank[0])}: '{column}' has no id.")
        ids[:], source = [str(number) for number in range(1, len(ids) + 1)], "its row number"
    else:
        ids[blank], source = ids_from_times(times[blank]), "its time"
    report.assumed.append(
        f"{table.name}: {counted(len(blank), 'row')} with no id. Each is named by {source}, "
        f"such as {ids[blank[0]]}."
    )
    return ids


def feature_candidates(table: Table, layout: Layout) -> list[str]:
    named = [layout.roles.get(role) for role in ("id", "label", "path", "station", "analyst")]
    skip = {*named, *layout.time_columns, *row_counters(layout)}
    # An exported table carries the earlier label, which would give the answer away.
    skip |= {"original_label", "reviewer", "decided_at", "note"}
    return [column for column in table.columns if column not in skip]


def feature_columns(table: Table, layout: Layout, report: ImportReport) -> pd.DataFrame:
    found, texts = {}, []
    role_of = {layout.roles[role]: role for role in HYPOCENTRE if role in layout.roles}
    for column in feature_candidates(table, layout):
        if column in role_of and not len(
            (own := parse_quantity(table, role_of[column], column)).bad
        ):
            numbers = own
        elif mostly_numbers(table, column):
            numbers = parse_numbers(table, column)
        else:
            texts.append(column)
            continue
        if len(numbers.bad):
            report.set_aside.append(
                f"{numbers.fault(numbers.bad[0])} So the column is kept, but is not a feature. "
                "If such cells are missing values, give them as missing markers."
            )
            report.offer(report.set_aside[-1], Choice("missing"))
            continue
        if len(numbers.infinite):
            report.set_aside.append(
                f"{table.name}, column '{column}': infinite, and so missing, on line "
                f"{listing(table.lines[numbers.infinite], 20)}."
            )
        found[column] = numbers.values
    if not found:
        why = f"{table.name} has no columns of numbers to use as features."
        raise InputError(" ".join([why, *report.set_aside[-1:]]))
    report.read.append(f"{counted(len(found), 'feature')}: {listing(found)}.")
    if texts:
        report.set_aside.append(f"Kept, but not numbers and so not features: {listing(texts)}.")
    missing = blank_markers(list(found.values()), table.plan, report)
    record_plan(table.with_plan(replace(table.plan, missing=missing)), report)
    return pd.DataFrame(found)
