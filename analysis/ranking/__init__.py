"""Rank events by the probability that their label is wrong.

Two steps. ``Evidence`` ignores the labels, is slow to build and is cached: it holds only arrays
and plain values. A ``Ranker`` then turns labels into a ``Ranking`` in milliseconds::

    evidence = from_waveforms(traces, times, columns)   # or from_features, from_dissimilarities
    ranker = Ranker(evidence, "learning")               # or "paper"; see METHODS
    ranking = ranker.rank(Labels(original, current, reviewed, n_classes))
    ranking.order[:10], ranking.score[row], ranking.reason(row, class_names)

A "row" is always a row of the catalogue, and a class is an integer code, with -1 for none.

Building evidence
    ``times`` is datetime64 or epoch seconds (NaT or NaN if unknown), or None. ``columns`` maps
    names to the catalogue's other numeric columns; ids and copies of the label are recognised.
    ``from_features`` takes an (events, features) table with NaN for blanks, and
    ``from_dissimilarities`` a square matrix. Key the cache with ``EVIDENCE_ALGORITHM_VERSION``.

Adding events
    Evidence that was built in that way is a "fit". ``describe_waveforms`` or ``describe_features``
    describes later events on the fit's axes, ``place`` finds their neighbours and gives an
    ``Addition``, and ``with_additions(fit, additions, usable)`` gives the evidence on them all.

Evidence
    ``rows``: those that can be judged. ``frequencies_hz`` and ``spectra[row]``: unit area, NaN
    for a data problem, no columns without waveforms. ``slow_traces``: too slow for that band.
    ``neighbours[row]`` and ``neighbour_dissimilarities[row]``: nearest first, -1 and NaN for a
    data problem. ``sample``: all of ``rows`` up to ``SAMPLE_SIZE``, past it a random sample.
    ``paper_matrix`` and ``combined_matrix``: square, over ``sample``. ``clusterings()``: the
    paper's five over ``sample``, with ``.tree(method)`` and ``.clusters(method, k)``.
    The paper's tables are ``mislabels.experiment.run_experiment(paper_matrix, labels[sample])``,
    keyed by ``PAPER_ALGORITHM_VERSION``, and the map is ``mislabels.projection.map_2d(matrix)``.

Labels
    ``reviewed`` is true where a person kept or changed the label; "unsure" is not reviewed.
    After a merge of classes, recode ``original`` as well as ``current``. It also carries the bulk
    labels, the analysts, and the predictions of imported models.

Ranking
    ``score``: 0 once reviewed; NaN for a data problem, an unlabelled event, or a class in
    ``unjudged_classes``. ``probabilities``: (rows, classes). ``alternative``: the likeliest class
    other than the current one. ``suggested``: that class if the label is more likely wrong than
    right or is missing, else the current one. ``order``: undecided scored rows, most suspect first.
    ``reason(row, class_names)``: plain words, made on demand; ``explainer(measures)`` makes many
    at once, and quotes measurements. A ranking depends only on the
    evidence and the labels (``RANKING_ALGORITHM_VERSION``), and ``rank`` is safe across threads.

Beside the queue (see each function)
    ``look_alikes(ranking, changed_rows)``, ``like_no_class(evidence, current)``,
    ``duplicates(evidence)``, ``station_effect(evidence, current)``, and for the errors left,
    ``blind_order(pool, seed)`` and ``errors_left(pool_size, checked, wrong, flagged_scores)``.
"""

from tremorlens.analysis.ranking.additions import (
    Addition,
    describe_features,
    describe_waveforms,
    place,
)
from tremorlens.analysis.ranking.contract import Labels
from tremorlens.analysis.ranking.evidence import SAMPLE_SIZE, Evidence
from tremorlens.analysis.ranking.findings import LookAlikes, duplicates, like_no_class, look_alikes
from tremorlens.analysis.ranking.growing import with_additions
from tremorlens.analysis.ranking.ranker import METHODS, Ranker, Ranking, check_size
from tremorlens.analysis.ranking.regression import FittedKernel, fit_kernel
from tremorlens.analysis.ranking.remaining import ErrorsLeft, Estimate, blind_order, errors_left
from tremorlens.analysis.ranking.sources import from_dissimilarities, from_features, from_waveforms
from tremorlens.analysis.ranking.stations import StationEffect, station_effect

EVIDENCE_ALGORITHM_VERSION = 7
PAPER_ALGORITHM_VERSION = 3
RANKING_ALGORITHM_VERSION = 9

__all__ = [
    "EVIDENCE_ALGORITHM_VERSION",
    "METHODS",
    "PAPER_ALGORITHM_VERSION",
    "RANKING_ALGORITHM_VERSION",
    "SAMPLE_SIZE",
    "Addition",
    "ErrorsLeft",
    "Estimate",
    "Evidence",
    "FittedKernel",
    "Labels",
    "LookAlikes",
    "Ranker",
    "Ranking",
    "StationEffect",
    "blind_order",
    "check_size",
    "describe_features",
    "describe_waveforms",
    "duplicates",
    "errors_left",
    "fit_kernel",
    "from_dissimilarities",
    "from_features",
    "from_waveforms",
    "like_no_class",
    "look_alikes",
    "place",
    "station_effect",
    "with_additions",
]
