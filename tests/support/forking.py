"""Servers for tests, forked from one process that has loaded the libraries.

A new interpreter takes seconds to start a server, and as long again to start its first job.
"""

import multiprocessing
import os
import sys
from multiprocessing import forkserver

from tremorlens.cli import main
from tremorlens.workflows.core import processes


def _serve(arguments, environment, output, fork_server):
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(output.fileno(), 1)
    sys.stdout = os.fdopen(1, "w")
    # The server's jobs come from the same process. Python has no public way to ask for that.
    vars(forkserver._forkserver).update(fork_server, ensure_running=lambda: None)
    main(arguments)


def start_loading():
    """Return at once. The first fork waits until the libraries are loaded."""
    modules = [*processes.modules_ahead(), "tremorlens.tests.support.loaded"]
    multiprocessing.set_forkserver_preload(modules)
    forkserver.ensure_running()


class ForkedCommand:
    """As much of ``subprocess.Popen`` as ``Server`` needs."""

    def __init__(self, arguments):
        forks = multiprocessing.get_context("forkserver")
        known = vars(forkserver._forkserver)
        fork_server = {name: known[name] for name in known if name.endswith(("address", "authkey"))}
        ours, theirs = forks.Pipe(duplex=False)
        with ours, theirs:
            work = [str(argument) for argument in arguments], dict(os.environ), theirs, fork_server
            process = forks.Process(target=_serve, args=work)
            process.start()
            self.stdout = os.fdopen(os.dup(ours.fileno()))
        self.pid, self.kill, self.wait = process.pid, process.kill, process.join
