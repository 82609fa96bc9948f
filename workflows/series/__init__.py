"""Channels on a time grid: import, labels, classification and export."""
