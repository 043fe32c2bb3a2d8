"""Graded slopes that are steep."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...base.entries import Mark
from ...base.units import rounded
from ...inputs.needs import Unavailable
from ...land.terrain_study import available
from ..checks import Check, for_engineer
from ..packs.pack import Asks
from ..phrases import Phrase, rule_text
from ..standard import Standard
from ..study import Study

_NONE = Phrase("No graded slope is {run:g}:1 or steeper.")
_STEEP = Phrase("{sqft:area} of graded slope are {run:g}:1 or steeper.")


@dataclass(frozen=True, kw_only=True)
class SteepSlopes(Standard[None]):
    """Sends graded slopes of some steepness to the engineer, with `text`."""

    type_name = "steep_slopes"
    kind, section = "siting", "Siting"

    run_per_rise: Annotated[float, "4 for slopes of 4:1 or steeper", Mark.POSITIVE]

    @property
    def asks(self) -> Asks:
        return Asks(steep_run_per_rise=self.run_per_rise)

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        earthwork = available(study.terrain.earthwork_with(self.run_per_rise))
        if earthwork.steep.is_empty and math.isinf(earthwork.total.high):
            raise Unavailable("The grading is not wholly known.", *earthwork.total.needs)
        check = self.whole.showing(sqft := rounded(earthwork.steep.area, "sq ft"), None, "sq ft")
        steep = for_engineer(_STEEP(sqft=sqft, run=self.run_per_rise), rule_text(self))
        yield (
            check.having(place=earthwork.steep).comparing(steep) if sqft else check.absent(_NONE(run=self.run_per_rise))
        )
