"""How the models are trained and chosen, and the checks that every option passes."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from tremorlens.analysis.rare import periods
from tremorlens.analysis.rare.cases import Cases
from tremorlens.analysis.rare.ensembles import Rule
from tremorlens.data.errors import InputError

PROTOCOLS = {
    "validation": "Choose on a validation period",
    "paper": "Choose on the test period, as published",
}
GRIDS = {"quick": "Quick", "full": "Full"}
RULES = {"and": "AND", "or": "OR"}
RANKINGS = {"mcc": "MCC", "ppv": "PPV", "auc": "AUC", "f": "F", "gm": "GM"}


def require_between(name: str, value: float, low: float, high: float) -> None:
    if not (math.isfinite(value) and low <= value <= high):
        raise InputError(f"The {name} must be between {low:g} and {high:g}, not {value:g}.")


def require_among(name: str, value: str, options: Collection[str]) -> None:
    if value not in options:
        raise InputError(f"“{value}” is not a {name}. Choose from {', '.join(options)}.")


@dataclass(frozen=True)
class ForecastSettings:
    """The shares are of the labelled cases, and the test period gets the rest.

    The paper's protocol ignores them. ``rank_by`` defaults to MCC, or under that protocol to PPV.
    """

    protocol: str = "validation"
    grid: str = "quick"
    rule: Rule = "and"
    rank_by: str | None = None
    training_share: float = 0.5
    validation_share: float = 0.25
    seed: int = 0

    def __post_init__(self) -> None:
        require_among("protocol", self.protocol, PROTOCOLS)
        require_among("grid", self.grid, GRIDS)
        require_among("rule", self.rule, RULES)
        require_among("measure to rank by", self.ranking, RANKINGS)
        require_between("training share", self.training_share, 0.05, 0.9)
        most = round(0.95 - self.training_share, 6)
        require_between("validation share", self.validation_share, 0.05, most)
        require_between("seed", self.seed, 0, 999_999)

    @property
    def ranking(self) -> str:
        return self.rank_by or ("ppv" if self.protocol == "paper" else "mcc")

    def split(self, cases: Cases) -> periods.Periods:
        """The periods of some labelled cases under this protocol."""
        if self.protocol == "paper":
            return periods.as_in_paper(cases)
        return periods.with_validation(cases, self.training_share, self.validation_share)
