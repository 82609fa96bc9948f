import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from support.ablation import Ablation, losses
from support.review import import_real
from support.small import feature_table, small_events
from support.tones import import_tones
from tremorlens.analysis.ranking import Labels, Ranker, from_dissimilarities
from tremorlens.analysis.ranking.measures import Measure
from tremorlens.workflows.events.measured_event import measured_event
from tremorlens.workflows.events.reasons import reasons

FAVOURS = re.compile(r"(?:like|resemble|stays|to|as|favour|favour of) ([A-Za-z]+)(?:[:.,]| than)")


def favoured(sentence):
    return FAVOURS.search(sentence)[1]


def check_top(events, count):
    """How many first sentences name the evidence whose removal costs the suggestion most."""
    ranked = events.ranking.current("learning", 0.5)
    rows, ablation, found = ranked.waiting[:count], Ablation(ranked.ranking), Counter()
    for row, reason in zip(rows, reasons(events, ranked, rows), strict=True):
        assert favoured(reason.support[0]) == ranked.state.classes.names[ranked.suggested[row]]
        assert "clustering" in reason.vote and reason.vote in str(reason)
        lost = losses(ablation, ranked, row)
        if reason.subject:
            named = lost.pop(reason.subject)
            assert named > max(0, np.mean(list(lost.values()))), reason
            found["strongest"] += named > max(lost.values())
        else:  # no evidence is worth naming, so the sentence names the label itself
            assert reason.support[0].endswith("because most labels are right.")
            of_label = ablation.loss_without_label(ranked.ranking, row)
            found["strongest"] += of_label > max(lost.values())
        found[reason.subject] += 1
    print(found)
    return found


@pytest.mark.parametrize("name", ["baker", "pnw", "demo"])
def test_first_sentences_name_what_moved_the_score_most(name, request, tmp_path):
    is_demo = name == "demo"
    events = request.getfixturevalue("simulated_events") if is_demo else import_real(tmp_path, name)
    # Near ties can go either way, since a reason does not rank the catalogue again.
    assert check_top(events, 50)["strongest"] >= 40


def test_they_still_do_after_decisions(tmp_path):
    table = feature_table(120)
    group = table.index[table.label == "LP"][:24]
    table.loc[group, "d"] += 6
    events = small_events(tmp_path, table)
    events.decide_group(table.event_id[group[:10]], "VT", "ana")
    found = check_top(events, 20)
    assert found["strongest"] >= 18 and found["decisions"] >= 10


def test_a_feature_is_quoted_against_both_ranges_and_a_copy_of_the_label_is_not(tmp_path):
    table = feature_table(90)
    table.loc[1, "label"], table.loc[4, "label"] = "VT", ""
    table["code"] = table.label.map({"VT": 1, "LP": 2, "tremor": 3, "": 0})
    events = small_events(tmp_path, table)
    queue = events.queue().set_index("event_id")
    assert queue.index[0] == "e1"
    sentence = r"Its features are like LP: (\w) is (\S+) \(LP (\S+)(?:–| to )(\S+), VT [^)]+\)\. "
    name, *numbers = re.match(sentence, queue.reason["e1"]).groups()
    usual = table[name][table.label == "LP"].quantile([0.25, 0.75], interpolation="nearest")
    numbers = [float(number.replace("−", "-")) for number in numbers]
    assert numbers == pytest.approx([table[name][1], *usual], abs=0.051)
    assert queue.reason["e4"].startswith("Its features are like LP: ")
    lines = measured_event(events, events.ranking.current("learning", 0.5), 1, False).lines
    assert {line.title for line in lines[:2]} == {"a", "b"}
    assert "code" not in [line.title for line in lines]


def test_decisions_are_counted_and_an_undo_takes_them_out(tmp_path):
    table = feature_table(120)
    group = table.index[table.label == "LP"][:14]
    table.loc[group, "d"] += 12
    events = small_events(tmp_path, table)
    before, ids = events.queue(), table.event_id[group].tolist()
    events.decide_group(ids[:11], "VT", "ana")
    events.change_class("VT", name="Volcano-tectonic")
    reason = events.queue().set_index("event_id").reason[ids[-1]]
    assert re.search(
        r"You changed (8|9|10) of its 10 nearest from LP to Volcano-tectonic\.", reason
    )
    ranked = events.ranking.current("learning", 0.5)
    assert "Reviewers changed" in str(next(reasons(events, ranked, [group[-1]], "ben")))
    events.undo_class_edit()
    events.undo("ana")
    pd.testing.assert_frame_equal(events.queue(), before)


def reason_of_matrix(apart, hours_spread):
    """Events of the night and of the day. The first lies among the other class."""
    rng, given = np.random.default_rng(0), np.repeat([0, 1], 60)
    points = rng.normal(size=(120, 3)) + apart * given[:, None]
    points[0] += apart
    hours = np.r_[2, (2 + 12 * given + rng.normal(0, hours_spread, 120))[1:]]
    evidence = from_dissimilarities(
        cdist(points, points), 86_400 * rng.permutation(120) + 3600 * hours
    )
    ranking = Ranker(evidence).rank(Labels(given, given, np.zeros(120, bool), 2))
    near = abs((hours - 2 + 12) % 24 - 12) <= 2
    shares = f"{near[1:60].mean():.0%} of night and {near[60:].mean():.0%} of day"
    hour = f"Its hour of day is like night: {shares} are within 2 hours of it."
    return ranking.reason(0, ["night", "day"]), hour


def test_a_matrix_has_reasons_and_evidence_against_is_marked():
    reason, hour = reason_of_matrix(apart=6, hours_spread=2)
    assert reason.startswith("By its dissimilarities, it is more like day than night. Its 10 near")
    assert reason.endswith(f" Against: {hour}")


def test_a_signal_that_says_little_is_said_to():
    reason, hour = reason_of_matrix(apart=0, hours_spread=4)
    assert reason.startswith(hour) and "Its signal says little either way." in reason


def test_a_signal_in_the_noise_is_said_to_be(tmp_path):
    events = import_tones(tmp_path, 8, amplitudes=(0, 0))
    assert events.queue().reason.str.contains("hardly above the noise").all()


@pytest.mark.parametrize(
    ("values", "logarithmic", "text"),
    [
        ([48.7712, 48.78, 48.79], False, "48.7712"),
        ([-0.314, 0.5, 1], False, "−0.31"),
        ([2.46e-9, 1e-8], True, "2.46e−09"),
        ([12345.6, 3], True, "12,346"),
        ([np.nan, 3], True, "unknown"),
    ],
)
def test_numbers_have_the_digits_that_tell_events_apart(values, logarithmic, text):
    assert Measure("", np.array(values), "", "", logarithmic=logarithmic).text_of(0) == text
