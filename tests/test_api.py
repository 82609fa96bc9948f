"""The Python API is documented, its examples run, and what the released manual shows works."""

import doctest
import inspect
import shutil
import subprocess
import sys
from dataclasses import fields

import pytest

from support.small import feature_table
from tremorlens import Project
from tremorlens.analysis.classifiers.settings import ClassifierSettings
from tremorlens.workflows import project
from tremorlens.workflows.api import earthquakes, events, imports, models, series
from tremorlens.workflows.classifiers.calls import Calls
from tremorlens.workflows.events import demo as events_demo
from tremorlens.workflows.patterns import PatternOptions
from tremorlens.workflows.rare import ask, forecast
from tremorlens.workflows.series import demo as series_demo

EVERY_KIND = """classes add_class change_class remove_class undo_class_edit log undo export imports
    undo_import save_version versions rename_version delete_version at compare"""
PUBLIC = {
    Project: """open import_events import_series import_catalog import_predictions events series
        catalog dataset datasets forget_source undo_import rename_dataset delete_dataset backup""",
    events.Events: f"{EVERY_KIND} outcomes",
    series.Series: f"{EVERY_KIND} frame labels episodes decide conflicts",
    earthquakes.Earthquakes: EVERY_KIND,
    Calls: "table spans summary accept",
}
HOOKS = {"export_formats", "export_labels", "export_suffix"}


def public_functions():
    found = {ask, forecast}
    for owner, names in PUBLIC.items():
        parts = [part for part in owner.__mro__ if ".api." in part.__module__]
        own = [] if owner is Project else [name for part in parts for name in vars(part)]
        names = {*names.split(), *(name for name in own if name[0] != "_")} - HOOKS
        found |= {getattr(owner, name) for name in names if callable(getattr(owner, name))}
    return sorted(found, key=lambda function: function.__qualname__)


@pytest.mark.parametrize("function", public_functions(), ids=lambda f: f.__qualname__)
def test_every_public_function_documents_its_typed_parameters_and_result(function):
    text, signature = inspect.getdoc(function), inspect.signature(function)
    headings = [line for line in text.splitlines() if not line.startswith(" ")]
    documented = {name.strip("* ") for line in headings for name in line.split(",")}
    parameters = [entry for entry in signature.parameters.values() if entry.name != "self"]
    assert {entry.name for entry in parameters} <= documented
    assert not [entry for entry in parameters if str(entry.annotation) == "typing.Any"]
    assert ("Returns" in headings) == (str(signature.return_annotation) != "None")


def test_the_typed_keywords_are_the_settings():
    settings = {field.name for field in fields(ClassifierSettings)}
    assert set(series.StudyOptions.__annotations__) == settings | {"stations", "mappings"}
    assert set(series.PatternKeywords.__annotations__) == {f.name for f in fields(PatternOptions)}


@pytest.fixture(scope="module")
def small_demo(tmp_path_factory):
    demo = Project.open(tmp_path_factory.mktemp("demo"))
    events_demo.add_demo(demo, count=200)
    series_demo.add_demo(demo, samples=7000, stations=4, paroxysms=8, unlisted=1)
    return demo.path


EVENT_PARTS = [inspect.getmodule(part) for part in events.Events.__bases__]
EXAMPLES = [
    example
    for module in (project, imports, models, series, earthquakes, events, *EVENT_PARTS)
    for example in doctest.DocTestFinder().find(module)
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_examples_run(example, small_demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    feature_table().to_csv("simulated-features.csv", index=False)
    example.globs["demo"] = Project.open(shutil.copytree(small_demo, "demo"))
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


def test_a_notebook_shows_names_as_text(tmp_path):
    opened = Project.open(tmp_path)
    dataset = opened.import_events(feature_table(), features=True, name="<b>site</b>")
    for shown in (opened._repr_html_(), dataset._repr_html_()):
        assert "&lt;b&gt;site" in shown and "60 events" in shown


def test_opening_a_project_loads_no_analysis_library():
    heavy = ["h5py", "numba", "obspy", "scipy", "sklearn"]
    script = f"import sys; from tremorlens import Project; print(sys.modules.keys() & {heavy})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
