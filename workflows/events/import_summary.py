"""What an import of events does, in counts and in sentences."""

from collections import Counter

import numpy as np

from tremorlens.data.events.catalogue import Catalogue
from tremorlens.data.events.embeddings import Embeddings
from tremorlens.data.events.identity import in_period
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.events.updating import Update
from tremorlens.data.report import ImportReport
from tremorlens.data.text import counted, listing
from tremorlens.workflows.core.pending import ImportCounts
from tremorlens.workflows.events.state import LabelState, labelling


def counts_of(update: Update) -> ImportCounts:
    new = update.size - update.known
    return ImportCounts(new, len(update.rows) - new, len(update.changed), len(update.removed))


def embedding_counts(found: Embeddings, earlier: StoredEvents | None) -> ImportCounts:
    if earlier is None or earlier.embeddings is None:
        return ImportCounts(new=len(found.rows))
    had = np.flatnonzero(~np.isnan(earlier.embeddings).all(axis=1))
    fresh = found.changes_to(earlier.embedding_names, earlier.embeddings)
    matched, changed = (int(np.isin(part.rows, had).sum()) for part in (found, fresh))
    removed = 0 if fresh.names == earlier.embedding_names else len(had) - matched
    return ImportCounts(len(found.rows) - matched, matched, changed, removed)


def report_classes(catalogue: Catalogue, report: ImportReport) -> None:
    counts = Counter(catalogue.labels)
    unlabelled = counts.pop("", 0)
    parts = []
    if counts:
        parts.append(listing([f"{label} ({n:,})" for label, n in counts.most_common()], 12))
    if unlabelled:
        parts.append(f"{unlabelled:,} with no label")
    report.read.append(f"{counted(len(catalogue), 'event')}: {'; '.join(parts)}.")


def _report_labels(update: Update, state: LabelState, report: ImportReport) -> None:
    """Each label that the source changed is an adopted correction, a conflict, or neither."""
    adopted, conflicts, others = [], [], []
    for row in update.relabelled.tolist():
        before, label = state.source.codes[row], update.labels[row]
        edit = f"{update.ids[row]} ({before or 'none'} to {label or 'none'})"
        decisions = labelling(state.history.get(row, ()))
        if not decisions:
            others.append(edit)
        elif not state.classes.together(decisions[-1].label, label):
            conflicts.append(edit)
        elif state.changed[row]:
            adopted.append(edit)
    if adopted:
        report.read.append(
            f"The source has adopted {counted(len(adopted), 'correction')}: {listing(adopted, 3)}."
        )
    if others:
        report.read.append(
            f"The source changed {counted(len(others), 'label')} that nobody has reviewed: "
            f"{listing(others, 3)}."
        )
    if conflicts:
        report.read.append(
            f"{counted(len(conflicts), 'conflict')}, where the source now differs from a "
            f"reviewer's decision: {listing(conflicts, 3)}. See “To settle” in Review."
        )
    elif adopted or others:
        report.read.append("There is no conflict with a reviewer's decision.")


def report_update(update: Update, state: LabelState, report: ImportReport) -> None:
    earlier, copy, counts = update.earlier, update.copy, counts_of(update)
    assert earlier is not None and copy is not None
    report.read.append("Every decision is kept.")
    if pairs := [f"{earlier.ids[row]} is now {update.ids[row]}" for row in update.renamed]:
        report.read.append(
            f"Recognised {counted(len(pairs), 'event')} with a revised id: {listing(pairs, 3)}."
        )
    for rows, lead in (
        (update.retimed, "The source revised the time of"),
        (update.removed, "The source has deleted"),
        (update.restored, "The source has brought back"),
    ):
        if len(rows):
            names = listing(update.ids[rows], 3)
            report.read.append(f"{lead} {counted(len(rows), 'event')}: {names}.")
    _report_labels(update, state, report)
    if counts.matched and (absent := np.count_nonzero(update.unlisted)):
        sentence = f"Kept {counted(int(absent), 'earlier event')} that this copy lacks."
        if in_period(earlier.times[update.unlisted], copy.times).any():
            sentence += " It is read as a part of the catalogue, not as a whole copy."
        report.assumed.append(sentence)
