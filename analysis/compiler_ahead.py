"""Importing this does the set-up that numba does before its first kernel, so that jobs need not."""

from tremorlens.analysis.compiling import compiled


@compiled()
def _nothing() -> None:
    return


_nothing()
