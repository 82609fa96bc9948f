"""Gives different events to people who work through one list at the same time."""

import threading
import time
from collections.abc import Sequence

import numpy as np

HOLD_S = 300
AHEAD = 3


class Dealer:
    """Each reviewer holds the event on screen and the next few, for as long as they are active.

    Holds only save double work: they live in memory, and never stop a decision.
    """

    def __init__(self) -> None:
        self._hands: dict[str, tuple[float, list[int], list[int]]] = {}
        self._lock = threading.Lock()

    def deal(self, reviewer: str, rows: np.ndarray, on_screen: Sequence[int]) -> np.ndarray:
        """``rows`` without those that others hold."""
        now = time.monotonic()
        with self._lock:
            self._hands = {name: hand for name, hand in self._hands.items() if hand[0] > now}
            # The browser may still move to what it was dealt last time, so that stays held.
            _, _, before = self._hands.pop(reviewer, (0, [], []))
            taken = [row for _, held, ahead in self._hands.values() for row in (*held, *ahead)]
            free = rows[~np.isin(rows, taken)]
            self._hands[reviewer] = now + HOLD_S, [*on_screen, *before], free[:AHEAD].tolist()
        return free
