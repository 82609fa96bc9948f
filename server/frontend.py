"""The HTML document that holds the app, with its scripts and style sheets."""

import json
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dash import Dash
from flask import Flask, Response, request

ASSETS = Path(__file__).parents[1] / "assets"
# These come before the other style sheets, which override them.
FIRST_SHEETS = ("vendor/bootstrap.min.css", "css/base.css")
TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
DOCUMENT = """<!DOCTYPE html>
<html lang="en"><head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="data:image/svg+xml,ICON">
{%css%}SCRIPTS</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body></html>"""
VERSION = "v"
YEAR_S = 365 * 24 * 3600
POLYFILL = re.compile(r'<script src="[^"]*/deps/polyfill@[^"]*"></script>')


def style_sheets() -> list[Path]:
    """Every style sheet, in the order in which they apply."""
    first = [ASSETS / name for name in FIRST_SHEETS]
    return first + sorted(set(ASSETS.glob("css/*.css")) - set(first))


def _address(path: Path) -> str:
    return f"./assets/{path.relative_to(ASSETS).as_posix()}"


def _versioned(path: Path) -> str:
    """An address that changes with the file, so the browser need not ask whether it has."""
    return f"{_address(path)}?{VERSION}={path.stat().st_mtime_ns}"


def _keep_versioned(response: Response) -> Response:
    is_asset = request.path.startswith("/assets/")
    if is_asset and VERSION in request.args and response.status_code == 200:
        response.headers["Cache-Control"] = f"private, max-age={YEAR_S}"
    return response


def _document() -> str:
    # A linked icon would be asked for again whenever the address changes: at every key press.
    icon = quote((ASSETS / "logo.svg").read_bytes())
    modules = {_address(module): _versioned(module) for module in sorted(ASSETS.glob("js/**/*.js"))}
    head = [
        f'<script src="{modules.pop("./assets/js/theme.js")}"></script>',
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>',
        # Without these the browser would find the modules one level of imports at a time.
        *(f'<link rel="modulepreload" href="{address}">' for address in modules.values()),
    ]
    return DOCUMENT.replace("SCRIPTS", "".join(head)).replace("ICON", icon)


class Frontend(Dash):
    """A Dash app that ``assets/js/main.js`` starts."""

    def __init__(self, server: Flask, **options: Any) -> None:
        # Python takes types from Windows' registry, which may call a script text/plain.
        # Browsers then refuse to run it.
        for ending, kind in TYPES.items():
            mimetypes.add_type(kind, ending)
        super().__init__(
            __name__,
            server=server,
            index_string=_document(),
            assets_folder=str(ASSETS),
            include_assets_files=False,
            external_stylesheets=[_versioned(sheet) for sheet in style_sheets()],
            external_scripts=[_versioned(ASSETS / "vendor/regenerator-runtime.js")],
            **options,
        )
        server.after_request(_keep_versioned)
        self.renderer = 'import("./assets/js/main.js");'

    def interpolate_index(self, scripts: str = "", **parts: str) -> str:
        """Leave out Dash's polyfill for old browsers; Dash needs only its regenerator runtime.

        The polyfill replaces ``parseFloat`` and ``trim`` with slower versions in every browser,
        and Plotly calls them for each point.
        """
        return super().interpolate_index(scripts=POLYFILL.sub("", scripts), **parts)
