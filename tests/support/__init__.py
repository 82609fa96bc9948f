"""Helpers that several test modules share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared" / "data"


def real_data(relative):
    """A path in the real data beside the checkout; skips the test where that is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs the real data set ../shared/data/{relative}")
    return path
