"""The project installs whole, from a wheel and from a git URL, and runs outside its checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

from support import ROOT
from support.small import feature_table

LAYERS = ("analysis", "cli", "components", "data", "pages", "server", "workflows")
CHECK = """
import sys, tremorlens.server.factory as factory
from tremorlens.workflows import Project
assert factory.__file__.startswith(sys.prefix), factory.__file__
client = factory.create_app(Project.open("project")).server.test_client()
for path in ("", "assets/js/main.js", "assets/vendor/bootstrap.min.css", "_dash-layout"):
    assert client.get("/" + path).status_code == 200, path
"""


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    found = {".".join(["tremorlens", *folder.relative_to(ROOT).parts]) for folder in folders}
    assert set(listed) == found | {"tremorlens"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_main_job(source, tmp_path):
    def run(*command, cwd=tmp_path):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run(command, cwd=cwd, check=True, env=environment)

    ignored = shutil.ignore_patterns(".*", "build", "__pycache__", "*.egg-info", "tests")
    copy = shutil.copytree(ROOT, tmp_path / "another name", ignore=ignored)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, copy)
        [target] = tmp_path.glob("*.whl")
    elif shutil.which("git"):
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test commit -qm all"):
            run("git", *command.split(), cwd=copy)
        target = f"git+{copy.as_uri()}"
    else:
        pytest.skip("needs git")
    venv.create(tmp_path / "env")
    places = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    python, command = Path(places["scripts"], "python"), Path(places["scripts"], "tremorlens")
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", target)
    # The dependencies are borrowed, since fetching them again would take minutes.
    Path(places["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    feature_table().to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "decided.csv").write_text("event_id,label\ne0,LP\n")
    run(command, "import", "events", "project", "table.csv", "--features")
    run(command, "flag", "project", "--out", "flags.csv")
    run(command, "relabel", "project", "decided.csv", "--reviewer", "first")
    run(python, "-m", "tremorlens", "export", "project", "--out", "out.csv")
    run(python, "-c", CHECK)
    assert len((tmp_path / "flags.csv").read_text().splitlines()) == 61
    assert ",LP," in (tmp_path / "out.csv").read_text().splitlines()[1]
