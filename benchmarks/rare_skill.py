"""What the rare-event engine finds on real data, and on catalogues with nothing to find.

python benchmarks/rare_skill.py [--catalogues 40] [--full]
"""

import argparse
import tempfile
from collections import Counter

import numpy as np
from timing import SHARED

from support.earthquakes import poisson_catalogue
from tremorlens.workflows import USER_ERRORS, Project
from tremorlens.workflows.rare import forecast


def print_result(name, dataset, **options):
    """| Run | Selected | Events | MCC | PPV | Base rate | Sn | MCC of "just one" | Finding |"""
    try:
        result = forecast(dataset, **options)
    except USER_ERRORS as error:
        return print(f"| {name} | {error} |")
    evaluation, values = result.evaluation, result.chosen.values
    (always, recent), (low, high) = evaluation.baselines, result.chosen.intervals["mcc"]
    cells = [
        *(name, len(evaluation.selected), evaluation.test_targets.sum()),
        f"{values['mcc']:.2f} ({low:.2f} to {high:.2f})",
        *(f"{x:.2f}" for x in (values["ppv"], always.values["ppv"], values["sensitivity"])),
        *(f"{recent.values['mcc']:.2f}", result.verdict.finding),
    ]
    return print("|", " | ".join(map(str, cells)), "|", flush=True)


def real_data(project, full):
    chile = project.import_catalog(SHARED / "catalogs" / "chile")
    early = {"magnitude": 5, "end": "2008"}
    print_result("Chile 2000-08", chile, **early)
    print_result("Chile 2000-08, paper's protocol", chile, **early, protocol="paper")
    if full:
        print_result("Chile 2000-08, full grid", chile, **early, grid="full")
        print_result(
            "Chile 2000-08, full grid, paper's protocol",
            chile,
            **early,
            grid="full",
            protocol="paper",
        )
    print_result("Chile 2000-08, cutoff 3", chile, **early, cutoff=3)
    print_result("Chile 2000-25", chile, magnitude=5)
    folder = SHARED / "tremor" / "montserrat_1996"
    series = project.import_series(folder / "rsam.csv", labels=folder / "labels.csv")
    print_result("Montserrat, collapse", series, label="collapse")
    print_result(
        "Montserrat, collapse, validation 15%", series, label="collapse", validation_share=0.15
    )
    print_result(
        "Montserrat, collapse, paper's protocol", series, label="collapse", protocol="paper"
    )
    print_result("Montserrat, rockfall", series, label="rockfall")


def poisson(project, count):
    catalogues = [poisson_catalogue(project, seed) for seed in range(200, 200 + count)]
    for protocol in ("validation", "paper"):
        results = [catalog.forecast(4.8, protocol=protocol) for catalog in catalogues]
        mcc = np.array([result.chosen.values["mcc"] for result in results])
        above = sum(result.chosen.beats_chance for result in results)
        findings = dict(Counter(result.verdict.finding for result in results))
        print(
            f"| {count} Poisson catalogues, {protocol} protocol | mean MCC {mcc.mean():.3f} | "
            f"above 0 in {(mcc > 0).sum()} | interval above 0 in {above} | {findings} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalogues", type=int, default=40)
    parser.add_argument("--full", action="store_true", help="also run the full grid on Chile")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if SHARED.exists():
            real_data(Project.open(scratch), arguments.full)
        if arguments.catalogues:
            poisson(Project.open(scratch), arguments.catalogues)
