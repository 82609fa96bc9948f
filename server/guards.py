"""Keep other web sites from reading or changing a project through the user's browser."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
HEADERS = {
    # Dash and Plotly need inline and evaluated code; nothing may be fetched from elsewhere.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def _refuse_foreign_requests() -> None:
    host = request.host  # raises unless it is one of TRUSTED_HOSTS
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    origin = request.headers.get("Origin")
    site = request.headers.get("Sec-Fetch-Site", "same-origin")
    if site not in ("same-origin", "none") or (origin and urlsplit(origin).netloc != host):
        abort(403, "Requests from other sites are refused.")


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def guard(server: Flask, hosts: Sequence[str] = ()) -> None:
    server.config["TRUSTED_HOSTS"] = [*LOOPBACK_NAMES, *hosts]
    server.before_request(_refuse_foreign_requests)
    server.after_request(_add_headers)
