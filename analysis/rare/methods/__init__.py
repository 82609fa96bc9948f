"""Resamplers and classifiers for two imbalanced classes, with scikit-learn's interface."""
