"""The numbers that Timeline, Curves and Episodes show, against counts made another way."""

import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from support.browser import Server, settle
from tremorlens.workflows import Project

SAMPLES = 6000
TIMES = pd.date_range("2020-01-01", periods=SAMPLES, freq="10min", tz="UTC")
ONSETS = np.arange(300, SAMPLES, 600)
UNLISTED = 2450
POINT_NEAR = """(rate) => {
    const plot = document.querySelector('#curve-roc .js-plotly-plot');
    const { x, y } = plot._fullData[1], { xaxis, yaxis } = plot._fullLayout;
    const at = x.findIndex((value) => value >= rate);
    return { x: xaxis._offset + xaxis.d2p(x[at]), y: yaxis._offset + yaxis.d2p(y[at]) };
}"""


def add(project, name, level, spans, noise=0.1, **options):
    random = np.random.default_rng(0)
    table = {"time": TIMES} | {c: level * random.lognormal(0, noise, SAMPLES) for c in "AB"}
    pd.DataFrame(table).to_csv(project.path / f"{name}.csv", index=False)
    if spans:
        rows = [(TIMES[first], TIMES[stop], label) for first, stop, label in spans]
        options["labels"] = project.path / f"{name}-labels.csv"
        pd.DataFrame(rows, columns=["start", "end", "label"]).to_csv(options["labels"], index=False)
    return project.import_series(project.path / f"{name}.csv", name=name, **options)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Each collapse follows a short rockfall. The first has a twin, with no pause in tremor."""
    project, level, spans = Project.open(tmp_path_factory.mktemp("project")), np.ones(SAMPLES), []
    for onset in ONSETS:
        level[onset - 3 : onset], level[onset : onset + 12] = 4, 12
        spans += [(onset - 3, onset, "rockfall"), (onset, onset + 12, "collapse")]
    level[312:330] = 12
    spans.append((318, 330, "collapse"))
    add(project, "clear", level, spans)
    add(project, "noisy", level, spans, noise=0.9)
    once = np.ones(SAMPLES) + 3 * np.sin(np.arange(SAMPLES) / 40) ** 8
    once[3000:3040] = 30
    add(project, "clustered", once, [], noise=0.3).accept_clusters(
        ["quiet", "collapse"], "ana", clusters=2
    )
    return project


@pytest.fixture(scope="module")
def url(project):
    with Server(project.path) as server:
        yield server.url


def cell(page, table, row, column):
    return page.locator(f"#{table}-table [row-index='{row}'] [col-id='{column}']")


def expect_matrix_of(page, scores, threshold):
    called, positive = scores.iloc[:, -1] >= threshold, scores.label == "collapse"
    counts = page.locator("#curve-matrix .annotation tspan[style*=bold]")
    expect(counts.nth(0)).to_have_text(f"{(called & positive).sum():,}")
    expect(counts.nth(1)).to_have_text(f"{(called & ~positive).sum():,}")


def download_scores(page):
    with page.expect_download() as download:
        page.get_by_text("Download scores").click()
    return pd.read_csv(download.value.path(), float_precision="round_trip")


def test_the_matrix_at_a_threshold_matches_the_downloaded_scores(page, url):
    page.goto(f"{url}classifiers?dataset=noisy&tab=curves&model=neighbours&threshold=0.7")
    scores = download_scores(page)
    assert (scores.neighbours_pair_collapse == 0.7).any()
    expect_matrix_of(page, scores, 0.7)

    page.locator("select[id*='model']").select_option("bayes")
    expect(page.get_by_text("Kernel Bayes: collapse")).to_be_visible()
    settle(page)
    scores = download_scores(page)
    place = page.evaluate(POINT_NEAR, 0.6)
    page.locator("#curve-roc").hover(position=place)
    page.wait_for_selector("#curve-roc .hovertext")
    page.mouse.down()
    page.mouse.up()
    box = page.locator(".threshold input[type=number]")
    expect(box).not_to_have_value("0.7")
    threshold = float(box.input_value())
    assert 0 < threshold < 0.0005
    others = scores.bayes_pair_collapse[scores.label != "collapse"]
    assert (others >= threshold).mean() == pytest.approx(0.6, abs=0.02)
    expect_matrix_of(page, scores, threshold)
    page.reload()
    expect_matrix_of(page, scores, threshold)
    page.locator(".threshold [role=slider]").press("End")
    expect(box).to_have_value("1")
    expect_matrix_of(page, scores, 1)


def test_the_previous_episodes_alarm_is_not_an_early_one(page, url):
    page.goto(f"{url}episodes?dataset=clear&model=discriminant")
    expect(cell(page, "episodes", 10, "Episode")).to_have_text("2")
    expect(cell(page, "episodes", 10, "Result")).to_have_text("caught")
    expect(cell(page, "episodes", 10, "Onset error (min)")).to_have_text("–")
    expect(cell(page, "episodes", 10, "Alarm")).to_have_text("already on")


def test_a_class_in_one_fold_could_not_be_learned(page, url):
    page.goto(f"{url}episodes?dataset=clustered")
    expect(page.locator(".stat", has_text="Caught by")).to_contain_text("Could not be learned")
    expect(page.locator("#page")).to_contain_text("The class “collapse” could not be learned")
    expect(cell(page, "episodes", 0, "Result")).to_have_text("not learned")


def test_zoomed_out_the_strip_shows_a_collapse_over_a_rarer_rockfall(page, url):
    with page.expect_response("**/timeline/figure*") as drawn:
        page.goto(f"{url}timeline?dataset=clear")
    meta = drawn.value.json()["layout"]["meta"]
    strip = np.array(json.loads(dict(meta["strips"])["Labels"]))
    cells = (TIMES[ONSETS].as_unit("ms").asi8 - meta["firstCell"]) // meta["cell"]
    assert {meta["names"][code] for code in strip[cells.astype(int)]} == {"collapse"}


def test_with_unlisted_time_unknown_quiet_time_is_not_suspect(project):
    level, spans = np.ones(SAMPLES), []
    for onset in ONSETS:
        # Labels have rough edges: each collapse includes a lull, like that of two quiet days.
        level[onset - 3 : onset + 18] = np.repeat([4, 12, 0.4], [3, 12, 6])
        spans += [(onset - 9, onset, "rockfall"), (onset, onset + 18, "collapse")]
    level[UNLISTED : UNLISTED + 12], level[4000:4288] = 12, 0.4
    series = add(project, "unknown", level, spans, unlisted="unknown")
    suspects = series.suspects().dropna(subset="score")
    assert (suspects.start[0], suspects.suggested[0]) == (TIMES[UNLISTED], "collapse")
    assert (suspects.end - suspects.start).max() <= pd.Timedelta(hours=2)


def test_accepted_clusters_stay_open_to_suspicion_until_a_reviewer_decides(page, project, url):
    level = np.ones(SAMPLES)
    for onset in ONSETS:
        level[onset : onset + 60] = 3
    series = add(project, "levels", level, [], noise=0.5)
    series.accept_clusters(["quiet", "unrest"], "ana", clusters=2)
    first = series.suspects().iloc[0]
    page.goto(f"{url}timeline?dataset=levels")
    expect(page.locator(".timeline-suspects")).to_contain_text(first.reason)
    series.decide(first.start, first.end, first.label, "ana")
    assert first.start not in set(series.suspects().start)
