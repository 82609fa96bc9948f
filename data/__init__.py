"""Readers, writers, the store and the demo simulators: no algorithms."""
