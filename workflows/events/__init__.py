"""Labelled events: import, ranking, review and export."""
