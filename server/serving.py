"""Runs the app under waitress."""

import logging
from typing import Any

import waitress

from ..workflows import InputError, Project
from ..workflows.uploads import MAX_BYTES
from .factory import create_app

THREADS = 8


def listen(project: Project, host: str, port: int) -> Any:
    """A server that is bound to its port; ``run()`` serves until interrupted."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(project)
    try:
        return waitress.create_server(
            app.server, host=host, port=port, threads=THREADS, max_request_body_size=MAX_BYTES
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another port with --port."
        ) from error
