from itertools import combinations

import numpy as np
import pytest

from tremorlens.analysis.rare.methods.registry import CLASSIFIERS, RESAMPLERS
from tremorlens.components.patterns.style import cluster_colours
from tremorlens.components.rare.terms import METHODS
from tremorlens.components.terms import TERMS, explained


def test_a_term_is_explained_once_and_only_as_a_whole_word():
    parts = explained("Average precision of two folds, by fold, at MV.AUC and SVM2 in Snowdonia")
    marked = {part.children: part.title for part in parts if not isinstance(part, str)}
    assert marked == {"Average precision": TERMS["average precision"], "folds": TERMS["fold"]}
    assert explained("Nothing hard") == "Nothing hard"


def test_every_method_for_rare_events_is_explained():
    assert set(METHODS) == {*RESAMPLERS, *CLASSIFIERS} - {"None"}


@pytest.mark.parametrize("sizes", [[683, 427, 1, 306, 1, 1, 1, 1], [100] * 8, [100] * 6 + [1] * 8])
def test_no_two_clusters_have_nearly_one_colour(sizes):
    colours = cluster_colours(np.repeat(np.arange(len(sizes)), sizes))
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    assert min(np.linalg.norm(one - other) for one, other in combinations(rgb, 2)) > 50
