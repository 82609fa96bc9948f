import re

from support import ROOT
from tremorlens.workflows.demo import COMPLETE


def test_the_api_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)
    names = {}
    exec("\n".join(cells), names)
    assert names["first"].event_id in (tmp_path / "corrected.csv").read_text("utf-8")
    assert len(names["tables"].mismatches) == 5 and names["figure"].to_json()
    assert all(record.simulated for record in names["project"].records())


def test_the_examples_compare_and_apply_estimators_on_the_demo(simulated_events, monkeypatch):
    # A smaller demo stands where the examples look for it.
    monkeypatch.chdir(simulated_events.root.parent)
    (simulated_events.root.rename("demo") / COMPLETE).touch()
    names = {}
    for page in ("classifiers", "predict"):
        text = (ROOT / f"docs/{page}.md").read_text("utf-8")
        [cell] = re.findall(r"```python\n(.*?)```", text, re.S)
        exec(cell, names)
    assert names["calls"].summary().auc.min() > 0.8
    means = names["scores"].groupby("model").average_precision.mean()
    assert set(means.index) == {"svm", "forest", "Logistic", "RBF SVM"} and means.min() > 0.6


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_file_that_the_architecture_names_exists():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    layers = ("analysis", "assets", "benchmarks", "cli", "components", "data", "pages", "server")
    folders = [ROOT / name for name in (*layers, "tests", "workflows")]
    files = [path.as_posix() for folder in folders for path in folder.rglob("*.*")]
    named = set(re.findall(r"`([\w/-]+\.(?:py|js))`", text))
    assert len(named) > 40
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
