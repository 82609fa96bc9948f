"""Work in a process of its own, at low priority."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from tremorlens.analysis.parallel import SCHEDULER_VARIABLE
from tremorlens.workflows.core.dataset import Dataset
from tremorlens.workflows.core.errors import USER_ERRORS
from tremorlens.workflows.core.progress import Listener, listening

NICENESS = 10
# Where forking is safe, jobs come from a process that has spent the seconds it takes to load these.
FORKING = sys.platform == "linux"
LOADED_AHEAD = (
    "workflows.project",
    "workflows.events.ranking",
    "workflows.events.clusters",
    "workflows.classifiers.suspects",
    "workflows.patterns",
    "workflows.rare.engine",
    "analysis.compiler_ahead",
    "analysis.classifiers.evaluation",
    "analysis.classifiers.history",
    "analysis.rare.methods.registry",
)
LIBRARIES_AHEAD = ("scipy.cluster", "scipy.signal", "sklearn.ensemble")


def step_back() -> None:
    """Lower this process's priority, so that reviewers never wait for an analysis."""
    if hasattr(os, "nice"):
        os.nice(max(NICENESS - os.nice(0), 0))


def modules_ahead() -> list[str]:
    package = __name__.partition(".")[0]
    return [*(f"{package}.{name}" for name in LOADED_AHEAD), *LIBRARIES_AHEAD]


def _started(**work: Any) -> BaseProcess:
    """A running process. Call this in a thread of its own: it may wait for the libraries."""
    process: BaseProcess
    if FORKING:
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(modules_ahead())
        with suppress(OSError):  # its socket is in the temporary folder, which may be cleared
            resource_tracker.ensure_running()  # first, since it unblocks the signal
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # Ctrl+C is for the server
            (process := forks.Process(**work)).start()
            return process
    (process := multiprocessing.get_context("spawn").Process(**work)).start()
    return process


def load_ahead() -> None:
    """Get ready for the first job, in the background."""

    def load() -> None:
        step_back()  # on Linux, only this thread and the processes that it starts
        _started().join()

    if FORKING:
        threading.Thread(target=load, daemon=True).start()


def _work(pipe: Connection, scheduler: str, pickled: bytes) -> None:
    step_back()
    os.environ[SCHEDULER_VARIABLE] = scheduler
    try:
        with listening(lambda *progress: pipe.send(("running", progress))):
            outcome = pickle.loads(pickled)()
        # Results travel through the cache; only the name of an imported data set comes back.
        pipe.send(("done", outcome.name if isinstance(outcome, Dataset) else ""))
    except USER_ERRORS as error:
        pipe.send(("failed", str(error)))
    except BrokenPipeError:  # the server has gone, and nobody is waiting
        pass
    except Exception as error:
        logging.getLogger(__name__).exception("A job failed")
        pipe.send(("failed", f"Unexpected {type(error).__name__}. The server's log has details."))


class Worker:
    """Runs a function once."""

    def __init__(self, function: Callable[[], object]) -> None:
        self.process: BaseProcess | None = None
        self._pickled = pickle.dumps(function)
        self._scheduler = os.environ.get(SCHEDULER_VARIABLE, "")
        self._stopped = False

    def run(self, listener: Listener) -> tuple[bool, str]:
        """Wait until the work has ended. Return whether it succeeded, and its message."""
        try:
            ours, theirs = multiprocessing.Pipe(duplex=False)
            with ours:
                with theirs:
                    arguments = theirs, self._scheduler, self._pickled
                    self.process = _started(target=_work, args=arguments)
                self._pickled = b""
                if self._stopped:
                    self.process.kill()
                while (news := ours.recv())[0] == "running":
                    listener(*news[1])
        except (EOFError, OSError):
            return False, "The work was stopped from outside, perhaps for lack of memory."
        return news[0] == "done", news[1]

    def join(self) -> None:
        if self.process:
            self.process.join()
            self.process = None  # it holds two pipes open, and ended jobs are kept

    def stop(self) -> None:
        self._stopped = True
        if process := self.process:
            process.kill()
