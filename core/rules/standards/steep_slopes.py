"""Graded slopes that are steep."""

import math
from dataclasses import dataclass
from typing import Annotated

import shapely

from ...base.entries import Mark
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.needs import Unavailable
from ..packs.pack import Asks
from ..phrases import TEXT, Phrase
from ..standard import Standard
from ..study import Study, available
from ..verdicts import Status, Verdict

_NONE = Phrase("No graded slope is {run:g}:1 or steeper.")
_STEEP = Phrase("{sqft:area} of graded slope are {run:g}:1 or steeper.")


@dataclass(frozen=True, kw_only=True)
class SteepSlopes(Standard[shapely.Geometry]):
    """Sends graded slopes of some steepness to the engineer, with `text`."""

    type_name = "steep_slopes"
    kind, section = "siting", "Siting"
    reads = ("DEM", "PROPOSED_DEM")

    run_per_rise: Annotated[float, "4 for slopes of 4:1 or steeper", Mark.POSITIVE]

    @property
    def asks(self) -> Asks:
        return Asks(steep_run_per_rise=self.run_per_rise)

    def measure(self, study: Study) -> shapely.Geometry:
        earthwork = available(study.earthwork_with(self.run_per_rise))
        if earthwork.steep.is_empty and math.isinf(earthwork.total.high):
            raise Unavailable("The grading is not wholly known.", *earthwork.total.needs)
        return earthwork.steep

    def judge(self, steep: shapely.Geometry, facts: Facts) -> list[Verdict]:
        if not (sqft := rounded(steep.area, "sq ft")):
            return [Verdict(self, Status.NOT_APPLICABLE, [_NONE(run=self.run_per_rise)], measured=0, unit="sq ft")]
        reasons = [_STEEP(sqft=sqft, run=self.run_per_rise), TEXT(text=self.text)]
        return [Verdict(self, Status.NEEDS_DECISION, reasons, measured=sqft, unit="sq ft", place=steep)]
