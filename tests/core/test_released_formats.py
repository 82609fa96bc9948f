"""Each folder in fixtures/ is a project of simulated data, as a released version stored it.

Never regenerate one: add a folder for each new store format.
"""

import json
import shutil

import pytest

from support import ROOT
from support.contents import contents
from tremorlens.workflows import Project


@pytest.mark.parametrize(
    "fixture", sorted(ROOT.glob("tests/fixtures/format-*")), ids=lambda p: p.name
)
def test_a_stored_project_opens_whole_and_takes_new_decisions(fixture, tmp_path):
    shutil.unpack_archive(fixture / "project.zip", tmp_path / "project")
    project = Project.open(tmp_path / "project", create=False)
    assert contents(project) == json.loads((fixture / "contents.json").read_text())
    events = project.events("simulated events")
    top = events.queue(1).event_id[0]
    events.decide(top, "VT", "later")
    events.export(tmp_path / "out.csv")
    assert ",later," in (tmp_path / "out.csv").read_text()
