"""The wetland on the site, for a map that must show it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...base.units import SQFT_PER_ACRE
from ...land.geometry import shapes
from ...land.geometry.waters import (
    standing,
)
from ..checks import Check
from ..phrases import Request
from ..standard import Standard
from ..study import Study

_ACREAGE = Request("The site has {sqft:acres} of wetland. The map must show this.")


@dataclass(frozen=True, kw_only=True)
class WetlandAcreage(Standard[None]):
    """Gives the acres of wetland on the site, as a figure that the plan must report."""

    type_name = "wetland_acreage"
    kind, section = "figure", "Siting"

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        study.require("WETLANDS")
        wetland = shapes.overlap(standing(study.site.layer("WETLANDS", study.site.boundary)).union, study.site.boundary)
        check = Check(self, [_ACREAGE(sqft=wetland.area)], place=wetland, is_target=True)
        yield check.showing(round(wetland.area / SQFT_PER_ACRE, 3), None, "ac")
