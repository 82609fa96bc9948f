"""Windows of a series, clustered by shape and explained by association rules.

After Sammour, Othman, Muda and Ibrahim (2019), IJACSA 10(3). Samples lie on a regular time grid,
with NaN in gaps. A span is (start, stop) in samples, half-open.
"""
