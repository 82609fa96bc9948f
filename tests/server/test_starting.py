"""What a server need not do before it shows the first event."""

import re
import subprocess
import sys

import pytest

from support.small import feature_table, small_events
from tremorlens import Project
from tremorlens.server import frontend
from tremorlens.server.factory import create_app
from tremorlens.workflows.events import suggestions

SLOW_TO_LOAD = ["h5py", "matplotlib", "obspy", "scipy.signal", "scipy.stats", "sklearn"]


def test_a_server_starts_without_the_slowest_libraries(tmp_path):
    script = f"""
import sys
from tremorlens import Project
from tremorlens.server.factory import create_app
create_app(Project.open(sys.argv[1]))
print(*sys.modules.keys() & {SLOW_TO_LOAD})
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).split() == []


def test_a_browser_keeps_each_script_until_it_changes(tmp_path):
    client = create_app(Project.open(tmp_path)).server.test_client()
    address = re.search(r'href="\.(/assets/js/main\.js[^"]*)"', client.get("/").text)[1]
    assert client.get(address).cache_control.max_age > 86_400
    assert client.get("/assets/js/main.js").cache_control.no_cache
    assert address.endswith(f"={(frontend.ASSETS / 'js/main.js').stat().st_mtime_ns}")


def test_suggestions_are_computed_only_for_a_list_that_shows_new_events(tmp_path, monkeypatch):
    table = feature_table(400)
    table.loc[390:, "label"] = ""
    events = small_events(tmp_path, table)
    events.prepare()
    client = create_app(Project.open(events.root)).server.test_client()

    def rows(**params):
        asked = {"dataset": events.name, "params": params, "reviewer": "first", "skip": []}
        return client.post("/api/review/queue", json=asked).json["rows"]

    with monkeypatch.context() as patch:
        patch.setattr(suggestions, "predict", pytest.fail)
        assert all(row["label"] >= 0 for row in rows())
    expected = events.suggestions().set_index("event_id").confidence
    shown = {row["id"]: row["confidence"] for row in rows(list="unlabelled")}
    assert shown == pytest.approx(expected.to_dict(), abs=1e-3)
