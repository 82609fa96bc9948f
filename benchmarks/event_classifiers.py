"""The event classifiers on Mount Baker: before and after its revision, and with shuffled folds."""

import tempfile

import pandas as pd
from timing import SHARED, print_table

from tremorlens.workflows import Project

BAKER = SHARED / "events/baker"
TRAININGS = {
    "Trained before review": {"training": "before-review"},
    "Trained after review": {},
    "After review, shuffled folds": {"protocol": "shuffled"},
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = Project.open(folder)
        events = project.import_events(BAKER / "catalog.csv", waveforms=BAKER / "waveforms")
        for label, revised in pd.read_csv(BAKER / "revised.csv").groupby("label"):
            events.decide_group(revised.event_id, label, "revision")
        parts = []
        for options in TRAININGS.values():
            scores = events.classify(features=["all"], **options).groupby("model", sort=False)
            means = scores[["f1", "average_precision"]].mean()
            parts.append({m: [f"{f1:.2f}; {ap:.2f}"] for m, f1, ap in means.itertuples()})
        print(events.outcomes().label.value_counts().to_dict())
        print_table(["Mean F1; mean average precision", *TRAININGS], parts)


if __name__ == "__main__":
    main()
