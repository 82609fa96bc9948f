"""SIGKILL the server during decisions and imports: ``python benchmarks/kills.py [ROUNDS]``."""

import sys
import tempfile
from pathlib import Path

import timing  # noqa: F401  (puts the tests' support package on the path)

from support.torture import kill_repeatedly

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        tally = kill_repeatedly(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 200)
    print("None lost, none doubled, store intact:", tally)
