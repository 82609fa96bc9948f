"""Figures of events: one event's evidence, the clusters, and the progress of a review."""
