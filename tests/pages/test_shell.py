"""The frame around the pages: its scripts, its links, and a server that stops answering."""

import mimetypes
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from support.browser import new_page, settle
from support.review import on_screen, saved
from support.small import feature_table, small_events
from tremorlens.server.factory import create_app
from tremorlens.workflows import Project
from tremorlens.workflows.earthquakes.demo import add_demo as add_earthquakes
from tremorlens.workflows.series.demo import add_demo as add_tremor


@pytest.fixture
def events(tmp_path):
    events = small_events(tmp_path)
    events.prepare()
    return events


@pytest.fixture
def offline_page(browser, serve):
    """A page that may log failed requests."""
    page = new_page(browser)
    yield page
    page.context.close()


def sidebar_link(page, title):
    return page.get_by_role("navigation").get_by_role("link", name=title, exact=True)


def test_scripts_keep_their_type_where_the_system_calls_them_text(events, monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    client = create_app(Project.open(events.root)).server.test_client()
    linked = re.findall(r'(?:src|href)="\.?/?([^"]+\.(js|css))[?"]', client.get("/").text)
    assert len(linked) > 20
    for address, ending in linked:
        with client.get(f"/{address}") as answer:
            assert answer.mimetype == {"js": "text/javascript", "css": "text/css"}[ending], address


def test_the_browsers_own_functions_are_never_replaced(page, serve, events):
    page.add_init_script(
        """window.replaced = [];
        const natives = () => [parseFloat, parseInt, String.prototype.trim], own = natives();
        document.addEventListener('load', () => natives().forEach((now, at) => {
            if (now !== own[at]) replaced.push(now.name);
        }), true);"""
    )
    page.goto(serve(events.root).url)
    on_screen(page)
    assert page.evaluate("replaced") == []


def test_a_page_is_painted_before_its_figures_are_drawn(page, serve, events):
    page.goto(f"{serve(events.root).url}classes")
    settle(page)
    assert not page.evaluate("window.Plotly")
    sidebar_link(page, "Clusters").hover()
    page.wait_for_function("window.Plotly")
    page.evaluate(
        """window.counts = new Set();
        (function look() {
            if (document.querySelector('#cluster-matrix, .figure-box'))
                counts.add(document.querySelectorAll('#page .js-plotly-plot').length);
            requestAnimationFrame(look);
        })()"""
    )
    sidebar_link(page, "Clusters").click()
    page.wait_for_function("counts.has(2)")
    assert 0 in page.evaluate("[...counts]")


def test_a_page_says_that_the_server_is_down_and_opens_when_it_is_back(offline_page, serve, events):
    page, server = offline_page, serve(events.root)
    page.goto(server.url)
    on_screen(page)
    server.kill()
    sidebar_link(page, "Classes").click()
    expect(page.locator("#page")).to_contain_text("No connection to the server.")
    expect(page.locator("#save-state")).to_have_text("No connection to the server.")
    expect(page.locator("body.loading")).to_have_count(0)
    server.start()
    expect(page.locator("h1")).to_have_text("Classes")
    saved(page)


def test_a_page_says_that_the_link_was_revoked(offline_page, serve, events):
    page, server, accounts = offline_page, serve(events.root), Project.open(events.root).accounts
    accounts.add("second")
    page.goto(f"http://127.0.0.1:{server.port}/sign-in?key={accounts.add('first')}")
    on_screen(page)
    accounts.revoke("first")
    sidebar_link(page, "Classes").click()
    expect(page.locator("#page")).to_contain_text("Not signed in.")
    expect(page.locator("#save-state")).to_contain_text("Not signed in.")


def test_the_sidebar_keeps_to_the_data_set_in_use(page, serve, events, tmp_path):
    project = Project.open(events.root)
    add_earthquakes(project)
    tremor = add_tremor(project, samples=2000, stations=2, paroxysms=2, unlisted=0)
    small_events(tmp_path, name="other").prepare()
    url = serve(events.root).url
    page.goto(f"{url}classes?dataset={tremor.name}")
    address = sidebar_link(page, "Rare events").get_attribute("href")
    assert address == f"rare?{urlencode({'dataset': tremor.name})}"

    page.goto(f"{url}classes?dataset=small")
    settle(page)
    held = []
    page.route("**/_dash-update-component*", lambda route: held.append(route), times=1)
    with page.expect_request("**/_dash-update-component*"):
        page.locator("#switcher").select_option(label="other · events")
    sidebar_link(page, "Review").click()
    held[0].continue_()
    expect(page.locator("#review")).to_have_attribute("data-dataset", "other")


def test_a_finished_job_fills_in_its_part_and_leaves_the_zoom(page, serve, events):
    def still_running(route):
        if page.locator(".section [data-job]").count():
            route.fulfill(json={"state": "running", "stage": "", "share": None})
        else:
            route.continue_()

    page.route("**/jobs/*", still_running)
    page.goto(f"{serve(events.root).url}clusters")
    plot = page.locator("#cluster-map .js-plotly-plot:has(.main-svg)")
    plot.evaluate("(plot) => Plotly.relayout(plot, { 'xaxis.range': [0, 0.25] })")
    page.get_by_label("Clusters").fill("5")  # typed, and not yet entered
    page.unroute("**/jobs/*")
    expect(page.locator("#mismatches-table [row-index='0']").first).to_be_attached()
    assert plot.evaluate("(plot) => plot.layout.xaxis.range") == [0, 0.25]
    expect(page.get_by_label("Clusters")).to_have_value("5")
    expect(page.get_by_label("Clusters")).to_be_focused()


def test_choices_follow_from_page_to_page_and_a_report_stays(page, serve, events):
    page.goto(f"{serve(events.root).url}quality?threshold=0.8")
    settle(page)
    sidebar_link(page, "Review").click()
    on_screen(page)
    assert "threshold=0.8" in page.url
    sidebar_link(page, "Review").click()  # its own link starts afresh
    on_screen(page)
    assert "threshold" not in page.url

    page.clock.install()
    page.evaluate(
        """async () => {
            const { tell } = await import(new URL('assets/js/lib/messages.js', location));
            tell('Passing.', 'warning');
            tell('Read:\\n12 opinions.', 'warning');
        }"""
    )
    page.clock.fast_forward(60_000)
    expect(page.locator("#messages .notice")).to_have_text(["Read: 12 opinions."])


def test_the_sidebar_sets_aside_a_page_that_the_data_cannot_use(page, serve, tmp_path):
    events = small_events(tmp_path, feature_table().drop(columns="time"))
    page.goto(f"{serve(events.root).url}classes")
    expect(sidebar_link(page, "Review")).to_be_visible()
    expect(sidebar_link(page, "Activity")).to_be_hidden()
