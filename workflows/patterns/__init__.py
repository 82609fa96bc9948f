"""Patterns in a series: its days or episodes clustered by shape, and rules that explain them."""

from .options import Options
from .result import Patterns, find_patterns
from .suspects import Disagreement, disagreeing_windows

__all__ = ["Disagreement", "Options", "Patterns", "disagreeing_windows", "find_patterns"]
