"""Opinions that were given elsewhere, and how far reviewers agree."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from tremorlens.data.inputs import TableInput
from tremorlens.data.options import ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.data.report import ImportReport
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.opinions import pending_opinions

if TYPE_CHECKING:
    from tremorlens.workflows.events.agreement import Agreement


class EventOpinions(EventsDataset):
    def import_opinions(
        self,
        path: TableInput,
        reviewers: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        plans: Mapping[str, Plan] | None = None,
        *,
        dry_run: bool = False,
    ) -> ImportReport:
        """Add opinions that were given elsewhere, all or none. They never change a label.

        Parameters
        ----------
        path
            A file or DataFrame with an event id and a column for each reviewer, or with the columns
            ``event_id``, ``reviewer`` and ``label``.
        reviewers
            Read only these reviewers' opinions.
        columns
            The column for a role (``id``, ``reviewer`` or ``label``), where its name is unusual.
        plans
            How to read the file, as for ``Project.import_events``.
        dry_run
            Only read the file and report.

        Returns
        -------
        ImportReport
            What was read and what was set aside.
        """
        options = ReadOptions(columns=columns or {}, plans=plans or {})
        pending = pending_opinions(self, path, reviewers, options)
        if not dry_run:
            pending.run()
        return pending.preview.report

    def agreement(self) -> "Agreement":
        """Measure how far the reviewers agree, from their independent opinions.

        Returns
        -------
        Agreement
            Krippendorff's ``alpha`` overall, and tables by ``reviewers``, ``pairs`` and
            ``classes``, the last two with Cohen's kappa.
        """
        from tremorlens.workflows.events.agreement import agreement

        return agreement(self)
