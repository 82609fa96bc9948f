"""What a report states about where its numbers came from."""

import platform
from importlib.metadata import version

import pandas as pd

from tremorlens.data.report import sha256
from tremorlens.workflows.core.dataset import Dataset

LIBRARIES = (
    "tremorlens",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "scikit-fuzzy",
    "obspy",
    "numba",
    "imbalanced-learn",
    "mlxtend",
    "plotly",
)


def software() -> str:
    names = [f"{name} {version(name)}" for name in LIBRARIES]
    return ", ".join([*names, f"Python {platform.python_version()}"])


def hashes(dataset: Dataset) -> pd.DataFrame:
    """SHA-256 of each file as it was read, and of each file that the project holds."""
    rows = [
        ("imported", name, digest)
        for record in dataset.imports()
        if not record.undone
        for name, digest in record.report.hashes.items()
    ]
    stored = sorted(
        path for folder in dataset.folders for path in folder.rglob("*") if path.is_file()
    )
    rows += [("stored", path.relative_to(dataset.root).as_posix(), sha256(path)) for path in stored]
    return pd.DataFrame(rows, columns=["Kind", "File", "SHA-256"])
