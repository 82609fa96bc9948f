import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import expect

from support.browser import Server, chromium, new_page
from support.forking import ForkedCommand, start_loading
from tremorlens.workflows import Project
from tremorlens.workflows.core import processes
from tremorlens.workflows.events.demo import add_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=120_000)


@pytest.fixture(scope="session", autouse=True)
def _forked_servers(request):
    if processes.FORKING and any("browser" in test.fixturenames for test in request.session.items):
        start_loading()
        Server.fork = ForkedCommand


@pytest.fixture(params=["forkserver", "spawn"] if processes.FORKING else ["spawn"])
def start_method(request, monkeypatch):
    """Jobs start as on Linux, and as on Windows and macOS."""
    monkeypatch.setattr(processes, "FORKING", request.param == "forkserver")


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, serve):  # after serve, so that it closes before the servers stop
    """Fails the test if the page logged an error or made an outside request."""
    page = new_page(browser)
    yield page
    page.context.close()
    assert page.problems == []


@pytest.fixture
def serve():
    """``serve(project_path)`` starts a server; its ``url`` ends in a slash."""
    servers = []

    def start(project, *options, **how):
        servers.append(Server(project, *options, **how))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def _simulated_project(tmp_path_factory):
    path = tmp_path_factory.mktemp("simulated") / "project"
    add_demo(Project.open(path), count=400)
    return path


@pytest.fixture
def simulated_events(_simulated_project, tmp_path):
    """400 simulated events in a project of the test's own, at ``.root``."""
    return Project.open(shutil.copytree(_simulated_project, tmp_path / "project")).events()
