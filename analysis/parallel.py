"""Split work over the machine's cores.

numba's own ``parallel=True`` can abort a threaded server, so kernels are serial, release the GIL,
and are spread over threads here.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed

Item = TypeVar("Item")
Result = TypeVar("Result")

# Several blocks a core even out blocks of unequal cost, such as the rows of a triangle.
BLOCKS_PER_CORE = 4


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply ``work`` to every item, and return the results in order."""
    items = list(items)
    if len(items) < 2:
        return [work(item) for item in items]
    return Parallel(n_jobs=-1, prefer="threads")(delayed(work)(item) for item in items)


def blocks(count: int, at_least: int = 1) -> list[tuple[int, int]]:
    """Cut ``range(count)`` into (start, stop) pairs of ``at_least`` items or more."""
    size = max(at_least, -(-count // (cpu_count() * BLOCKS_PER_CORE)))
    return [(start, min(start + size, count)) for start in range(0, count, size)]
