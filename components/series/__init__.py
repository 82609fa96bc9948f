"""Figures of tremor, its classifiers and its episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tremorlens.analysis.series import UNLABELLED, Array
from tremorlens.components.figures import INK, MUTED, plain

Trace = dict[str, Any]

SOURCE = "Nunnari (2021)"
"""The paper that nine of the models come from."""

MODEL_TITLES = {
    "discriminant": "Discriminant",
    "svm": "Linear SVM",
    "boosting": "Boosted trees",
    "neighbours": "Neighbours",
    "bayes": "Kernel Bayes",
    "tree": "Tree",
    "kmeans": "k-means",
    "fcm": "Fuzzy c-means",
    "gmm": "Mixture",
    "history": "Extra trees",
    "forest": "Extra trees",
}
FEATURE_TITLES = {
    "pair": "Two stations",
    "pca": "3 principal components",
    "average": "Network average",
    "history": "Recent levels",
    "all": "All features",
    "measurements": "Measurements",
    "spectrum": "Spectrum",
    "features": "Given features",
    "embeddings": "Embeddings",
    "imported": "Made elsewhere",
}
FEATURE_STYLES = {
    "pair": {"color": "#2e84cc", "symbol": "circle"},
    "pca": {"color": "#8a63b8", "symbol": "diamond"},
    "average": {"color": "#b8932f", "symbol": "square"},
    "history": {"color": "#c8501e", "symbol": "star"},
    "all": {"color": "#2e84cc", "symbol": "circle"},
    "measurements": {"color": "#b8932f", "symbol": "square"},
    "spectrum": {"color": "#3a9d78", "symbol": "triangle-up"},
    "features": {"color": "#3a9d78", "symbol": "triangle-up"},
    "embeddings": {"color": "#c8501e", "symbol": "star"},
    "imported": {"color": INK, "symbol": "x"},
}
CLEAR = "rgba(0,0,0,0)"


@dataclass(frozen=True)
class Legend:
    """The classes' names and colours, by position."""

    names: Sequence[str]
    colours: Sequence[str]

    def name(self, code: int) -> str:
        return "unlabelled" if code == UNLABELLED else plain(self.names[code])

    def colour(self, code: int) -> str:
        return MUTED if code == UNLABELLED else self.colours[code]


def model_title(model: str) -> str:
    """An added model goes by its own name, which is its user's text."""
    return MODEL_TITLES.get(model, model)


def titled(name: str, unit: str) -> str:
    return plain(f"{name} ({unit})" if unit else name)


def instant(time_ns: float) -> str:
    """A time as Plotly must be given it: as text, or it would shift it to the browser's zone."""
    return str(np.datetime64(int(time_ns) // 10**6, "ms"))


def suffix(number: int) -> str:
    """The suffix of Plotly's axis names for subplot ``number``, counted from 0."""
    return str(number + 1) if number else ""


def caption(text: str, x: float, y: float, **style: Any) -> dict[str, Any]:
    """A text annotation in paper coordinates, anchored at its bottom left by default."""
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper"}
    return (
        {"text": text, "showarrow": False, "xanchor": "left", "yanchor": "bottom"} | place | style
    )


def stepped(colours: Sequence[str]) -> dict[str, Any]:
    """Heatmap settings under which the value i is drawn in ``colours[i]``."""
    count = len(colours)
    scale = [[(i + edge) / count, colour] for i, colour in enumerate(colours) for edge in (0, 1)]
    return {
        "type": "heatmap",
        "colorscale": scale,
        "zmin": -0.5,
        "zmax": count - 0.5,
        "showscale": False,
        "hoverinfo": "skip",
    }


def strips(rows: Sequence[Array], legend: Legend) -> tuple[Trace, int]:
    """Rows of class codes, top first, and the height of each on the y axis.

    A later class stands taller, so that colour is not the only cue.
    """
    steps = min(max(len(legend.names), 1), 4)
    heights = np.r_[np.ceil(np.linspace(0, steps, len(legend.names) + 1))[1:], 0]
    levels = np.arange(steps + 1)[:, None]
    cells = np.concatenate([np.where(levels < heights[row], row + 1, 0) for row in rows[::-1]])
    trace = stepped([CLEAR, *legend.colours]) | {"z": cells.astype(np.uint8), "y0": 0.5, "dy": 1}
    return trace, steps + 1
