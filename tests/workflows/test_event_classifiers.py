"""Classifiers of events, and models that people add to events or to a series."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.path import Path as Outline
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from support.small import CLASSES, feature_table, small_events
from tremorlens.analysis.classifiers.event_problem import EventProblem, first_copies
from tremorlens.analysis.classifiers.plane import RESOLUTION, grid_scores, inside_polygon
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.analysis.classifiers.supervised import BoostedTrees
from tremorlens.analysis.metrics import Confusion, resampled_mean_average_precision
from tremorlens.cli.classify import command as classify
from tremorlens.pages.models.classifiers import PAGE
from tremorlens.pages.page import View
from tremorlens.workflows import AnalysisError, InputError, Project
from tremorlens.workflows.classifiers import planes, scoring
from tremorlens.workflows.context import Context, working_on
from tremorlens.workflows.series.demo import add_demo


def overlapping(count=90):
    table = feature_table(count)
    table[list("abcd")] += np.random.default_rng(1).normal(0, 1.5, (count, 4)).round(3)
    return table


@pytest.fixture
def events(tmp_path):
    return small_events(tmp_path, overlapping())


def remarks(events, **options):
    study = events.study(**options)
    return " ".join(scoring.remarks(study, study.runs(study.keys(study.added))))


def test_an_estimator_scores_as_scikit_learn_does_on_the_same_folds(events):
    table, estimator = overlapping(), GaussianNB()
    found = events.add_model("Bayes, mine", estimator, raw=True).set_index("class")
    study = events.study()
    folds = PredefinedSplit(study.problem.folds(study.settings))
    x, y = table[list("abcd")], table.label
    expected = cross_val_predict(estimator, x, y, cv=folds, method="predict_proba")
    called = np.sort(CLASSES)[expected.argmax(axis=1)]
    for name, scores in zip(sorted(CLASSES), expected.T, strict=True):
        assert found.auc[name] == pytest.approx(metrics.roc_auc_score(y == name, scores))
        assert found.f1[name] == pytest.approx(metrics.f1_score(y == name, called == name))
    assert not hasattr(estimator, "classes_")
    reopened = Project.open(events.root).events().classify(models=["Bayes, mine"])
    assert reopened.auc.tolist() == found.auc.tolist()
    for file in (events.root / "datasets").rglob("*.*"):
        assert file.suffix in (".npy", ".json") and b"sklearn" not in file.read_bytes()


class Nearest:
    """No base class, and no probabilities."""

    def fit(self, x, y):
        self.centres = np.array([x[y == code].mean(axis=0) for code in range(y.max() + 1)])

    def predict(self, x):
        return ((x[:, None] - self.centres) ** 2).sum(axis=2).argmin(axis=1)


def test_margins_votes_and_named_columns_all_work_and_mistakes_are_named(events):
    by_name = make_column_transformer(("passthrough", ["a", "b", "c"]))
    for estimator, raw in (
        (SVC(), False),
        (Nearest(), False),
        (make_pipeline(by_name, LogisticRegression()), True),
    ):
        assert events.add_model("mine", estimator, raw=raw).auc.min() > 0.8
    for arguments, options, words in (
        (("SVM", SVC()), {}, "built-in"),
        (("mine", SVC), {}, "such as"),
        ((SVC(), "mine"), {}, "name first"),
        (("mine", SVC()), {"features": "spectrum"}, "all, pca"),
        (("mine", SVC()), {"axes": ("a", "b")}, "list of pairs"),
        (("mine", SVC()), {"axes": [("a", "z")]}, "not an axis"),
        (("mine", LinearRegression()), {}, "not a classifier"),
    ):
        with pytest.raises((InputError, AnalysisError), match=words):
            events.add_model(*arguments, **options)
    assert list(events.study().added) == ["mine"]


def test_an_added_model_follows_decisions_classes_imports_versions_and_undo(events, tmp_path):
    before = events.add_model("mine", LogisticRegression())
    assert remarks(events) == ""
    assert "other settings" in remarks(events, folds=3)
    events.save_version("first")
    events.change_class("LP", "long period")
    renamed = events.classify(models=["mine"])
    assert "long period" in set(renamed["class"]) and renamed.f1.tolist() == before.f1.tolist()
    events.decide("e0", "tremor", "me")
    assert "earlier labels" in remarks(events) and remarks(events.at("first")) == ""
    events.undo("me")
    assert remarks(events) == ""
    events.change_class("tremor", "VT")
    study = events.study()
    [region] = planes.regions(
        study, *(study.axis(n, True) for n in ("PC2", "PC1")), ["mine"]
    ).values()
    assert region.is_trained and np.allclose(region.scores.sum(axis=2), 1, atol=0.01)
    assert len(events.classify(models=["mine"])) == region.scores.shape[2] == 2
    grown = small_events(tmp_path, pd.concat([overlapping(), overlapping(120)[90:]]))
    assert "90 of 120" in remarks(grown)
    grown.remove_model("mine")
    assert not grown.study().added
    grown.undo_import()
    assert "mine" in Project.open(events.root).events().study().added


def test_imported_predictions_are_scored_on_the_events_that_they_cover(events):
    table = overlapping()[:40]
    chances = pd.DataFrame(np.random.default_rng(0).dirichlet([1, 1], 40), columns=["VT", "LP"])
    Project.open(events.root).import_predictions(chances.assign(event_id=table.event_id), "tree")
    scores = events.classify(models=["tree", "tree (imported)"], features=["pca"])
    own = scores[scores.features == "imported"].set_index("class")
    expected = metrics.average_precision_score(table.label == "LP", chances.LP)
    assert own.average_precision["LP"] == pytest.approx(expected)
    assert len(scores) == 6
    assert all(words in remarks(events) for words in ("elsewhere", "40 of 90", "predicts tremor"))


def test_a_series_takes_an_estimator_too(tmp_path):
    series = add_demo(Project.open(tmp_path), samples=7000, stations=3, paroxysms=8, unlisted=0)
    series.add_model("mine", GaussianNB(), features="pca")
    scores = series.classify(models=["tree", "mine"], features=["pair"])
    assert scores.features.unique().tolist() == ["pair", "pca"]
    assert scores[scores["class"] == "P"].auc.min() > 0.95


def test_folds_are_blocks_of_time_and_keep_copies_together():
    random = np.random.default_rng(0)
    seconds, labels = np.sort(random.uniform(0, 1e7, 400)), random.integers(0, 3, 400)
    pairs = np.array([[0, 399], [399, 200], [5, 100]])
    usable = np.ones(400, bool)
    problem = EventProblem(labels, 3, usable, labels, seconds, first_copies(pairs, 400))
    for protocol, changes in (("blocks", range(5, 30)), ("shuffled", range(250, 400))):
        fold = problem.folds(ClassifierSettings(protocol=protocol))
        assert (fold[pairs[:, 0]] == fold[pairs[:, 1]]).all() and len(set(fold)) == 5
        assert np.count_nonzero(np.diff(fold)) in changes


def test_duplicates_and_a_feature_that_copies_the_label_give_no_skill(tmp_path):
    table = feature_table(80)
    table[list("abcd")] = np.random.default_rng(2).normal(size=(80, 4))
    table["code"] = table.label.map(CLASSES.index)
    copies = table.assign(
        event_id=table.event_id + "x", time=table.time.str.replace("2020", "2021")
    )
    events = small_events(tmp_path, pd.concat([table, copies]))
    assert events.classify(models=["neighbours"], features=["all"], neighbours=1).f1.mean() < 0.5
    assert "marks a class: code" in remarks(events)


def test_both_trainings_are_judged_on_the_reviewed_labels(tmp_path):
    table = feature_table(90)
    wrong = table.index[(table.label == "LP") & (table.index % 9 > 1)]
    events = small_events(
        tmp_path, table.assign(label=table.label.mask(table.index.isin(wrong), "VT"))
    )
    events.decide_group(table.event_id[wrong], "LP", "me")
    found = scoring.training_comparison(events.study(), "all").set_index(["model", "class"])
    assert (
        found.full["discriminant", "LP"] > 0.95 > 0.6 > found["before-review"]["discriminant", "LP"]
    )
    asked = events.classify(models=["discriminant"], features=["all"], training="before-review")
    assert asked.f1.tolist() == found["before-review"]["discriminant"].tolist()


def test_the_command_classifies_waveforms(simulated_events, tmp_path):
    out, each = tmp_path / "scores.csv", tmp_path / "each.csv"
    options = ["--model", "discriminant", "--out", out, "--predictions", each]
    done = CliRunner().invoke(classify, [str(simulated_events.root), *map(str, options)])
    assert "Best for the mean of all classes: discriminant" in done.output
    scores, calls = pd.read_csv(out), pd.read_csv(each).dropna()
    assert list(scores) == scoring.CLASSIFY_COLUMNS
    assert scores.features.unique().tolist() == ["all", "measurements", "spectrum", "pca"]
    f1 = metrics.f1_score(calls.label, calls.discriminant_all, average="macro")
    assert scores[scores.features == "all"].f1.mean() == pytest.approx(f1) and f1 > 0.6


def test_a_matrix_or_predictions_alone_fill_the_page(tmp_path):
    table, project = feature_table(30), Project.open(tmp_path / "project")
    features, catalogue = table[list("abcd")], table[["event_id", "label"]]
    np.save(tmp_path / "matrix.npy", cdist(features, features))
    matrix = project.import_events(catalogue, dissimilarities=tmp_path / "matrix.npy", name="a")
    assert matrix.classify(models=["svm"], features=["all"]).auc.min() > 0.95
    assert "folds are random" in remarks(matrix)
    bare = project.import_events(catalogue.assign(time=table.time), name="b")
    assert not list(PAGE.tabs(bare))
    right = pd.get_dummies(table.label, dtype=float).assign(event_id=table.event_id)
    project.import_predictions(right, "network", dataset="b")
    project.import_predictions(right[right.VT == 1], "of one class", dataset="b")
    with working_on(Context(project)):
        assert "two labelled classes: of one class" in str(PAGE.layout(View(bare, {})))
        for tab, words in zip(PAGE.tabs(bare), ("1.00", "AUC 1.000"), strict=True):
            assert words in str(PAGE.layout(View(bare, {"tab": tab})))


def test_boosting_is_scikit_learns_and_survives_a_tree_no_better_than_chance():
    table, tree = overlapping(), DecisionTreeClassifier(max_leaf_nodes=4)
    x, y = table[list("abcd")].to_numpy(), table.label.map(CLASSES.index).to_numpy()
    theirs = AdaBoostClassifier(tree, n_estimators=30, learning_rate=0.5, random_state=0).fit(x, y)
    assert (BoostedTrees(3, 30, 0.5).fit(x, y).predict(-x) == theirs.predict(-x)).all()
    x, y = np.array([[0], [0], [1], [1]]), np.array([0, 1, 0, 1])
    assert (BoostedTrees(3, 30, 0.5).fit(x, y).predict_proba(x).sum(axis=1) == 1).all()


def test_the_mcc_and_the_resampled_mean_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, scores = random.integers(0, 3, 200), random.dirichlet([1, 1, 1], 200)
    for calls in (scores.argmax(axis=1), (truth + 1) % 3, truth * 0):
        expected = metrics.matthews_corrcoef(truth, calls)
        assert Confusion.of(truth, calls, 3).mcc == pytest.approx(expected)
    unit = np.arange(200) // 20
    weights = np.random.default_rng(0).multinomial(10, np.full(10, 0.1))[unit]
    expected = metrics.average_precision_score(np.eye(3)[truth], scores, sample_weight=weights)
    assert resampled_mean_average_precision(truth, scores, unit, 1)[0] == pytest.approx(expected)


def test_the_quick_grid_gives_the_classes_of_the_full_one_and_a_lasso_holds_its_points():
    random = np.random.default_rng(0)
    x, ticks = random.normal(size=(300, 2)), np.linspace([-3, -2], [3, 4], RESOLUTION)
    model = GaussianNB().fit(x, (x[:, 0] > 0.3).astype(int) + (x[:, 1] > 0.5))
    mesh = np.column_stack([part.ravel() for part in np.meshgrid(*ticks.T)])
    quick = grid_scores(model.predict_proba, ticks, np.False_).reshape(len(mesh), -1)
    assert (quick.argmax(axis=1) == model.predict(mesh)).mean() > 0.9995
    assert np.abs(quick - model.predict_proba(mesh)).max() < 0.05
    corners = np.array([[-1, -1], [2, -1], [0, 0], [1, 2], [-1, 1]])
    assert (inside_polygon(x, corners) == Outline(corners).contains_points(x)).all()
