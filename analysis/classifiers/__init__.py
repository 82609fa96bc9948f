"""Classifiers of events and of tremor: models, folds, held-out scores and decision regions."""
