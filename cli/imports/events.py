"""``tremorlens import events``."""

from pathlib import Path
from typing import Unpack

import click

from tremorlens.cli.imports.running import dry_run_option, run_import
from tremorlens.cli.options import (
    ImportOptions,
    PathOrQuery,
    existing_path,
    import_options,
    project_argument,
    sign_in_option,
)


class _Options(ImportOptions):
    picks: tuple[Path, ...]
    stations: tuple[Path, ...]
    features: bool
    embeddings: Path | None
    dissimilarities: Path | None
    window: tuple[float, float] | None
    channels: tuple[str, ...]
    credentials: tuple[str, str] | None


@click.command("events")
@project_argument
@click.argument("catalog", nargs=-1, type=PathOrQuery())
@click.option(
    "--waveforms",
    metavar="PATH",
    multiple=True,
    help="A folder, file, zip or SDS archive, or an FDSN service's address or name.",
)
@click.option(
    "--picks",
    type=existing_path,
    multiple=True,
    help="QuakeML, SeisComP XML or Nordic with the picks and origins of the same events.",
)
@click.option(
    "--stations",
    type=existing_path,
    multiple=True,
    help="StationXML, for distances and for amplitudes in µm/s.",
)
@click.option("--features", is_flag=True, help="Compare events by the table's columns of numbers.")
@click.option(
    "--embeddings",
    type=existing_path,
    help="Numbers for each event, beside its waveforms: a table with event_id, or .npy.",
)
@click.option("--dissimilarities", type=existing_path, help="A square matrix: CSV, Excel or .npy.")
@click.option(
    "--window",
    nargs=2,
    type=float,
    metavar="BEFORE AFTER",
    help="Seconds to cut around each event. Default for continuous data: 10 60.",
)
@click.option(
    "--channels", metavar="PATTERN", multiple=True, help="Channels to use, like UW.MBW.*.EHZ."
)
@sign_in_option
@import_options
@dry_run_option
def command(
    project: Path,
    catalog: tuple[Path | str, ...],
    waveforms: tuple[str, ...],
    dry_run: bool,
    **options: Unpack[_Options],
) -> None:
    """Import labelled events.

    CATALOG is a CSV or Excel table, Nordic S-files, SeisComP XML, QuakeML, a WebObs MC3 bulletin,
    Swarm tags or a SeisBench data set: files, folders or zips. A newer copy adds to its data set
    and keeps every decision. With no CATALOG, waveforms, embeddings, picks and stations are
    attached to events that were imported before.

    CATALOG can also be a query to an FDSN event service, like "USGS?starttime=2024-01-01".
    """
    run_import(
        project,
        dry_run,
        lambda imports: imports.import_events(*catalog, waveforms=waveforms or None, **options),
    )
