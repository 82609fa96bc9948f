"""Channels on a time grid, and the intervals that label them: reading and storing."""
