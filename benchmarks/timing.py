"""What the benchmarks share. Each one is a script that prints Markdown table rows."""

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
