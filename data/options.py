"""The choices that every kind of import accepts."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """How to read tables.

    ``timezone`` applies to times that carry none. ``day_first`` settles dates such as 03/04/2015.
    ``columns`` maps a role, such as ``label``, to the column that plays it.
    """

    timezone: str | None = None
    day_first: bool | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
