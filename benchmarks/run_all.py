"""Runs the speed benchmarks one after another, and prints the tables of docs/benchmarks.md.

Name some to run only those: ``make bench ARGS="review team"``.
"""

import os
import subprocess
import sys
from pathlib import Path

USUAL = (
    "review",
    "importing",
    "ranking_speed",
    "scale",
    "scale_zoom",
    "scale_large",
    "growth",
    "tremor",
    "tremor_pages",
    "regions",
    "timeline_complete",
    "patterns",
    "rare_speed",
    "pages",
    "commands",
)
ARGUMENTS = {"patterns": ["speed", "page"]}
# Settings that would hold a peer to one core or to an older processor's instructions, or have
# Python compile every module again at each start.
HANDICAPS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
    "PYTHONDONTWRITEBYTECODE",
)

if __name__ == "__main__":
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    print("| Work | Tremorlens | Peer | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    failed = []
    for name in sys.argv[1:] or USUAL:
        command = [sys.executable, Path(__file__).with_name(f"{name}.py"), *ARGUMENTS.get(name, ())]
        if subprocess.run(command, env=environment, check=False).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
