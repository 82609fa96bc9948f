"""A real server process and a real Chromium, for tests and benchmarks."""

import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import BaseHandler, build_opener, install_opener

from playwright.sync_api import sync_playwright

from tremorlens.tests.support import ROOT

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

_cookies = {}
"""By port: the sign-in cookie of each server that is running."""
_contexts = set()


def _give_cookies(context):
    url = "http://127.0.0.1/"
    pairs = (cookie.split("=") for cookie in _cookies.values())
    context.add_cookies([{"name": name, "value": value, "url": url} for name, value in pairs])


class _SignedIn(BaseHandler):
    def http_request(self, request):
        cookie = _cookies.get(urlsplit(request.full_url).port)
        if cookie and not request.has_header("Cookie"):
            request.add_header("Cookie", cookie)
        return request


install_opener(build_opener(_SignedIn))


class Server:
    """``python app.py PROJECT`` on a free loopback port.

    Unless ``signs_in`` is false, pages from ``new_page`` and calls of ``urlopen`` are signed in.
    With ``own_group`` it is always a new interpreter, whose descendants are its jobs.
    """

    fork = None
    """Starts a command quickly. The tests set it; benchmarks time the real start."""

    def __init__(self, project, *options, own_group=False, signs_in=True):
        self.arguments = ["serve", project, "--no-browser", *options]
        self.port, self.own_group = 0, own_group
        self.signs_in, self.cookie = signs_in, ""
        self.start()

    def start(self):
        arguments = [*self.arguments, "--port", str(self.port)]
        if Server.fork and not self.own_group:
            self.process = Server.fork(arguments)
        else:
            command = [sys.executable, ROOT / "app.py", *arguments]
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, text=True, start_new_session=self.own_group
            )
        found = re.search(r"http://\S+:(\d+)/\S*", self.process.stdout.readline())
        assert found, "the server did not start"
        self.link, self.port = found[0], int(found[1])
        self.url = self.link.partition("sign-in")[0]
        if self.cookie:
            _cookies[self.port] = self.cookie
        elif self.link != self.url and self.signs_in:
            self._sign_in()

    def _sign_in(self):
        """Once only, so that a restart which signs browsers out makes tests fail."""
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request("GET", "/" + self.link.removeprefix(self.url))
            self.cookie = connection.getresponse().headers["Set-Cookie"].partition(";")[0]
        _cookies[self.port] = self.cookie
        for context in list(_contexts):
            _give_cookies(context)

    def kill(self):
        _cookies.pop(self.port, None)
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        try:
            yield browser
        finally:
            _contexts.difference_update(browser.contexts)


def new_page(browser, width=1366, height=768, **options):
    """A page in a fresh profile. ``page.problems`` gathers errors and outside requests."""
    context = browser.new_context(viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(120_000)
    _contexts.add(context)
    context.on("close", lambda closed: _contexts.discard(closed))
    _give_cookies(context)
    page = context.new_page()
    page.problems = []

    def check_request(request):
        if not request.url.startswith(
            ("http://127.0.0.1:", "https://127.0.0.1:", "file:", "data:", "blob:")
        ):
            page.problems.append(f"outside request to {request.url}")

    page.on("request", check_request)
    page.on("pageerror", lambda error: page.problems.append(error.stack or str(error)))
    page.on("console", lambda line: line.type == "error" and page.problems.append(line.text))
    return page


def settle(page):
    """Wait until the page is drawn, with no job or callback running."""
    page.wait_for_function(
        """() => document.querySelector('#page > *') && !document.body.matches('.loading')
            && !document.querySelector('[data-job], [data-dash-is-loading=true]')
            && [...document.querySelectorAll('#page .dash-graph')]
                .every((graph) => graph.querySelector('.main-svg'))
            && !document.querySelector('#page .table-box:not(:has(.ag-root))')"""
    )
