"""A server's updates: at the press of a button, and at intervals."""

import threading
import time

from tremorlens.data.remembered import RememberedSource
from tremorlens.workflows.core.access import Reach
from tremorlens.workflows.core.folder import ProjectFolder
from tremorlens.workflows.core.jobs import Job, Jobs


def _update(project: ProjectFolder, reach: Reach | None) -> None:
    from tremorlens.workflows.updating.rounds import Round  # the importers are slow to load

    Round(project, reach).run(project.datasets())


class Updater:
    """A browser's update reads only what is within ``reach``.

    An operator who asks for updates ``every_minutes`` has the server read every remembered source
    anyway, so then the button only brings the next round forward.
    """

    def __init__(self, jobs: Jobs, reach: Reach, every_minutes: float | None = None) -> None:
        self.every_minutes = every_minutes
        self.job: Job | None = None
        self._jobs, self._reach = jobs, None if every_minutes else reach
        self._lock = threading.Lock()
        if every_minutes:
            threading.Thread(target=self._repeat, args=(60 * every_minutes,), daemon=True).start()

    def may_read(self, source: RememberedSource) -> bool:
        return self._reach is None or self._reach.covers(source.all_places)

    def start(self) -> Job:
        """Start a round, unless one is running."""
        with self._lock:
            if self.job:
                self._jobs.forget(self.job.id)
            self.job = self._jobs.start(_update, None, {"reach": self._reach})
            return self.job

    def _repeat(self, pause_s: float) -> None:
        while True:
            self.start().wait()
            time.sleep(pause_s)
