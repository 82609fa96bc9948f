"""An import of events from the Data page, and the settings that the page offers for it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tremorlens.data.errors import InputError
from tremorlens.data.events import seisbench, swarm
from tremorlens.data.events.catalogue import Layout
from tremorlens.data.events.companions import sort_with_companions
from tremorlens.data.events.sources import TITLES, Sources, kind_of, read_sources
from tremorlens.data.events.tabular import feature_candidates, find_roles
from tremorlens.data.options import ReadOptions
from tremorlens.data.remembered import remember
from tremorlens.data.report import ImportReport
from tremorlens.data.tables import Table, time_columns
from tremorlens.data.tables.numbers import mostly_numbers
from tremorlens.data.text import listing
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.pending import PendingImport
from tremorlens.workflows.core.plans import remembering
from tremorlens.workflows.core.progress import report_progress
from tremorlens.workflows.core.settings import Setting
from tremorlens.workflows.events.adding import pending_import
from tremorlens.workflows.events.dataset import EventsDataset
from tremorlens.workflows.events.destination import Destination
from tremorlens.workflows.events.import_files import PLAIN_NAMES, EventFiles
from tremorlens.workflows.events.signals import SignalSource, selection_of

_HYPOCENTRE = ("latitude", "longitude", "depth", "magnitude")
_NO_FILE = "/"  # no file has this name
_MOST_OFFERED = 20


def _plain_table(sources: Sources) -> Table | None:
    return next((table for table in sources.tables.values() if not swarm.is_swarm(table)), None)


def _has_evidence(sources: Sources) -> bool:
    return bool(sources.waveforms or sources.matrices or sources.seisbench_files(confined=True))


def _numeric(table: Table, options: ReadOptions) -> tuple[list[str], Layout]:
    header = dict(zip(table.columns, table.header, strict=False))
    layout = Layout(find_roles(table, options), list(time_columns(table, table.plan)), header)
    return [c for c in feature_candidates(table, layout) if mostly_numbers(table, c)], layout


def has_features(sources: Sources, options: ReadOptions) -> bool:
    """Whether an upload is more likely a feature table than a catalogue awaiting waveforms."""
    table = _plain_table(sources)
    if table is None or _has_evidence(sources) or seisbench.is_seisbench(table):
        return False
    numeric, layout = _numeric(table, options)
    located = [layout.roles[role] for role in _HYPOCENTRE if role in layout.roles]
    if not layout.time_columns:
        return bool(numeric)
    return "latitude" not in layout.roles and len(set(numeric) - set(located)) >= 3


def _embedding_candidates(
    project: ProjectFolder, files: Sequence[Path], name: str | None
) -> list[Path]:
    """The files that could hold embeddings, for events that come with them or are here already."""
    kinds = {path: kind_of(path) for path in files}
    has_waveforms = "waveform" in kinds.values()
    tables = [path for path, kind in kinds.items() if kind in ("table", "matrix")]
    catalogues = [path for path, kind in kinds.items() if kind in ("table", *TITLES)]
    can_attach = not has_waveforms and any(
        name in (None, dataset.name) and "waveforms" in dataset.stored.evidence
        for dataset in project.filled(EventsDataset)
    )
    has_catalogue = has_waveforms and len({*tables, *catalogues}) > 1
    return tables[:_MOST_OFFERED] if can_attach or has_catalogue else []


def _embeddings_file(candidates: Sequence[Path], chosen: str) -> Path | None:
    """The file whose name was chosen. By default, one whose name says that it holds embeddings."""
    for path in candidates:
        if path.name == chosen or (not chosen and "embed" in path.stem.casefold()):
            return path
    return None


def settings(
    project: ProjectFolder,
    files: Sequence[Path],
    name: str | None,
    options: ReadOptions,
    embeddings: str,
) -> list[Setting]:
    """Those that make sense for these files, with the file of ``embeddings`` that was chosen."""
    offered, candidates = [], _embedding_candidates(project, files, name)
    embedded = _embeddings_file(candidates, embeddings)
    if candidates:
        names = {_NO_FILE: "No file"} | {path.name: path.name for path in candidates}
        default = embedded.name if embedded else _NO_FILE
        offered.append(Setting("embeddings", "Embeddings from", default, names))
    if not (others := [path for path in files if path != embedded]):
        return offered
    sources, _ = sort_with_companions([], others, options.without_file(embedded), ImportReport())
    table, features = _plain_table(sources), not embedded and has_features(sources, options)
    may_compare = (sources.waveforms or not _has_evidence(sources)) and not embedded
    if table is not None and may_compare and _numeric(table, options)[0]:
        uses = {"yes": "Compare events by them", "no": "Only keep them"}
        offered.append(Setting("features", "Columns of numbers", "yes" if features else "no", uses))
    if not _has_evidence(sources) and not features:
        offered.append(Setting("service", "Fetch waveforms from"))
    if not sources.matrices and not features:
        offered.append(Setting("channels", "Only these channels", example="*Z"))
        offered.append(Setting("window", "Seconds before and after", example="10 60"))
    return offered


def _uploaded_name(catalogues: Sequence[Path]) -> str:
    """The catalogue's own name if that says something, else that of the zip it came in."""
    own = catalogues[0].stem if len(catalogues) == 1 else "events"
    zips = [p.stem for path in catalogues[:1] for p in path.parents if p.suffix == ".unzipped"]
    return zips[0] if zips and own.casefold() in PLAIN_NAMES else own


@contextmanager
def pending_files(
    project: ProjectFolder,
    files: Sequence[Path],
    name: str | None,
    options: ReadOptions,
    *,
    features: str = "",
    embeddings: str = "",
    service: str = "",
    channels: str = "",
    window: str = "",
    merge: bool = False,
) -> Iterator[PendingImport[EventsDataset]]:
    """Read an upload. No name inside its files can reach a file that is not among them.

    The caller answers for ``service``: it must be one that the operator allows.
    """
    report, options = ImportReport(), remembering(options, project, EventsDataset, name)
    report_progress("Reading the catalogue")
    embedded = _embeddings_file(_embedding_candidates(project, files, name or None), embeddings)
    others = [path for path in files if path != embedded]
    sources, companions = sort_with_companions([], others, options.without_file(embedded), report)
    if len(sources.matrices) > 1:
        raise InputError(f"Give one matrix, not {listing([p.name for p in sources.matrices])}.")
    matrix = next(iter(sources.matrices), None)
    is_guessed = not (features or service or embedded)
    as_features = has_features(sources, options) if is_guessed else features == "yes"
    report.remembered = remember(
        [],
        options,
        [service] if service else [],
        {"embeddings": [embedded] if embedded else []},
        features=as_features,
        matrix=False,
        window=window,
        channels=channels,
        signs_in=False,
    )
    attachments = sources.waveforms or matrix or embedded or companions
    if not (sources.catalogues or (project.records("events") and attachments)):
        read_sources(sources, options, report)
    sorted_files = EventFiles(
        sources=sources,
        companions=companions,
        signals=SignalSource(selection_of(window, channels), [], service or None, confined=True),
        options=options,
        features=as_features,
        matrix=matrix,
        embeddings=embedded,
        names_waveforms=bool(sources.waveforms) and (as_features or not sources.catalogues),
    )
    default = _uploaded_name(sources.catalogues)
    destination = Destination(name=name or None, default_name=default, merge=merge)
    yield pending_import(project, sorted_files, destination, report)
