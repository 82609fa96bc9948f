"""A table with a column of probabilities for each class, as another program saves it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tremorlens.data.errors import InputError
from tremorlens.data.report import ImportReport
from tremorlens.data.store.records import checked_text
from tremorlens.data.tables import Table
from tremorlens.data.tables.bad_rows import set_aside
from tremorlens.data.tables.columns import name_key, named_column, two_columns, which_column
from tremorlens.data.tables.markers import given_markers
from tremorlens.data.tables.numbers import Numbers, mostly_numbers, parse_numbers
from tremorlens.data.text import counted, listing

Values = NDArray[np.float64]

ROUNDING = 0.01
"""How far each probability may be from its true value, since files keep as few as two decimals."""
_WORD = (
    r"probabilit(?:y|ies|[eéaà])|probabilidade?|predict(?:ion|ed)?|posterior|confidence|softmax"
    r"|proba|probs?|scores?|preds?|class|conf|pr|p"
)
_BEFORE = re.compile(rf"(?:{_WORD})(?:[\W_]+(?:of[\W_]+)?|(?-i:(?=[A-Z\d])))", re.IGNORECASE)
_AFTER = re.compile(rf"(?:[\W_]+|(?-i:(?=[A-Z][a-z])))(?:{_WORD})\W*$", re.IGNORECASE)
_PERCENT = re.compile(r"[\s_]*[(\[]?(%|pct|percent)[)\]]?$", re.IGNORECASE)


@dataclass(frozen=True)
class KnownClasses:
    """A data set's classes. ``find`` gives the code for a name, a former name or a code."""

    names: Sequence[str]
    find: Callable[[str], str | None]
    name_of: Callable[[str], str]

    def code_for(self, text: str) -> str | None:
        """Like ``find``, and spacing and punctuation do not count either."""
        alike = [name for name in self.names if name_key(name) == name_key(text) != ""]
        return self.find(text) or (self.find(alike[0]) if len(alike) == 1 else None)


@dataclass(frozen=True)
class ClassProbabilities:
    """``values`` has a column for each of ``codes``. A row adds to 1, or is NaN if it has none."""

    codes: list[str]
    values: Values


def _bare_names(column: str) -> list[str]:
    """``prob_class_VT`` may name the class prob_class_VT, class_VT or VT, in that order."""
    names = [column, _PERCENT.sub("", column[:200])]
    for _ in range(3):
        before = _BEFORE.match(names[-1])
        bare = names[-1][before.end() :] if before else _AFTER.sub("", names[-1])
        names.append(bare.strip(" ()[]'\""))
    return names


def _chosen_columns(table: Table, classes: KnownClasses, roles: Collection[str]) -> dict[str, str]:
    """By class code, the column that the plan gives it; "" for none. ``roles`` are no classes."""
    codes = {role: classes.code_for(role) for role in table.plan.columns if role not in roles}
    chosen: dict[str, str] = {}
    for role, code in codes.items():
        if code is not None:
            column = table.plan.columns[role]
            chosen.setdefault(code, column and named_column(table, column, role))
    return chosen


def _named_columns(table: Table, free: Sequence[str], classes: KnownClasses) -> dict[str, str]:
    """By class code, the column that is named after it."""
    rivals = defaultdict(list)
    for column in free:
        if code := next(filter(None, map(classes.code_for, _bare_names(column))), None):
            rivals[code].append(column)
    for code, columns in rivals.items():
        if len(columns) > 1:
            raise two_columns(table, classes.name_of(code), columns)
    return {code: columns[0] for code, columns in rivals.items()}


def _numbers(table: Table, column: str) -> Numbers:
    numbers = parse_numbers(table, column)
    numbers.values[np.isin(numbers.values, [*given_markers(table.plan)])] = np.nan
    return numbers


def _totals(values: Values) -> Values:
    """The sums of the rows that have every value, and not only zeros."""
    totals = values.sum(axis=1)
    return totals[totals > 0]


def _adds_to(total: float, values: Values) -> bool:
    totals = _totals(values)
    close = np.abs(totals / total - 1) <= ROUNDING * values.shape[1]
    return bool(len(totals)) and close.mean() > 0.9


def _full_scale(numbers: Sequence[Numbers], values: Values) -> float:
    """100 for percentages, and otherwise 1."""
    marked = any(one.unit == "%" or _PERCENT.search(one.column) for one in numbers)
    return 100 if marked or _adds_to(100, values) else 1


def _spare_columns(table: Table, free: Sequence[str], scale: float) -> list[str]:
    """The columns that could hold probabilities. Whole numbers, such as a fold's, do not."""
    spare = []
    for column in free:
        if mostly_numbers(table, column):
            values = parse_numbers(table, column).values
            values = values[~np.isnan(values)]
            if ((values >= 0) & (values <= scale)).all() and (values % 1).any():
                spare.append(column)
    return spare


def classes_named_in(table: Table, roles: Mapping[str, str]) -> KnownClasses:
    """The classes that a table's columns name, for a data set that has none yet."""
    free = [column for column in table.columns if column not in roles.values()]
    # A column called "score" is the call's, but P is a usual name for a class.
    free = [column for column in free if len(column) < 3 or not re.fullmatch(_WORD, column.lower())]
    spare = _spare_columns(table, free, 100)
    values = np.array([_numbers(table, column).values for column in spare]).T
    names = spare
    for shorter in zip(*map(_bare_names, spare), strict=True):
        if all(new and new != old for new, old in zip(shorter, names, strict=True)):
            names = list(shorter)  # only a word that all have is no part of a name
    is_distinct = len({name.casefold() for name in names}) == len(names) > 1
    if not (is_distinct and (_adds_to(1, values) or _adds_to(100, values))):
        raise InputError(
            f"The data set has no classes yet, and the numbers in {table.name} do not add to 1. "
            "Keep only a column for each class, or add the classes first."
        )
    for name in names:
        checked_text(name, "A class")
    return KnownClasses(names, lambda text: text if text in names else None, str)


def _which_columns(table: Table, lacking: Sequence[str], spare: Sequence[str]) -> InputError:
    return InputError(
        f"{table.name} has no column named after {listing(lacking)}. Its other probabilities "
        f"are in {listing([repr(column) for column in spare])}. For each class, choose its "
        "column, or none.",
        *(which_column(table, name, [*spare, ""]) for name in lacking),
    )


def find_class_columns(
    table: Table, classes: KnownClasses, roles: Mapping[str, str]
) -> dict[str, str]:
    """By class code, its column; "" where the user said that it has none.

    ``roles`` are the columns of the id or the time.
    """
    chosen = _chosen_columns(table, classes, roles)
    if len(given := [column for column in chosen.values() if column]) > len(set(given)):
        raise InputError(f"One column of {table.name} was chosen for two classes.")
    free = [c for c in table.columns if c not in {*roles.values(), *given}]
    free = [column for column in free if mostly_numbers(table, column)]
    unchosen = KnownClasses(
        classes.names,
        lambda text: None if (code := classes.find(text)) in chosen else code,
        classes.name_of,
    )
    return _named_columns(table, free, unchosen) | chosen


def _in_range(
    table: Table, numbers: Sequence[Numbers], values: Values, report: ImportReport
) -> NDArray[np.bool_]:
    """Set aside the few rows that hold something other than probabilities, or refuse many."""
    unread = np.zeros(values.shape, dtype=bool)
    for position, one in enumerate(numbers):
        unread[one.bad, position] = unread[one.infinite, position] = True
    wrong = unread | (values < -ROUNDING) | (values > 1 + ROUNDING)

    def fault(row: int) -> str:
        position = int(wrong[row].argmax())
        if unread[row, position]:
            return numbers[position].fault(row)
        why = "is not a probability from 0 to 1. If the table holds logits, apply softmax first."
        return table.fault(row, numbers[position].column, why)

    choices = [one.as_missing() for one in numbers if len(one.bad)][:1]
    return set_aside(np.flatnonzero(wrong.any(axis=1)), table.lines, fault, report, *choices)


def _with_blanks_as_zero(table: Table, values: Values, report: ImportReport) -> Values:
    """A blank is 0 where the rest of its row adds to 1. Any other row with a blank is left out."""
    blank = np.isnan(values)
    partly = blank.any(axis=1) & ~blank.all(axis=1)
    is_whole = np.abs(np.nansum(values, axis=1) - 1) <= ROUNDING * values.shape[1]
    if (incomplete := partly & ~is_whole).any():
        report.set_aside.append(
            f"{counted(incomplete.sum(), 'row')} in which a probability is blank: line "
            f"{listing(table.lines[incomplete], 20)}."
        )
    return np.where(blank & (partly & is_whole)[:, None], 0, values)


def read_probabilities(
    table: Table,
    classes: KnownClasses,
    columns: Mapping[str, str],
    roles: Mapping[str, str],
    report: ImportReport,
) -> ClassProbabilities:
    """``columns`` are those of ``find_class_columns``, and ``roles`` those of the id or time."""
    used = {code: column for code, column in columns.items() if column}
    others = [c for c in table.columns if c not in {*roles.values(), *used.values()}]
    lacking = [name for name in classes.names if name not in map(classes.name_of, columns)]
    if not used:
        if spare := _spare_columns(table, others, 100):
            raise _which_columns(table, lacking or classes.names, spare)
        raise InputError(
            f"{table.name} has no column of probabilities. It needs one for each class, named "
            f"after it: {listing(classes.names)}. Its columns are {listing(table.columns, 20)}."
        )
    numbers = [_numbers(table, column) for column in used.values()]
    values = np.column_stack([one.values for one in numbers])
    scale = _full_scale(numbers, values)
    values, codes = values / scale, list(used)
    is_whole = _adds_to(1, values)
    if lacking and not is_whole and (spare := _spare_columns(table, others, scale)):
        raise _which_columns(table, lacking, spare)
    values[~_in_range(table, numbers, values, report)] = np.nan
    values = _with_blanks_as_zero(table, values.clip(0, 1), report)
    leaves_a_rest = (_totals(values) <= 1 + ROUNDING * len(codes)).all()
    if len(lacking) == 1 and not is_whole and leaves_a_rest:
        report.assumed.append(f"{lacking[0]} has no column, so it gets what is left of 1.")
        codes.append(classes.find(lacking.pop()) or "")
        values = np.column_stack([values, (1 - values.sum(axis=1)).clip(0)])
    elif not is_whole:
        report.assumed.append(
            "The classes' scores do not add to 1, so each was divided by the sum of its row."
        )
    if len(set(map(classes.name_of, codes))) < 2:
        raise InputError(
            f"{table.name} has probabilities for {classes.name_of(codes[0])} alone. A model needs "
            f"a column for each class that it tells apart: {listing(classes.names)}."
        )
    _report_columns(table, classes, used, others, report)
    totals = values.sum(axis=1, keepdims=True)
    return ClassProbabilities(codes, values / np.where(totals > 0, totals, np.nan))


def _report_columns(
    table: Table,
    classes: KnownClasses,
    used: Mapping[str, str],
    others: Sequence[str],
    report: ImportReport,
) -> None:
    sources = [f"{classes.name_of(code)} from '{column}'" for code, column in used.items()]
    report.read.append(f"{table.name}: {counted(len(table), 'row')}; {listing(sources, 30)}.")
    if others:
        names = listing([repr(column) for column in others], 20)
        report.set_aside.append(f"The columns that name no class of the data set: {names}.")
