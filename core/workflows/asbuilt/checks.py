"""One comparison of the survey with the approved plan, and our tolerances. The ordinances give none."""

from dataclasses import dataclass, replace

import shapely

from ...rules.status import Status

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

    def within(self, is_within: bool, *sentences: str) -> "Check":
        """A difference beyond our tolerance is for the engineer."""
        return self.gives(Status.MET if is_within else Status.NEEDS_DECISION, *sentences)

    def lacks(self, *sentences: str) -> "Check":
        return self.gives(Status.NOT_CHECKED, *sentences)

    def unless(self, doubts: list[str]) -> "Check":
        """No pass rests on an input in doubt."""
        return self.lacks(*doubts) if doubts and self.status is Status.MET else self
