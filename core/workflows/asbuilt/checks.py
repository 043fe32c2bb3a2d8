"""One comparison of the survey with the approved plan, and our tolerances. The ordinances give none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import shapely

from ...rules.checks import Comparison, at_most
from ...rules.judge import status_of
from ...rules.status import Status

DIFFERS = (Status.NOT_MET, Status.NEEDS_DECISION)
LEVEL_FT = 0.1
STORAGE_SHARE = 0.05
SIZE_SHARE = 0.02
PLACE_FT = 5
PAVING_SHARE = 0.01
PATCH_SQFT = 100
# Paving this near the approved edge is no patch of its own, though it counts in the total.
EDGE_FT = 0.5
TOLERANCES = {
    "Elevations": f"{LEVEL_FT:g} ft",
    "Storage": f"{STORAGE_SHARE:.0%}",
    "Sizes of outlets, and other figures of the design": f"{SIZE_SHARE:.0%}",
    "A finding that failed or needed a decision at approval": f"{LEVEL_FT:g} ft, or {SIZE_SHARE:.0%} in another unit",
    "The edge of a practice": f"{PLACE_FT:g} ft",
    "Paving added": f"{PAVING_SHARE:.0%} of the approved paving, and no patch over {PATCH_SQFT:g} sq ft",
    "Other standards, release rates, and paving added in a protective area": "none",
}


@dataclass(frozen=True)
class Check:
    # survey, standard, design, release, storage, berm, outlet, paving, protective_area or practice
    kind: str
    subject: str
    status: Status = Status.NOT_CHECKED
    explanation: str = ""
    approved: float | None = None
    as_built: float | None = None
    unit: str | None = None
    citation: str | None = None
    place: shapely.Geometry | None = None

    def gives(self, status: Status, *sentences: str) -> "Check":
        return replace(self, status=status, explanation=" ".join(filter(None, (self.explanation, *sentences))))

    def comparing(self, comparisons: Sequence[Comparison], *sentences: str) -> "Check":
        return self.gives(status_of(comparisons), *sentences)

    def within(self, difference: float, tolerance: float, *sentences: str) -> "Check":
        """A difference beyond our tolerance is for the engineer."""
        return self.comparing([at_most(abs(difference), tolerance + 1e-6).discretionary()], *sentences)

    def lacks(self, *sentences: str) -> "Check":
        return self.gives(Status.NOT_CHECKED, *sentences)

    def unless(self, doubts: list[str]) -> "Check":
        """No pass rests on an input in doubt."""
        return self.lacks(*doubts) if doubts and self.status.is_pass else self
