"""Rare events: imbalanced classifiers and their ensembles, judged in hindsight.

The method is that of "Large Earthquake Magnitude Prediction in Chile with Imbalanced Classifiers
and Ensemble Learning", called "the paper" here. Times are ``datetime64`` in UTC.
"""
