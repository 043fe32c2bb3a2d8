"""Proposed buildings on hydric soil."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...base.units import rounded
from ...inputs.needs import Need, Unavailable
from ...land.geometry import shapes
from ...land.geometry.paving import BUILDINGS, lacks_buildings
from ..checks import Check, at_most, for_engineer
from ..phrases import Phrase, rule_text
from ..standard import Standard
from ..study import Study

_NO_BUILDING = Phrase("No building is proposed.")
_WET = Phrase("{sqft:area} of proposed building lie on hydric soil.")
_DRY = Phrase("No proposed building lies on hydric soil.")


@dataclass(frozen=True, kw_only=True)
class HydricSoils(Standard[None]):
    """Sends any proposed building on hydric soil to the engineer, with `text`."""

    type_name = "hydric_soils"
    kind, section = "siting", "Siting"

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        study.require("IMPERVIOUS", "SOILS")
        if lacks_buildings(site := study.site):
            raise Unavailable("The buildings are not drawn.", BUILDINGS)
        roofs = site.paving.where("status", "proposed", None).where("surface", "roof", None)
        land = shapes.overlap(roofs.union, site.boundary)
        soils = site.layer("SOILS", land)
        wet = shapes.without_slivers(land.intersection(soils.where("hydric", "yes").union))
        check = self.whole.showing(rounded(wet.area, "sq ft"), None, "sq ft")
        if land.is_empty:
            yield self.whole.absent(_NO_BUILDING())
        elif not wet.is_empty:
            check = check.having(place=wet, features=roofs.near(wet, 0).features)
            yield check.comparing(for_engineer(_WET(sqft=wet.area), rule_text(self)))
        elif not shapes.without_slivers(land.difference(soils.where("hydric", "no").union)).is_empty:
            yield Check(self, place=land).wanting([Need("SOILS", "hydric")])
        else:
            yield check.saying(_DRY()).comparing(at_most(wet.area, 0))
