"""Arguments, options and output that commands share."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import click

from tremorlens.cli.plans import pairs, plan_options

if TYPE_CHECKING:
    from tremorlens.data.plan import Plan
    from tremorlens.workflows import Project

Command = Callable[..., None]

project_argument = click.argument("project", type=click.Path(path_type=Path))
dataset_option = click.option(
    "--dataset",
    metavar="NAME",
    help="Needed only where the project has several of the kind. NAME@VERSION is a saved version.",
)
existing_path = click.Path(exists=True, path_type=Path)


class PathOrQuery(click.Path):
    """An existing file or folder, or a query to an FDSN event service, which stays text."""

    def convert(
        self, value: str | PathLike[str], param: click.Parameter | None, ctx: click.Context | None
    ) -> str | bytes | PathLike[str]:
        if "?" in str(value) or "://" in str(value):
            from tremorlens.data.events.fdsn_events import is_event_query

            if is_event_query(value):
                return value
        return existing_path.convert(value, param, ctx)


def out_option(text: str) -> Callable[[Command], Command]:
    return click.option("--out", required=True, type=click.Path(path_type=Path), help=text)


map_option = click.option(
    "--map",
    "columns",
    multiple=True,
    metavar="ROLE=COLUMN",
    callback=pairs,
    help="Name the column that plays a role. Can be repeated.",
)


class ImportOptions(TypedDict):
    """What ``import_options`` hands to a command."""

    name: str | None
    merge: bool
    timezone: str | None
    day_first: bool | None
    columns: dict[str, str]
    plans: "dict[str, Plan]"


def import_options(command: Command) -> Command:
    """Adds the data set's name and the ways to read tables, as the API takes them."""
    name = click.option("--name", help="The data set's name.")
    merge = click.option(
        "--merge",
        is_flag=True,
        help="Add to the data set even though the files do not seem to belong to it.",
    )
    return name(merge(reading_options(command)))


def reading_options(command: Command) -> Command:
    """Adds the ways to read tables."""
    options: list[Callable[[Command], Command]] = [
        click.option("--timezone", metavar="ZONE", help="For times with no zone. Default: UTC."),
        click.option(
            "--day-first/--month-first", default=None, help="How to read dates like 03/04/2015."
        ),
        map_option,
        plan_options,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _credentials(_: click.Context, __: click.Parameter, sign_in: bool) -> tuple[str, str] | None:
    """Neither is an option's value, because other users can list a command's arguments."""
    if not sign_in:
        return None
    user = os.environ.get("TREMORLENS_FDSN_USER") or click.prompt("User name", err=True)
    password = os.environ.get("TREMORLENS_FDSN_PASSWORD")
    return user, password or click.prompt("Password", hide_input=True, err=True)


sign_in_option = click.option(
    "--sign-in",
    "credentials",
    is_flag=True,
    callback=_credentials,
    help="Ask for the FDSN service's user name and password, or take them from "
    "TREMORLENS_FDSN_USER and TREMORLENS_FDSN_PASSWORD.",
)


def _settings(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return float(text)
        except ValueError:
            return text

    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"“{bad[0]}” is not of the form NAME=VALUE.")
    parts = (pair.split("=", 1) for pair in pairs)
    return {name.replace("-", "_"): value(text) for name, text in parts}


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_settings,
    help="A setting, such as neighbours=20 or distance=cityblock. Can be repeated.",
)


def open_project(project: Path) -> "Project":
    from tremorlens.workflows import Project

    return Project.open(project, create=False)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Shows the progress that workflows report, where standard error is a terminal."""
    from tqdm import tqdm

    from tremorlens.workflows.core.progress import listening

    with tqdm(disable=None, leave=False, delay=0.3, unit="") as bar:

        def show(stage: str, done: int, total: int) -> None:
            if bar.disable:
                return
            if bar.desc != stage:
                bar.set_description_str(stage, refresh=False)
                bar.reset(total or None)
            bar.update(done - bar.n)

        with listening(show):
            yield
