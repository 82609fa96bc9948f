"""The files of one import of events, sorted by what they are."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tremorlens.data.events.companions import Companions
from tremorlens.data.events.sources import Sources
from tremorlens.data.events.stored import StoredEvents
from tremorlens.data.options import ReadOptions
from tremorlens.workflows.events.signals import SignalSource

PLAIN_NAMES = {"catalog", "catalogue", "metadata", "events", "labels", "features", "select"}
"""Names of files that say nothing about their data set."""


@dataclass(frozen=True, kw_only=True)
class EventFiles:
    """``features`` says whether the catalogue's columns of numbers describe the events.

    Any file of no known format may be a waveform. So those among the ``sources`` count as the
    import's evidence only where it ``names_waveforms``.
    """

    sources: Sources
    companions: Companions
    signals: SignalSource
    options: ReadOptions
    features: bool
    matrix: Path | None
    embeddings: Path | None
    names_waveforms: bool = False
    unchanged: Collection[str] = ()
    """Which of ``picks``, ``stations`` and ``embeddings`` an update has read before.

    They serve only new events, so that they take nothing back that a later import brought.
    """

    @property
    def brings_waveforms(self) -> bool:
        return bool(self.signals.roots or self.signals.service or self.names_waveforms)

    @property
    def evidence(self) -> str:
        """What the files compare events by, or "". Features give way to waveforms."""
        if self.matrix:
            return "dissimilarities"
        return "waveforms" if self.brings_waveforms else "features" if self.features else ""

    def has_evidence_of(self, stored: StoredEvents) -> bool:
        """Whether the files bring no other kind of evidence than the data set has."""
        kinds = ["", *stored.evidence, *(["features"] if stored.embedding_names else [])]
        return not stored.evidence or self.evidence in kinds

    def can_join(self, stored: StoredEvents) -> bool:
        """Features can also sit beside waveforms, whichever came first."""
        both = {self.evidence, *stored.evidence}
        return self.has_evidence_of(stored) or both == {"features", "waveforms"}
