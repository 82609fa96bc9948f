"""Show a result if it is cached, and its progress if it is not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from dash import html

from tremorlens.components.widgets import button, notice
from tremorlens.workflows import USER_ERRORS
from tremorlens.workflows.context import current_jobs
from tremorlens.workflows.core.cache import NotReady, without_waiting
from tremorlens.workflows.core.jobs import Job

Value = TypeVar("Value")
Parameters = ParamSpec("Parameters")

_drawn: ContextVar[dict[str, Any]] = ContextVar("drawn")


class Pending(Exception):
    def __init__(self, job: Job) -> None:
        self.job = job


def ready(
    function: Callable[Parameters, Value], /, *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Value:
    """Call a function, if every slow result that it uses is kept.

    Otherwise a job computes the missing one and this raises Pending, which the nearest ``section``,
    or the page as a whole, shows as a progress bar. That part is drawn again when the job ends.
    """
    tried = set()
    while True:
        try:
            with without_waiting():
                return function(*args, **kwargs)
        except NotReady as missing:
            task = missing.task
        job = current_jobs().compute(task)
        if job.state != "done":
            raise Pending(job)
        if job.id in tried:
            return function(*args, **kwargs)
        tried.add(job.id)
        task.run()  # the job has just ended, or it could not write to the cache


def result_or_progress(build: Callable[..., Any], *args: Any) -> Any:
    """What ``build`` gives, or in its place a progress bar or the reason why it cannot be shown."""
    try:
        return build(*args)
    except Pending as pending:
        return job_panel(pending.job)
    except USER_ERRORS as error:
        return notice(str(error), "warning")


def section(
    build: Callable[..., Any], *args: Any, meanwhile: Callable[[Any], Any] = lambda status: status
) -> Any:
    """A part of a page that may wait for a job. When the job ends, only this part is drawn again.

    Parameters
    ----------
    build
        Called with ``args``. It names the part, so use it for one part of a page only.
    meanwhile
        Makes the part from its progress bar or its warning, if it has more to show without the job.
    """
    name, waits = f"section-{build.__module__}.{build.__name__}".replace(".", "-"), False
    try:
        content = build(*args)
    except Pending as pending:
        content, waits = meanwhile(job_panel(pending.job)), True
    except USER_ERRORS as error:
        content = meanwhile(notice(str(error), "warning"))
    _drawn.get({})[name] = content
    return html.Div(content, id=name, className="section") if waits else content


@contextmanager
def sections_drawn() -> Iterator[dict[str, Any]]:
    """Gather the content of each ``section`` that is made within, by its name."""
    token = _drawn.set({})
    try:
        yield _drawn.get()
    finally:
        _drawn.reset(token)


def job_panel(job: Job) -> html.Div:
    if job.state in ("failed", "cancelled"):
        again = button("Run again", **{"data-forget-job": job.id})
        return notice([html.Span(job.message or "Cancelled."), again], "warning")
    return html.Div(
        [
            html.P(className="job-stage", **{"data-text": job.progress[0]}),
            html.Progress(max="1", **{"aria-label": "Progress"}),
            button("Cancel", **{"data-cancel-job": job.id}),
        ],
        className="job",
        **{"data-job": job.id},
    )
