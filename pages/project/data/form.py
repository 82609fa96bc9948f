"""What the user has filled in for an import, all of which the URL holds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tremorlens.data.options import EVERY_FILE, ReadOptions
from tremorlens.data.plan import Plan
from tremorlens.pages.page import View, link
from tremorlens.workflows.context import current_project, current_reach
from tremorlens.workflows.import_request import ImportRequest

KINDS = {
    "events": "Events",
    "series": "Time series",
    "earthquakes": "Earthquakes",
    "predictions": "Predictions",
}
NONE = "\N{EM DASH}"
"""As a role's column: no column plays it. An empty value leaves the choice to the reader."""


def file_id(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:8]


@dataclass(frozen=True)
class Form:
    view: View[None]
    upload: str

    @property
    def kind(self) -> str:
        return self.view.choice("kind", KINDS)

    def link(self, **changes: str) -> str:
        params = {**self.view.params, "upload": self.upload, **changes}
        return link(
            "data", **{name: value for name, value in params.items() if value and name != "dataset"}
        )

    def scope(self, path: Path) -> str:
        """Whose plan the controls change: that of this file, or that of every file."""
        return EVERY_FILE if self.view.text("scope") == EVERY_FILE else file_id(path)

    def plan_param(self, scope: str, part: str) -> str:
        return f"{self.kind}.plan.{scope}.{part}"

    def setting_param(self, name: str) -> str:
        return f"{self.kind}.choice.{name}"

    def _group(self, prefix: str) -> dict[str, str]:
        return {
            name.removeprefix(prefix): "" if value == NONE else value
            for name, value in self.view.params.items()
            if name.startswith(prefix) and value
        }

    def _plan(self, scope: str) -> Plan:
        typed = self._group(self.plan_param(scope, ""))
        typed.pop("sheets", None)
        sheets = self.view.several(self.plan_param(scope, "sheets"))
        return Plan(sheets=sheets).over(Plan.from_text(typed))

    def _request(self, options: ReadOptions, files: Sequence[Path] | None = None) -> ImportRequest:
        without = self.view.text("without").split()
        return ImportRequest(
            self.upload,
            self.kind,
            self.view.text("name").strip() or None,
            options,
            self._group(self.setting_param("")),
            self.view.text("path").strip(),
            current_reach(),
            [str(path) for path in files or () if file_id(path) in without],
        )

    def _all_files(self) -> list[Path]:
        return self._request(ReadOptions()).files(current_project())

    def files(self) -> list[Path]:
        without = self.view.text("without").split()
        return [path for path in self._all_files() if file_id(path) not in without]

    def request(self) -> ImportRequest:
        """Raises InputError if something that was typed cannot be part of a plan."""
        prefix, files = f"{self.kind}.plan.", self._all_files()
        scopes = {name.partition(".")[0] for name in self._group(prefix)}
        scopes -= set(self.view.text("without").split())
        plans = {str(path): self._plan(file_id(path)) for path in files if file_id(path) in scopes}
        options = ReadOptions(plans=plans | {EVERY_FILE: self._plan(EVERY_FILE)})
        return self._request(options, files)
