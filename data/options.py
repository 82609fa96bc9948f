"""The choices that every kind of import accepts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from tremorlens.data.errors import InputError
from tremorlens.data.plan import Plan
from tremorlens.data.text import listing

EVERY_FILE = "*"


@dataclass(frozen=True)
class ReadOptions(Plan):
    """The parts of a plan that hold for every file of an import, and plans for single files.

    A key of ``plans`` is a file's name, the end of its path, or a pattern such as ``*.txt``.
    ``remembered`` holds the plans of earlier imports, oldest first, by the name of their data set.
    """

    plans: Mapping[str, Plan] = field(default_factory=dict)
    remembered: Mapping[str, Sequence[Plan]] = field(default_factory=dict)

    def for_file(self, path: Path) -> Plan:
        """What the user has chosen for a file. Its own name counts for more than a pattern."""
        plan = self.over(Plan())
        for key in sorted(self.plans, key=lambda key: ("*" not in key, len(key))):
            if _names(key, path):
                plan = self.plans[key].over(plan)
        return replace(plan, answered=list(plan.given()))

    def without_file(self, path: Path | None) -> "ReadOptions":
        """Without the plans for a file that is read apart from the others."""
        own = [key for key in self.plans if path and "*" not in key and _names(key, path)]
        return replace(self, plans={key: p for key, p in self.plans.items() if key not in own})

    def check_files(self, paths: Iterable[Path]) -> None:
        """Refuse a plan for a file that is not there, which would otherwise be ignored."""
        files = list(paths)
        for key in self.plans:
            if key != EVERY_FILE and not any(_names(key, path) for path in files):
                raise InputError(
                    f"There is a plan for '{key}', but no such file. "
                    f"The files are {listing([path.name for path in files])}."
                )


def _names(key: str, path: Path) -> bool:
    parts, whole = PurePath(key).parts, path.absolute()
    if not parts:
        return False
    if "*" in key:
        return whole.match(key)
    return whole.parts[-len(parts) :] == parts or Path(key).resolve() == path.resolve()
