"""An import that the Data page asks for: what it would do, and doing it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tremorlens.data.errors import InputError
from tremorlens.data.options import ReadOptions
from tremorlens.data.remembered import confined_to
from tremorlens.workflows.classifiers import importing as predictions
from tremorlens.workflows.core.access import Reach
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.file_preview import FilePreview, preview_table
from tremorlens.workflows.core.pending import ImportPreview, PendingImport
from tremorlens.workflows.core.plans import remembering
from tremorlens.workflows.core.settings import MERGE, Setting
from tremorlens.workflows.earthquakes.importing import import_earthquakes
from tremorlens.workflows.events import uploads as events
from tremorlens.workflows.file_previews import format_of, preview_file, preview_predictions
from tremorlens.workflows.project import Project
from tremorlens.workflows.series import uploads as series
from tremorlens.workflows.uploads import Upload

MAX_CHECKED_BYTES = 30 * 1024**2
"""More than this is too slow to read again after each change on the page."""


@dataclass(frozen=True)
class Checked:
    """What an import would do, or else the ``problem`` that would stop it.

    It has neither where the files were too large to be read beforehand.
    """

    settings: Sequence[Setting] = ()
    preview: ImportPreview | None = None
    problem: InputError | None = None


@dataclass(frozen=True)
class ImportRequest:
    """An upload, and perhaps a ``path`` within the server's reach, less the files in ``without``.

    ``typed`` holds the value of each setting that the user changed.
    """

    upload: str
    kind: str
    name: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    typed: Mapping[str, str] = field(default_factory=dict)
    path: str = ""
    reach: Reach = field(default_factory=Reach)
    without: Sequence[str] = ()

    def files(self, project: Project) -> list[Path]:
        on_server, without = self.reach.files(self.path) if self.path else [], set(self.without)
        kept = [path for path in on_server if str(path) not in without]
        return [*Upload(project, self.upload).files(), *kept]

    def _remembering(self, project: Project) -> ReadOptions:
        [kind] = [kind for kind in project.kinds if kind.kind == self.kind]
        return remembering(self.options, project, kind, self.name)

    def _settings(self, project: Project, formats: Mapping[Path, str]) -> list[Setting]:
        if self.kind == "predictions":
            return predictions.settings(project)
        own: list[Setting] = []
        if self.kind == "series":
            own = series.settings("waveform" in formats.values())
        elif self.kind == "events":
            with suppress(InputError):  # the import reports it
                options, chosen = self._remembering(project), self.typed.get("embeddings", "")
                own = events.settings(project, list(formats), self.name, options, chosen)
        services = {"": "None"} | {service: service for service in self.reach.services}
        return [
            replace(setting, options=services) if setting.name == "service" else setting
            for setting in [*own, MERGE]
            if setting.name != "service" or self.reach.services
        ]

    def _pending(
        self, project: Project, files: Sequence[Path], settings: Sequence[Setting]
    ) -> AbstractContextManager[PendingImport[Dataset]]:
        typed = {one.name: self.typed[one.name] for one in settings if one.name in self.typed}
        merge = typed.get("merge") == "yes"
        if self.kind == "series":
            return series.pending_files(project, files, self.name, self.options, typed)
        if self.kind == "predictions":
            if len(files) != 1:
                raise InputError("Give one table of predictions at a time.")
            pending = predictions.pending_predictions(
                project,
                files[0],
                name=self.name,
                dataset=typed.get("dataset"),
                options=self.options,
                merge=merge,
            )
            return nullcontext(pending)
        if self.kind == "earthquakes":
            return import_earthquakes(project, files, self.name, self.options, merge)
        self.reach.check_service(typed.get("service", ""))
        return events.pending_files(
            project,
            files,
            self.name,
            self.options,
            features=typed.get("features", ""),
            embeddings=typed.get("embeddings", ""),
            service=typed.get("service", ""),
            channels=typed.get("channels", ""),
            window=typed.get("window", ""),
            merge=merge,
        )

    def formats(self, project: Project) -> dict[Path, str]:
        return {path: format_of(self.kind, path) for path in self.files(project)}

    def check(self, project: Project, *, however_large: bool = False) -> Checked:
        """Read the files as the import would, and change nothing."""
        formats = self.formats(project)
        settings = self._settings(project, formats)
        unread = ("waveform", "other", "matrix")
        size = sum(path.stat().st_size for path in formats if formats[path] not in unread)
        computes_rms = self.kind == "series" and "waveform" in formats.values()
        if computes_rms or (size > MAX_CHECKED_BYTES and not however_large):
            return Checked(settings)
        try:
            with self._pending(project, list(formats), settings) as pending:
                return Checked(settings, pending.preview)
        except InputError as error:
            return Checked(settings, problem=error)

    def preview_file(self, project: Project, path: Path, checked: Checked) -> FilePreview:
        if self.kind == "predictions":
            return self._preview_predictions(project, path)
        values = {setting.name: setting.default for setting in checked.settings} | dict(self.typed)
        return preview_file(self.kind, path, self._remembering(project), values)

    def _preview_predictions(self, project: Project, path: Path) -> FilePreview:
        name = self.typed.get("dataset")
        try:
            dataset = predictions.choose_dataset(project, name, path, self.options)
        except InputError:  # the whole import asks which one
            return preview_table(path, self.options, (), lambda table, report: {})
        return preview_predictions(dataset, path, self.options)

    def run(self, project: Project) -> Dataset:
        formats = self.formats(project)
        with self._pending(project, list(formats), self._settings(project, formats)) as pending:
            report = pending.preview.report
            is_whole_path = self.path and not (self.without or Upload(project, self.upload).files())
            is_followed = is_whole_path and report.remembered
            report.remembered = confined_to(self.path, report.remembered) if is_followed else {}
            return pending.run()


def import_upload(project: Project, request: ImportRequest) -> Dataset:
    """The files stay after a failure, so that the user can change an option and try again."""
    request.reach.check_service(request.typed.get("service", ""))
    dataset = request.run(project)
    Upload(project, request.upload).discard()
    return dataset
