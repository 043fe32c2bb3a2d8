"""Our range for the average year, the claim and the standard, on one scale."""

import math
from dataclasses import dataclass

from ..drainage.average_year import Parameter
from ..hydrology import published
from ..results.review import Review


@dataclass(frozen=True)
class Scale:
    title: str
    low: float
    high: float
    standard: float | None
    claim: float | None

    @property
    def most(self) -> int:
        return max(100, 20 * math.ceil(max(self.high, self.claim or 0) / 20))

    def x(self, pct: float) -> float:
        return round(30 + 840 * pct / self.most, 1)


def scales(review: Review) -> list[Scale]:
    figures, found = review.figures, []
    for title, name, standard in (
        ("Suspended solids removed", "solids_removed_pct", "solids_target_pct"),
        ("Infiltration, as a share of pre-development", "infiltration_pct", "infiltration_target_pct"),
    ):
        low, high = figures.get(f"{name}_low"), figures.get(f"{name}_high")
        if low is not None and high is not None:
            found.append(Scale(title, low, high, figures.get(standard), figures.get(f"{name}_claimed")))
    return found


def parameters(review: Review) -> list[tuple[str, Parameter]]:
    own = review.performance.parameters if review.performance else {}
    return [(row["what"], own[row["name"]]) for row in published.rows("annual_parameters") if own]
