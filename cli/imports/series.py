"""``tremorlens import series``"""

from pathlib import Path
from typing import Unpack

import click

from tremorlens.cli.imports.running import dry_run_option, run_import
from tremorlens.cli.options import ImportOptions, existing_path, import_options, project_argument


class _Options(ImportOptions):
    labels: Path | None
    unlisted: str | None
    replace_labels: bool | None
    onset_minutes: float
    column: str | None
    band_hz: tuple[float, float]
    window_s: float
    channels: tuple[str, ...]


@click.command("series")
@project_argument
@click.argument("files", nargs=-1, metavar="FILE...", type=existing_path)
@click.option("--labels", type=existing_path, help="A table of start, end and label.")
@click.option(
    "--unlisted",
    type=click.Choice(["background", "unknown"], case_sensitive=False),
    help="What the time that the labels do not list is. Default: background.",
)
@click.option(
    "--replace-labels/--add-labels",
    default=None,
    help="Whether the labels replace the data set's over their period, or are added to them.",
)
@click.option("--onset-minutes", default=60.0, show_default=True, help="How long an onset lasts.")
@click.option("--column", metavar="NAME", help="The measure to read, where files hold several.")
@click.option(
    "--band",
    "band_hz",
    nargs=2,
    type=float,
    default=(0.5, 5.5),
    metavar="LOW HIGH",
    help="For waveforms: the band of the RMS in Hz. Default: 0.5 5.5.",
)
@click.option(
    "--window",
    "window_s",
    default=600.0,
    metavar="SECONDS",
    help="For waveforms: the RMS window. Default: 600.",
)
@click.option(
    "--channels",
    multiple=True,
    metavar="PATTERN",
    help="For waveforms: such as 'MV.*.*.BHZ'. Default: the vertical ones.",
)
@import_options
@dry_run_option
def command(
    project: Path, files: tuple[Path, ...], dry_run: bool, **options: Unpack[_Options]
) -> None:
    """Import tremor or other channels over time: tables, RSAM files or continuous waveforms."""
    if not files and not options["labels"]:
        raise click.UsageError("Give at least one FILE, or --labels for an existing data set.")
    run_import(project, dry_run, lambda imports: imports.import_series(*files, **options))
