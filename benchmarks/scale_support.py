"""Running the peers, and measuring a process's peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import ROOT

PEERS_PYTHON = os.environ.get("PEERS_PYTHON", ROOT / "build" / "peers" / "bin" / "python")
PEERS = [PEERS_PYTHON, ROOT / "benchmarks" / "scale_peers.py"]
# A child's peak starts from its parent's size, so a small process stands in between.
LAUNCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def peak_gb(*command):
    """Run a command, and give its peak resident memory, mapped files included."""
    peak = int(subprocess.check_output([sys.executable, "-c", LAUNCHER, *command]))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def in_process(task, script=PEERS, **arguments):
    """What a task of the script returns, and its ``peak_gb``."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "in.npz"), **arguments)
        peak = peak_gb(*script, task, folder)
        return {"peak_gb": peak, **np.load(Path(folder, "out.npz"))}
