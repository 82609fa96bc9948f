"""What the ranking makes of imported models, embeddings, analysts, marks and bulk labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

from support import real_data
from support.review import import_real
from support.small import feature_table, small_events
from tremorlens import Project
from tremorlens.analysis.ranking import Labels, Ranker, from_features
from tremorlens.analysis.ranking.regression import teaching_sample

COUNT = 400


@pytest.fixture(scope="module")
def overlapping():
    """A ranker, and the true classes."""
    points, truth = make_blobs(COUNT, centers=4 * np.eye(3, 5), cluster_std=3, random_state=0)
    return Ranker(from_features(points, 1e9 + 86_400 * np.arange(COUNT))), truth


def unreviewed(given, **more):
    return Labels(given, given, np.zeros(COUNT, bool), 3, **more)


def slipped(truth, chance):
    return (truth + (np.random.default_rng(0).random(COUNT) < chance)) % 3


def sure_of(classes, count=3):
    return 0.96 * np.eye(count)[classes] + 0.04 / count


def test_a_good_model_finds_baker_s_errors_and_a_wrong_key_does_little(tmp_path):
    events = import_real(tmp_path, "baker")
    before, names = events.queue(), events.state().classes.names
    events.decide("uw10176573", "lf", "ana")
    assert (events.queue().score >= 0.5).sum() <= (before.score >= 0.5).sum() + 10
    events.undo("ana")

    revised = pd.read_csv(real_data("events/baker/revised.csv"), index_col="event_id").label
    truth = [names.index(name) for name in revised[events.stored.ids]]
    events.keep_predictions("net", sure_of(truth, 4), names)
    top = events.queue(127)
    assert (revised[top.event_id].to_numpy() != top.label).sum() >= 120
    assert top.reason.str.contains("The model “net” points to su: it gives su 97%").sum() > 100
    events.remove_predictions("net")
    pd.testing.assert_frame_equal(events.queue(), before)


@pytest.mark.parametrize("kind", ["random", "constant", "renamed", "empty"])
def test_a_useless_model_changes_nothing(overlapping, kind):
    ranker, truth = overlapping
    given = slipped(truth, 0.15)
    table = {
        "random": np.random.default_rng(0).dirichlet([0.3] * 3, COUNT),
        "constant": sure_of(0 * truth),
        "renamed": sure_of((truth + 2) % 3),
        "empty": np.full((COUNT, 3), np.nan),
    }[kind]
    scores = ranker.rank(unreviewed(given, predictions={"net": table})).score
    np.testing.assert_array_equal(scores, ranker.rank(unreviewed(given)).score)


def test_a_model_may_lack_events_or_a_class_or_repeat_the_labels(overlapping):
    ranker, truth = overlapping
    given = slipped(truth, 0.15)

    def separation(table, rows=slice(None)):
        models = {} if table is None else {"net": table}
        scores = ranker.rank(unreviewed(given, predictions=models)).score
        return roc_auc_score((given != truth)[rows], scores[rows])

    half = np.where(np.arange(COUNT)[:, None] % 2, np.nan, sure_of(truth))
    assert 1 - separation(half, slice(0, None, 2)) < (1 - separation(None, slice(0, None, 2))) / 2
    assert separation(half, slice(1, None, 2)) > separation(None, slice(1, None, 2)) - 0.02
    assert separation(sure_of(truth.clip(max=1)) * [1, 1, np.nan]) > separation(None)
    assert separation(sure_of(given)) > separation(None) - 0.02


@pytest.mark.parametrize("cause", ["analyst", "period"])
def test_errors_found_make_an_analyst_or_a_period_suspect(overlapping, cause):
    ranker, truth = overlapping
    analysts = np.arange(COUNT) % 4
    careless = analysts == 0 if cause == "analyst" else np.arange(COUNT) < COUNT / 4
    given = slipped(truth, np.where(careless, 0.5, 0.02))
    reviewed = np.arange(COUNT) % 3 == 0
    labels = Labels(given, np.where(reviewed, truth, given), reviewed, 3, analysts=analysts)
    ranking = ranker.rank(labels)
    factors = ranking.workings.accounts[0].factors[cause]
    assert np.median(factors[careless]) > 2 * np.median(factors[~careless])
    said = " ".join(ranking.reason(row, "ABC") for row in ranking.order[:40])
    assert f"its {cause} seem more often wrong" in said


def test_embeddings_beside_waveforms_are_evidence_until_they_are_undone(tmp_path):
    folder, rng = real_data("events/pnw"), np.random.default_rng(0)
    catalogue = pd.read_csv(folder / "catalog.csv")[::2].reset_index(drop=True)
    is_blast, wrong = catalogue.label == "explosion", rng.random(len(catalogue)) < 0.15
    catalogue["label"] = np.where(is_blast != wrong, "explosion", "earthquake")
    catalogue.to_csv(tmp_path / "catalogue.csv", index=False)
    project = Project.open(tmp_path / "project")
    before = project.import_events(tmp_path / "catalogue.csv", folder / "waveforms").queue()

    embeddings = pd.DataFrame(rng.normal(size=(len(wrong), 8)), columns=list("abcdefgh"))
    embeddings["c"] += 4 * is_blast
    after = project.import_events(embeddings=embeddings.assign(event_id=catalogue.event_id)).queue()

    def missed(queue):
        return 1 - roc_auc_score(queue.event_id.isin(catalogue.event_id[wrong]), queue.score)

    assert missed(after) < missed(before) / 2
    assert after.reason[:10].str.contains(r"Its features are like \w+: c is ").sum() >= 5
    project.undo_import()
    pd.testing.assert_frame_equal(project.events().queue(), before)


def test_bulk_labels_teach_less_than_imported_ones(overlapping):
    ranker, truth = overlapping
    new = np.arange(COUNT) % 4 == 0
    bulk = (truth == 0) & (np.arange(COUNT) % 3 > 0) & ~new
    given = np.select([new, bulk], [-1, 1], truth)
    as_imported, as_bulk = (ranker.rank(unreviewed(given, bulk=own)) for own in (None, bulk))
    misled = [own.probabilities[new & (truth == 0), 1].mean() for own in (as_imported, as_bulk)]
    assert misled[1] < 0.75 * misled[0]
    assert as_bulk.score[bulk].mean() > 1.5 * as_imported.score[bulk].mean()


def test_the_label_of_a_marked_event_teaches_nothing(tmp_path):
    table, scores = feature_table(90), []
    for label in ("VT", "LP"):
        table.loc[:14, "label"] = label
        (tmp_path / label).mkdir()
        events = small_events(tmp_path / label, table)
        events.queue()
        for event_id in table.event_id[:15]:
            events.decide(event_id, "VT", "ana", marks=["noise"])
        scores.append(events.queue().set_index("event_id").score.sort_index())
    pd.testing.assert_series_equal(*scores, rtol=1e-3)


def test_a_label_outside_the_kernel_s_sample_leaves_it_as_it_is():
    labels = (np.arange(5000) % 100 == 0) * 2
    sample = teaching_sample(labels)
    assert np.bincount(sample + 1)[1:].tolist() == [600, 50]
    np.testing.assert_array_equal(teaching_sample(np.where(sample < 0, -1, labels)), sample)
