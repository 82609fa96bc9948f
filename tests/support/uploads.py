"""Imports as the Data page makes them, without a browser."""

from uuid import uuid4

from tremorlens.workflows.events.uploads import pending_files
from tremorlens.workflows.import_request import ImportRequest
from tremorlens.workflows.uploads import Upload


def uploaded(project, kind, *paths, **fields):
    """The request to import copies of some files."""
    upload = Upload(project, uuid4().hex)
    for path in paths:
        with path.open("rb") as file:
            upload.add(path.name, file)
    return ImportRequest(upload.id, kind, **fields)


def import_files(project, files, name, options, **settings):
    """Import events from files where they lie, confined to those files as an upload is."""
    with pending_files(project, files, name, options, **settings) as pending:
        return pending.run()
