"""Declaring a result. Its cache key, its job and whether it is stale all follow from that."""

import inspect
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from tremorlens.workflows.core.cache import ANY_LABELS, Entry, NotReady, Task, impatient
from tremorlens.workflows.core.keys import digest

Value = TypeVar("Value")
Parameters = ParamSpec("Parameters")
Arguments = tuple[Any, ...]
Condition = bool | Callable[..., bool]

_computing: WeakValueDictionary[object, threading.Lock] = WeakValueDictionary()
_computing_lock = threading.Lock()


@dataclass(frozen=True)
class Kept(Generic[Value]):
    """Results that were all computed for the same ``labels``, which are not today's if stale."""

    values: list[Value]
    labels: str
    stale: bool


def no_inputs(*_: object) -> None:
    """For a result that depends only on its data set, and perhaps on the labels."""


def _holds(condition: Condition, arguments: Arguments) -> bool:
    return condition if isinstance(condition, bool) else condition(*arguments)


@dataclass(frozen=True, kw_only=True)
class result:
    """Declare a function as a result, which is computed once and then kept.

    The first argument is a data set, or anything else that has its ``cache``. A result therefore
    belongs to one set of imports; ``dataset.as_of`` gives an earlier set. The functions below take
    the same arguments as the declared one.

    Parameters
    ----------
    version
        Raise it when the algorithm changes.
    inputs
        Returns all that the result depends on, besides imports and labels. By default these are
        the other arguments. Arrays count by their content.
    labels
        Returns a value that changes whenever the labels that the result uses do.
    slow
        Whether a page hands the work to a job. The arguments must then survive pickling.
    lasting
        Whether that job goes on when nobody waits for it.
    on_disk
        If not, the result is held in memory, for the latest labels only.
    together
        Computes a list of argument tuples with shared work, and yields their results in order.
    """

    version: object = 1
    inputs: Callable[..., object] | None = None
    labels: Callable[..., object] | None = None
    slow: Condition = False
    lasting: Condition = False
    on_disk: bool = True
    together: Callable[[list[Arguments]], Iterable[Any]] | None = None

    def __call__(self, compute: Callable[Parameters, Value]) -> "Result[Parameters, Value]":
        return Result(compute, self)


class Result(Generic[Parameters, Value]):
    """A function that was declared with ``result``. Calling it returns the kept value."""

    def __init__(self, compute: Callable[Parameters, Value], declared: result) -> None:
        update_wrapper(self, compute)
        self._compute: Callable[..., Value] = compute
        self._declared, self._signature = declared, inspect.signature(compute)
        self._name = compute.__name__.strip("_").replace("_", "-")

    def __reduce__(self) -> str:
        return self._compute.__qualname__

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Value:
        return self.gather([self._arguments(*args, **kwargs)]).values[0]

    def _arguments(self, *args: Any, **kwargs: Any) -> Arguments:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.args

    def _shelf(self, arguments: Arguments) -> Entry[Value]:
        declared = self._declared
        inputs = declared.inputs(*arguments) if declared.inputs else arguments[1:]
        cache = arguments[0].cache
        key = digest([self._compute.__module__, declared.version, inputs, *cache.variant])
        return Entry(cache, f"{self._name}-{key}", ANY_LABELS, declared.on_disk)

    def _labels(self, arguments: Arguments) -> str:
        labels = self._declared.labels
        return digest(labels(*arguments)) if labels else ANY_LABELS

    def _entry(self, arguments: Arguments) -> Entry[Value]:
        return replace(self._shelf(arguments), labels=self._labels(arguments))

    def entry(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Entry[Value]:
        """The result's place, to ask whether it ``is_kept`` or to ``delete`` it."""
        return self._entry(self._arguments(*args, **kwargs))

    def newest(self, *arguments: Any) -> Value | None:
        """The result as last computed, for whatever labels. Give the arguments of ``inputs``."""
        shelf = self._shelf(arguments)
        for labels in shelf.labellings():
            with suppress(KeyError):
                return replace(shelf, labels=labels).read()
        return None

    def gather(
        self,
        calls: Sequence[Arguments],
        allow_stale: bool = False,
        usable: Callable[[Value], bool] = lambda _: True,
    ) -> Kept[Value]:
        """The results of several calls, never for a mixture of labels.

        With ``allow_stale``, results for earlier labels are returned if all of them are kept and
        ``usable``. Otherwise what is missing is computed for today's labels, as one job.
        """
        entries = [self._entry(arguments) for arguments in calls]
        today = entries[0].labels if entries else ANY_LABELS
        with suppress(KeyError):
            return Kept([entry.read() for entry in entries], today, stale=False)
        for labels in entries[0].labellings() if allow_stale else ():
            with suppress(KeyError):
                values = [replace(entry, labels=labels).read() for entry in entries]
                if all(map(usable, values)):
                    return Kept(values, labels, stale=labels != today)
        is_for_a_job = impatient.get() and any(_holds(self._declared.slow, call) for call in calls)
        if is_for_a_job and (missing := [entry for entry in entries if not entry.is_kept()]):
            lasting = _holds(self._declared.lasting, calls[0])
            raise NotReady(Task(self._name, missing, partial(self.gather, calls), lasting))
        return Kept(self._fill(calls, entries), today, stale=False)

    def _fill(self, calls: Sequence[Arguments], entries: list[Entry[Value]]) -> list[Value]:
        with _computing_lock:
            lock = _computing.setdefault(entries[0], threading.Lock())
        with lock:  # a second thread waits for the first, and then finds its results
            values: dict[int, Value] = {}
            for number, entry in enumerate(entries):
                with suppress(KeyError):
                    values[number] = entry.read()
            missing = [number for number in range(len(calls)) if number not in values]
            computed = self._compute_all([calls[number] for number in missing])
            for number, value in zip(missing, computed, strict=True):
                values[number] = value
                # A decision made meanwhile may have reached some of the work and not the rest.
                if self._labels(calls[number]) == entries[number].labels:
                    entries[number].write(value)
        return [values[number] for number in range(len(calls))]

    def _compute_all(self, calls: list[Arguments]) -> Iterable[Value]:
        if self._declared.together and len(calls) > 1:
            return self._declared.together(calls)
        return (self._compute(*arguments) for arguments in calls)
