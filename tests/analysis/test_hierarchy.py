import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from tremorlens.analysis.errors import AnalysisError
from tremorlens.analysis.hierarchy import build_tree
from tremorlens.analysis.linkage import METHODS

DISTANCES = pdist(np.random.default_rng(0).normal(size=(60, 3)))


@pytest.mark.parametrize("method", METHODS)
def test_trees_and_cuts_match_scipy(method):
    tree, reference = (
        build_tree(squareform(DISTANCES), method),
        hierarchy.linkage(DISTANCES, method),
    )
    np.testing.assert_allclose(tree.linkage, reference)
    for k in (1, 2, 7, 60):
        assert adjusted_rand_score(tree.cut(k), hierarchy.fcluster(reference, k, "maxclust")) == 1
        assert (np.diff(tree.cut(k)[tree.order]) >= 0).all()


def test_members_and_lines_match_scipy():
    tree = build_tree(DISTANCES)
    for node in hierarchy.to_tree(tree.linkage, rd=True)[1]:
        assert tree.members(node.id).tolist() == node.pre_order()
    drawn, lines = hierarchy.dendrogram(tree.linkage, no_plot=True), tree.dendrogram(top=10)
    highest = np.argsort(-np.array(drawn["dcoord"])[:, 1])[:10]
    np.testing.assert_allclose(lines.x * 10 + 5, np.array(drawn["icoord"])[highest])
    np.testing.assert_allclose(lines.height, np.array(drawn["dcoord"])[highest])


def test_tied_heights_still_give_k_clusters():
    assert len(set(build_tree(np.zeros((6, 6))).cut(4))) == 4


def test_one_item_is_a_tree():
    tree = build_tree(np.zeros((1, 1)))
    assert tree.cut(1).tolist() == tree.order.tolist() == [0]
    assert tree.dendrogram().x.shape == (0, 4)


def test_impossible_requests_are_explained():
    with pytest.raises(AnalysisError, match="finite"):
        build_tree(np.array([1, np.nan, 2]))
    with pytest.raises(AnalysisError, match="61 clusters"):
        build_tree(DISTANCES).cut(61)
    with pytest.raises(AnalysisError, match="Unknown linkage"):
        build_tree(DISTANCES, "centroid")


@pytest.mark.parametrize("method", METHODS)
def test_duplicates_and_ties_give_a_valid_tree(method):
    points = np.random.default_rng(1).integers(0, 3, size=(120, 3))
    tree = build_tree(pdist(points, "cityblock"), method)
    assert hierarchy.is_valid_linkage(tree.linkage) and hierarchy.is_monotonic(tree.linkage)
    kinds = np.unique(points, axis=0, return_inverse=True)[1]
    assert adjusted_rand_score(tree.cut(kinds.max() + 1), kinds) == 1
