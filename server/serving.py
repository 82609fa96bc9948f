"""Runs the app under waitress."""

import logging
import sys
from typing import Any

import waitress

from ..workflows import InputError, Project
from ..workflows.uploads import MAX_BYTES
from .factory import create_app
from .hosting import Hosting

# More than a team's requests can tie up while they wait for a re-rank, so a decision never queues.
THREADS = 64
# Saving a decision gives up the interpreter at each SQL statement, and would wait Python's usual
# 5 ms to get it back every time that another thread is computing.
SWITCH_INTERVAL_S = 0.0002


def listen(project: Project, hosting: Hosting, port: int) -> Any:
    """A server that is bound to its port; ``run()`` serves until interrupted."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    app, host = create_app(project, hosting), hosting.host
    host = "127.0.0.1" if host == "localhost" else host  # which may name two addresses
    try:
        return waitress.create_server(
            app.server,
            host=host,
            port=port,
            url_prefix=hosting.prefix,
            threads=THREADS,
            connection_limit=400,
            max_request_body_size=MAX_BYTES,
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another port with --port."
        ) from error
