"""Figures of clustered windows: their profiles, tree, calendar and warping paths."""
