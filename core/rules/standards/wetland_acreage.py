"""The wetland on the site, for a map that must show it."""

from dataclasses import dataclass

import shapely

from ...base.units import SQFT_PER_ACRE
from ...inputs.facts import Facts
from ...land.geometry import shapes
from ...land.geometry.waters import standing
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict

_ACREAGE = Phrase("The site has {sqft:acres} of wetland. The map must show this.")


@dataclass(frozen=True, kw_only=True)
class WetlandAcreage(Standard[shapely.Geometry]):
    """Gives the acres of wetland on the site, as a figure that the plan must report."""

    type_name = "wetland_acreage"
    kind, section = "figure", "Siting"
    reads = ("WETLANDS",)

    def measure(self, study: Study) -> shapely.Geometry:
        study.require("WETLANDS")
        return shapes.overlap(standing(study.site.layer("WETLANDS", study.site.boundary)).union, study.site.boundary)

    def judge(self, wetland: shapely.Geometry, facts: Facts) -> list[Verdict]:
        acres, reason = round(wetland.area / SQFT_PER_ACRE, 3), _ACREAGE(sqft=wetland.area)
        return [Verdict(self, Status.NOT_CHECKED, [reason], measured=acres, unit="ac", place=wetland, is_target=True)]
