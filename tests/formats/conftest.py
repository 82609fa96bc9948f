import pytest

from tremorlens.workflows import Project


@pytest.fixture
def project(tmp_path):
    return Project.open(tmp_path / "project")
