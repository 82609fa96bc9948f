"""Recording decisions and class edits, and taking them back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tremorlens.data.errors import InputError
from tremorlens.data.store.changes import append_change
from tremorlens.data.store.decisions import append_decisions, reviewer_of
from tremorlens.data.store.records import Change, ChangeKind, Decision, Operation, checked_text
from tremorlens.workflows.core.access import acting_name
from tremorlens.workflows.core.class_edits import ClassEdit, Records, edited, reverted, with_class
from tremorlens.workflows.core.classes import Classes
from tremorlens.workflows.core.contents import DatasetContents

MAX_NOTE_LENGTH = 10_000


class DatasetLabels(DatasetContents):
    """The classes of a data set, and the decisions on its events or spans."""

    def classes(self) -> Classes:
        """Return the classes as they stand.

        Returns
        -------
        Classes
            Their ``names`` and ``colours``, in the order of their keys.
        """
        return self.changes().classes

    def class_records(self) -> Records:
        """One record for each code, so merged classes have several."""
        return self.changes().class_records()

    def source_codes(self) -> set[str]:
        """The class codes that the standing imports use."""
        return set()

    def codes_in_use(self) -> set[str]:
        return self.live.source_codes() | self.history().codes_decided

    def _edit_classes(self, edit: Callable[[Records], Records], undoes: int | None = None) -> None:
        self.check_may_change()
        with self.store.writing() as db:
            before = self.class_records()
            after = edit(before)
            if undoes or list(after) != list(before):
                kind: ChangeKind = "undo" if undoes else "class-edit"
                who = acting_name("")
                append_change(db, self.record.id, kind, who, undoes=undoes, classes=after)

    def edit_classes(self, edits: Sequence[ClassEdit], added: Sequence[str] = ()) -> None:
        """Make the edits and add the named classes, all or none."""

        def edit(records: Records) -> Records:
            removes = any(entry.remove for entry in edits)
            records = edited(records, edits, self.codes_in_use() if removes else ())
            for name in added:
                records = with_class(records, name)
            return records

        self._edit_classes(edit)

    def last_class_edit(self) -> Change | None:
        return next(reversed(self.changes().standing("class-edit")), None)

    def undo_class_edit(self) -> bool:
        """Take back the latest change to the classes: any edit, a new class or a removal.

        Returns
        -------
        bool
            False if there is no such change.
        """
        if (last := self.last_class_edit()) is None:
            return False
        before, after = self.changes().class_records(before=last), last.classes or ()
        self._edit_classes(
            lambda now: reverted(now, before, after, self.codes_in_use()), undoes=last.number
        )
        return True

    def decisions(self) -> list[Decision]:
        """The whole log, with whatever other threads and processes have added."""
        return self.history().decisions

    def standing(self) -> list[Decision]:
        """The decisions that have not been undone, oldest first."""
        return self.history().standing

    def revision(self) -> int:
        """Rises with every decision and undo."""
        return self.history().revision

    def check_targets(self, operation: Operation) -> None:
        """Raise InputError unless the operation names events or spans of this data set."""
        raise InputError(f"“{self.name}” has no labels to decide on.")

    def keeping_own_codes(self, operation: Operation) -> list[Operation]:
        """Split a decision for a merged class, so that what is in that class keeps its own code.

        Otherwise "keep" would move an event to the other class, once the two are parted again.
        """
        return [operation]

    def _checked(self, operation: Operation) -> Operation:
        if len(operation.note) > MAX_NOTE_LENGTH:
            raise InputError(f"A note can hold {MAX_NOTE_LENGTH:,} characters at most.")
        if (operation.second or operation.second_name) and operation.action != "label":
            raise InputError("A second class needs a first one.")
        if operation.spans_ns and (operation.second or operation.second_name or operation.marks):
            raise InputError("Only a decision on events can have a second class or marks.")
        if operation.action != "undo":
            self.check_targets(operation)
        reviewer = checked_text(acting_name(operation.reviewer), "A reviewer")
        return replace(operation, reviewer=reviewer)

    def _with_codes(
        self, operations: Sequence[Operation], colours: Mapping[str, str]
    ) -> tuple[list[Operation], Records | None]:
        """The operations as they are stored, and the classes if they add any."""
        changes, resolved = self.changes(), []
        records, classes = changes.class_records(), changes.classes

        def code_for(code: str, name: str) -> str:
            nonlocal records, classes
            if not code and classes.find(name) is None:
                records = with_class(records, name, colours.get(name))
                classes = Classes.of(records)
            code = code or classes.find(name) or ""
            if code not in classes.position:
                raise InputError(f"“{self.name}” has no class “{code}”.")
            return code

        for operation in operations:
            if operation.action != "label":
                resolved.append(operation)
                continue
            code, second = code_for(operation.label, operation.class_name), ""
            if operation.second or operation.second_name:
                second = code_for(operation.second, operation.second_name)
            if second == code:
                raise InputError(f"“{classes.name_of(code)}” cannot be both classes of an event.")
            operation = replace(operation, label=code, class_name="", second=second, second_name="")
            is_merged = sum(classes.together(code, other) for other in classes.position) > 1
            resolved += self.keeping_own_codes(operation) if is_merged else [operation]
        return resolved, None if classes is changes.classes else records

    def record_operations(
        self, operations: Sequence[Operation], colours: Mapping[str, str] | None = None
    ) -> None:
        """Save operations, all or none. They are on disk when this returns; repeats are ignored.

        ``colours`` are for the classes that they add, by name.
        """
        self.check_may_change()
        checked, key = list(dict.fromkeys(map(self._checked, operations))), self.record.id
        with self.store.writing() as db:
            fresh = [entry for entry in checked if reviewer_of(db, key, entry.id) is None]
            resolved, classes = self._with_codes(fresh, colours or {})
            if classes is not None:
                append_change(db, key, "classes", resolved[0].reviewer, classes=classes)
            append_decisions(db, key, resolved)

    def undo_steps(self, reviewer: str) -> list[str]:
        """The ids of the reviewer's standing operations, oldest first."""
        name = acting_name(reviewer)
        return list(dict.fromkeys(d.operation for d in self.standing() if d.reviewer == name))

    def latest_step(self, reviewer: str) -> list[Decision]:
        """The rows of the operation that ``undo`` would take back; none if there is none."""
        steps = self.undo_steps(reviewer)[-1:]
        return [decision for decision in self.standing() if decision.operation in steps]

    def undo(self, reviewer: str) -> bool:
        """Take back a reviewer's latest decision, however many events or spans it covered.

        Parameters
        ----------
        reviewer
            Whose decision to take back. Nobody can undo another's.

        Returns
        -------
        bool
            False if the reviewer has no decision left to undo.
        """
        if steps := self.undo_steps(reviewer):
            self.record_operations([Operation("undo", reviewer, undoes=steps[-1])])
        return bool(steps)
