"""``tremorlens import catalog``"""

from pathlib import Path
from typing import Unpack

import click

from tremorlens.cli.imports.running import dry_run_option, run_import
from tremorlens.cli.options import ImportOptions, PathOrQuery, import_options, project_argument


@click.command("catalog")
@project_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PathOrQuery())
@import_options
@dry_run_option
def command(
    project: Path, files: tuple[Path | str, ...], dry_run: bool, **options: Unpack[ImportOptions]
) -> None:
    """Import earthquakes from tables such as ComCat's, QuakeML, SeisComP XML or Nordic files.

    A FILE can also be a query to an FDSN event service, like "USGS?starttime=2024-01-01".
    Several files are merged by event id. The roles for --map are time, magnitude, latitude,
    longitude, depth, id, type and updated.
    """
    run_import(project, dry_run, lambda imports: imports.import_catalog(*files, **options))
