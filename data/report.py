"""What an import tells the user."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class ImportReport:
    """Sentences on what was read, what was set aside and what was assumed. Readers append."""

    read: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each table or catalogue that was read, by file name."""

    def note_file(self, path: Path) -> None:
        self.hashes[path.name] = sha256(path)

    def sections(self) -> dict[str, list[str]]:
        """The headings that have something under them, each sentence once."""
        parts = {"Read": self.read, "Set aside": self.set_aside, "Assumed": self.assumed}
        return {heading: list(dict.fromkeys(lines)) for heading, lines in parts.items() if lines}

    def __str__(self) -> str:
        return "\n".join(
            "\n  ".join([f"{heading}:", *lines]) for heading, lines in self.sections().items()
        )
