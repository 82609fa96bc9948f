"""Runs the app under waitress."""

import logging
from typing import Any

import waitress

from ..workflows import InputError, Project
from ..workflows.uploads import MAX_BYTES
from .factory import create_app
from .hosting import Hosting

THREADS = 8


def listen(project: Project, hosting: Hosting, port: int) -> Any:
    """A server that is bound to its port; ``run()`` serves until interrupted."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app, host = create_app(project, hosting), hosting.host
    host = "127.0.0.1" if host == "localhost" else host  # which may name two addresses
    try:
        return waitress.create_server(
            app.server,
            host=host,
            port=port,
            url_prefix=hosting.prefix,
            threads=THREADS,
            max_request_body_size=MAX_BYTES,
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another port with --port."
        ) from error
