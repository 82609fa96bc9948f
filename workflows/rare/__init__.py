"""Rare events in a catalogue or a series: pose the question, train the grid, judge the result."""

from .engine import Forecast, ask, forecast
from .settings import Settings

__all__ = ["Forecast", "Settings", "ask", "forecast"]
