"""What the benchmarks share. Each one is a script that prints Markdown table rows."""

import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
sys.path.append(str(ROOT / "tests"))  # for support.browser


def best_of(repeats, work):
    """The shortest time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def print_row(work, seconds, target, peer="", peer_seconds=None):
    """| Work | Tremorlens | Peer | Ratio | Target |"""
    against = f"{peer}: {duration(peer_seconds)}" if peer_seconds else ""
    ratio = f"{peer_seconds / seconds:.1f}×" if peer_seconds else ""
    print(f"| {work} | {duration(seconds)} | {against} | {ratio} | {target} |", flush=True)


def print_table(headings, parts):
    """A table of its own. Each part gives some cells of every row, by the row's name."""
    rows = [[name, *(cell for part in parts for cell in part[name])] for name in parts[0]]
    for cells in ([], headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(cells)} |" if cells else "", flush=True)


def run_command(arguments, folder=None):
    """Run ``tremorlens ARGUMENTS`` in a folder, and give the seconds that it took."""
    command = [sys.executable, ROOT / "app.py", *arguments.split()]
    start = time.perf_counter()
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert not ended.returncode, f"{arguments}: {ended.stderr}"
    return time.perf_counter() - start
