"""Decision regions for a new pair of axes in Chromium, beside a plain scikit-learn script.

The script only fits the models and predicts the grid. It draws nothing.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from timing import SHARED, best_of, print_row

from support.browser import Server, chromium, new_page, settle
from tremorlens.analysis.classifiers.plane import RESOLUTION
from tremorlens.workflows import Project
from tremorlens.workflows.events import demo as events_demo
from tremorlens.workflows.series import demo as series_demo

# From the choice of an axis to the frame after the new regions are drawn.
TIMED_CHOICE = """async (axis) => {
    const labels = [...document.querySelectorAll("label")];
    const label = labels.find((own) => own.innerText.startsWith("Across"));
    const picture = () => document.querySelector("#regions image")?.href.baseVal;
    const select = label.querySelector("select"), before = picture(), start = performance.now();
    select.value = axis;
    select.dispatchEvent(new Event("change", { bubbles: true }));
    while (!picture() || picture() === before) await new Promise(requestAnimationFrame);
    await new Promise((resume) => setTimeout(resume));
    return (performance.now() - start) / 1000;
}"""


def plain_script(study, axes):
    x = np.column_stack([study.axis(name, False).values for name in axes])
    known = np.isfinite(x).all(axis=1) & (study.problem.truth >= 0)
    x, y = x[known] / x[known].std(axis=0), study.problem.truth[known]
    ticks = np.linspace(x.min(axis=0), x.max(axis=0), RESOLUTION)
    grid = np.column_stack([part.ravel() for part in np.meshgrid(*ticks.T)])
    tree = DecisionTreeClassifier(max_leaf_nodes=21)
    for model in (
        LinearDiscriminantAnalysis(),
        LinearSVC(),
        AdaBoostClassifier(tree, n_estimators=30, learning_rate=0.1),
        KNeighborsClassifier(10),
        GaussianNB(),
        tree,
        KMeans(3),
    ):
        model.fit(x, y).predict(grid)


def datasets(project):
    yield "the demo's 2,000 events", events_demo.add_demo(project)
    yield "the demo's 262,944 samples", series_demo.add_demo(project)
    if SHARED.exists():
        baker, tremor = SHARED / "events/baker", SHARED / "tremor/montserrat_1996"
        yield "Baker", project.import_events(baker / "catalog.csv", waveforms=baker / "waveforms")
        yield "Montserrat", project.import_series(tremor / "rsam.csv", labels=tremor / "labels.csv")


def choices(page, address, axes):
    page.goto(address)
    settle(page)
    seconds = []
    for name in axes:
        page.wait_for_timeout(300)  # as a person does, who looks at the result
        seconds.append(page.evaluate(TIMED_CHOICE, name))
    return seconds


def measure(page, url, title, study):
    y = study.usual_axes()[1]
    axes = [name for name in study.axis_names() if name not in (y, "PC1")][:6]
    address = f"{url}classifiers?tab=regions&dataset={study.dataset.name}&x=PC1&panel="
    peer = "Seven plain models", best_of(1, lambda: plain_script(study, (axes[1], y)))[0]
    for panel, models in ((study.plane_models[-1], "one model"), ("%20all", "all models")):
        seconds = choices(page, address + panel, axes)
        slowest = f"slowest of {len(seconds)}: {max(seconds) * 1000:,.0f} ms"
        work = f"Regions for a new pair, {title}, {models} (median; {slowest})"
        print_row(work, statistics.median(seconds), "0.5 s", *(peer if panel == "%20all" else ()))


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        studies = {title: own.study() for title, own in datasets(Project.open(Path(folder)))}
        for study in studies.values():
            study.prominence()
            study.axis("PC1", False)
        with Server(folder) as server:
            page = new_page(browser)
            for title, study in studies.items():
                measure(page, server.url, title, study)


if __name__ == "__main__":
    main()
