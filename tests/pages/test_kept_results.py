"""Results on pages and in reports, as labels change and several people look."""

import os
import re

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from support.browser import new_page, settle
from support.earthquakes import poisson_catalogue
from tremorlens.cli.report import command as report_command
from tremorlens.workflows import Project

SAMPLES = 2400
TIMES = pd.date_range("2020-01-01", periods=SAMPLES, freq="10min", tz="UTC")
ONSETS = np.arange(100, SAMPLES, 200)
STALE = "Stale: the labels have changed"


@pytest.fixture
def series(tmp_path):
    """Twelve loud episodes, which any model finds."""
    level, random = np.ones(SAMPLES), np.random.default_rng(0)
    for onset in ONSETS:
        level[onset : onset + 12] = 12
    table = {"time": TIMES} | {name: level * random.lognormal(0, 0.1, SAMPLES) for name in "AB"}
    pd.DataFrame(table).to_csv(tmp_path / "tremor.csv", index=False)
    spans = {"start": TIMES[ONSETS], "end": TIMES[ONSETS + 12], "label": "collapse"}
    pd.DataFrame(spans).to_csv(tmp_path / "labels.csv", index=False)
    project = Project.open(tmp_path / "project")
    return project.import_series(tmp_path / "tremor.csv", labels=tmp_path / "labels.csv", name="s")


def rename_the_episodes(series):
    """Models from before this call the episodes collapse, and find no lahar."""
    for onset in ONSETS:
        series.decide(TIMES[onset], TIMES[onset + 12], "lahar", "ana")


def table_on(page, address, name):
    page.goto(address)
    expect(page.locator(f"#{name}-table [row-index='0']").first).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.locator(f"[data-save-table={name}-table]").click()
    return pd.read_csv(download.value.path())


def test_a_table_never_mixes_models_from_old_and_new_labels(page, serve, series):
    series.classify(features=["pair"])
    rename_the_episodes(series)
    url = f"{serve(series.root).url}classifiers"
    scores = table_on(page, f"{url}?class=lahar", "leaderboard")
    assert scores[scores.Model == "Boosted trees"].F1.tolist() == [1, 1, 1]
    expect(page.get_by_text(STALE)).to_have_count(0)

    # The full record has models for these labels and the earlier ones; the subset has none.
    for _ in ONSETS[:6]:
        series.undo("ana")
    scores = table_on(page, f"{url}?tab=subset", "subset-scores")
    assert (scores[scores.Class == "collapse"]["F1, full record"] > 0).any()
    expect(page.get_by_text(STALE)).to_have_count(0)

    series.undo("ana")
    page.reload()
    expect(page.get_by_text(STALE)).to_be_visible()
    for _ in range(2):  # the second time, the address already asks for earlier fresh models
        page.get_by_text("Train again").click()
        expect(page.get_by_text(STALE)).to_have_count(0)
        settle(page)
        series.undo("ana")
        page.reload()
        expect(page.get_by_text(STALE)).to_be_visible()


def test_a_saved_version_shows_its_own_models(page, serve, series, tmp_path):
    series.save_version("first")
    rename_the_episodes(series)
    series.classify()
    out = tmp_path / "report.html"
    arguments = [str(series.root), "--dataset", "s@first", "--out", str(out)]
    CliRunner().invoke(report_command, arguments, catch_exceptions=False)
    assert "Not run with these settings" in out.read_text() and STALE not in out.read_text()

    address = f"{serve(series.root).url}classifiers?dataset=s@first&class=collapse"
    assert table_on(page, address, "leaderboard").F1.median() > 0.9
    expect(page.get_by_text(STALE)).to_have_count(0)


def test_models_of_a_removed_class_are_not_offered(series):
    rename_the_episodes(series)
    series.study().run("tree")
    while series.undo("ana"):
        pass
    series.remove_class("lahar")
    assert not series.study(allow_stale=True).run("tree").stale


def clusters_in(report):
    return max(re.findall(r"Cluster (\d)", report))


@pytest.mark.parametrize("with_accounts", [False, True])
def test_a_report_has_the_settings_of_whoever_asks(browser, page, serve, series, with_accounts):
    url, guest = serve(series.root).url, new_page(browser)
    accounts = Project.open(series.root).accounts
    for person, name, clusters in ((page, "ana", 3), (guest, "guest", 4)):
        if with_accounts:
            person.goto(f"{url}sign-in?key={accounts.add(name, read_only=name == 'guest')}")
        person.goto(f"{url}patterns?clusters={clusters}")
        settle(person)
    reports = [person.request.get(f"{url}api/report").text() for person in (page, guest)]
    guest.context.close()
    assert list(map(clusters_in, reports)) == ["3", "4"]

    def on_the_command_line(*options):
        out = series.root.parent / "report.html"
        arguments = [str(series.root), "--out", str(out), *options]
        CliRunner().invoke(report_command, arguments, catch_exceptions=False)
        return clusters_in(out.read_text())

    if with_accounts:
        assert on_the_command_line() == str(series.patterns().count) != "4"
        assert on_the_command_line("--reviewer", "ana") == "3"
    else:
        assert on_the_command_line() == "4"


def test_models_follow_renames_merges_and_imports(series, tmp_path):
    series.decide(TIMES[ONSETS[0]], TIMES[ONSETS[0] + 12], "lahar", "ana")
    calls = series.study().run("tree").calls

    def kept():
        return series.study(allow_stale=True).kept_runs(["tree"], "pair").get("tree")

    series.change_class("collapse", name="dome collapse")
    assert not kept().stale and np.array_equal(kept().calls, calls)
    series.change_class("lahar", name="dome collapse")
    assert kept().stale and kept().calls.max() < len(series.classes())
    series.undo_class_edit()
    assert not kept().stale

    later = pd.DataFrame({"time": TIMES[-50:] + pd.Timedelta("500min"), "A": 1.0, "B": 1.1})
    later.to_csv(tmp_path / "later.csv", index=False)
    Project.open(series.root).import_series(tmp_path / "later.csv", name="s")
    series.reload()
    assert len(series.times) == SAMPLES + 50 and kept() is None
    series.undo_import()
    assert np.array_equal(kept().calls, calls)


@pytest.fixture
def rare(serve, tmp_path, request):
    """A server, and the address of a question about its catalogue."""
    poisson_catalogue(Project.open(tmp_path / "project"), seed=1)
    server = serve(tmp_path / "project", **getattr(request, "param", {}))
    return server, f"{server.url}rare?magnitude=4.8"


def test_a_colleague_who_changes_a_control_leaves_a_grid_running(browser, page, rare):
    (server, address), colleague = rare, new_page(browser)
    page.goto(f"{address}&grid=full")
    job = page.locator("[data-job]").get_attribute("data-job")
    page.goto("about:blank")

    colleague.goto(f"{address}&grid=full")
    expect(colleague.locator(f"[data-job='{job}']")).to_be_visible()
    colleague.locator("label", has_text=re.compile("^Quick$")).click()
    expect(colleague.locator(f"[data-job='{job}']")).to_have_count(0)
    colleague.context.close()
    status = f"{server.url}api/jobs/{job}"
    assert page.request.get(status).json()["state"] == "running"
    page.request.post(f"{status}/cancel", data={})


def test_a_cancelled_grid_stays_cancelled_after_a_restart(page, rare):
    server, address = rare
    page.goto(f"{address}&grid=full")
    button = page.get_by_role("button", name=re.compile("Cancel|Run again"))
    button.click()
    expect(button).to_have_text("Run again")
    page.goto("about:blank")
    server.kill()
    server.start()
    page.goto(f"{address}&grid=full")
    assert button.inner_text() == "Run again"
    for text in ("Cancel", "Run again"):
        button.click()
        expect(button).to_have_text(text)


@pytest.mark.parametrize("rare", [{"own_group": True}], indirect=True)
def test_settings_tried_in_a_row_do_not_pile_up_processes(page, rare):
    server, address = rare
    most, jobs = max(2, os.cpu_count() // 4), []
    for seed in range(most + 3):
        page.goto(f"{address}&grid=full&seed={seed}")
        jobs.append(page.locator("[data-job]").get_attribute("data-job"))
        expect(page.locator(".job-stage")).not_to_have_attribute("data-text", "Starting")
    expect(page.locator(".job-stage")).to_have_attribute("data-text", re.compile("^Waiting"))
    # Jobs are forked from a child of the server.
    children = psutil.Process(server.process.pid).children()
    assert sum(len(child.children()) for child in children) <= most + 1
    for job in reversed(jobs):
        page.request.post(f"{server.url}api/jobs/{job}/cancel", data={})
