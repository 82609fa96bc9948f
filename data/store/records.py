"""What the store holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple
from uuid import uuid4

from tremorlens.data.errors import InputError

Action = Literal["label", "unsure", "undo"]
ChangeKind = Literal[
    "import",  # events, samples or earthquakes
    "migrated",  # all that was imported under store format 1, in one folder
    "opinions",
    "predictions",  # a model's probabilities; with no folder, the model's removal
    "sample",  # a blind sample was drawn
    "overrule",  # a person chose to use a stretch of a station's samples, or to leave it out
    "class-edit",
    "classes",  # the classes changed as a result of something else, such as a decision
    "rename",  # the details hold the data set's former name
    "forget-source",  # the details hold the source's key
    "undo",
]

MAX_NAME_LENGTH = 100
# The ranking holds arrays of classes by events, and of classes by classes.
MAX_CLASSES = 1000


def checked_text(name: str, what: str) -> str:
    """A name for ``what``, such as "A class", without the spaces around it."""
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"{what} needs a name of 1 to {MAX_NAME_LENGTH} characters on one line.")
    return name


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class DatasetRecord:
    """``kind`` is ``events``, ``series`` or ``earthquakes``."""

    id: int
    name: str
    kind: str
    simulated: bool


class Pin(NamedTuple):
    """A class's reference event, by the id that it had just after the change ``after_change``."""

    event_id: str
    after_change: int


@dataclass(frozen=True)
class ClassRecord:
    """Files and decisions hold the ``code``, which never changes; people see the ``name``.

    Codes that share a name are one class. Those that took the name of another are ``merged``, and
    show that one's colour. ``format_codes`` gives the class's code or type in a file format, where
    the user has chosen one. ``definition`` and ``pins`` say what the class means, in words and by
    example.
    """

    code: str
    name: str
    colour: str
    merged: bool = False
    format_codes: Mapping[str, str] = field(default_factory=dict)
    definition: str = ""
    pins: tuple[Pin, ...] = ()


@dataclass(frozen=True)
class Change:
    """A step in a data set's history that is not a decision.

    It comes after the decision ``after_revision``, and after the changes with a lower ``number``.
    ``folder`` holds what an import added. ``classes`` is the whole list from this step on, or None
    if the step leaves it as it was. The report and the details are read when they are needed.
    """

    number: int
    after_revision: int
    kind: ChangeKind
    made_at: str
    reviewer: str
    undoes: int | None
    folder: str
    classes: Sequence[ClassRecord] | None


class Vote(NamedTuple):
    """An opinion that was given elsewhere, and imported after the decision ``after_revision``.

    ``labels`` are the class codes that the reviewer thought possible; none means unsure.
    """

    event_id: str
    reviewer: str
    labels: tuple[str, ...]
    after_revision: int = 0


class Decision(NamedTuple):
    """One row of the log, about one event or one span [start_ns, end_ns)."""

    revision: int
    operation: str
    action: Action
    event_id: str | None
    start_ns: int | None
    end_ns: int | None
    label: str
    undoes: str
    reviewer: str
    decided_at: str
    seen: int | None
    suggestion: str
    note: str
    origin: str
    mode: str
    second: str = ""
    marks: str = ""


@dataclass(frozen=True)
class Operation:
    """One act of a reviewer, saved and undone as a whole, however many events or spans it covers.

    ``label``, ``second`` and ``suggestion`` are class codes, and ``marks`` is from
    ``joined_marks``. ``seen`` is the revision that was on screen and ``origin`` the browser tab:
    together they tell a conflict from a change of mind. ``mode`` says how the reviewer came to it,
    such as ``group`` or ``audit``.

    In place of the codes, ``class_name`` and ``second_name`` can give the classes as typed; a new
    name becomes a class.
    Operations that share an ``id`` and are recorded together are one act with several labels.
    """

    action: Action
    reviewer: str
    label: str = ""
    event_ids: tuple[str, ...] = ()
    spans_ns: tuple[tuple[int, int], ...] = ()
    undoes: str = ""
    seen: int | None = None
    suggestion: str = ""
    note: str = ""
    origin: str = ""
    mode: str = ""
    class_name: str = ""
    second: str = ""
    second_name: str = ""
    marks: str = ""
    id: str = field(default_factory=lambda: uuid4().hex)

    def rows(self, decided_at: str) -> list[Decision]:
        """The log rows, before the store numbers them."""
        blank = Decision(
            revision=0,
            operation=self.id,
            action=self.action,
            event_id=None,
            start_ns=None,
            end_ns=None,
            label=self.label,
            undoes=self.undoes,
            reviewer=self.reviewer,
            decided_at=decided_at,
            seen=self.seen,
            suggestion=self.suggestion,
            note=self.note,
            origin=self.origin,
            mode=self.mode,
            second=self.second,
            marks=self.marks,
        )
        rows = [blank._replace(event_id=event_id) for event_id in self.event_ids]
        rows += [blank._replace(start_ns=start, end_ns=end) for start, end in self.spans_ns]
        return rows or [blank]


def as_one_step(operations: Sequence[Operation]) -> list[Operation]:
    """The operations under one id, so that one undo takes them all back."""
    return [replace(operation, id=operations[0].id) for operation in operations]
