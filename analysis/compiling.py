"""Compiling kernels with numba."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a serial kernel that releases the GIL, and keep the machine code on disk."""

    def compile_kernel(function: Callable[..., Any]) -> Any:
        try:
            kernel = njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:  # no folder can be written, so each run compiles it again
            return njit(nogil=True, **options)(function)
        # numba has no setting for this, and would fail the call if the disk has filled up since.
        kernel._cache._guard_against_spurious_io_errors = partial(suppress, OSError)
        return kernel

    return compile_kernel
