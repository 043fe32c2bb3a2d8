"""Proposed buildings on hydric soil."""

from dataclasses import dataclass, replace

import shapely

from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need, Unavailable
from ...land.geometry import shapes
from ...land.geometry.paving import BUILDINGS, lacks_buildings
from ..phrases import TEXT, Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_NO_BUILDING = Phrase("No building is proposed.")
_WET = Phrase("{sqft:area} of proposed building lie on hydric soil.")
_DRY = Phrase("No proposed building lies on hydric soil.")


@dataclass(frozen=True)
class SoilUnderRoofs:
    land: shapely.Geometry
    wet: shapely.Geometry
    wet_roofs: list[Feature]
    is_all_mapped_dry: bool


@dataclass(frozen=True, kw_only=True)
class HydricSoils(Standard[SoilUnderRoofs]):
    """Sends any proposed building on hydric soil to the engineer, with `text`."""

    type_name = "hydric_soils"
    kind, section = "siting", "Siting"
    reads = ("IMPERVIOUS", "SOILS")

    def measure(self, study: Study) -> SoilUnderRoofs:
        study.require(*self.reads)
        if lacks_buildings(study.site):
            raise Unavailable("The buildings are not drawn.", BUILDINGS)
        roofs = study.site.paving.where("status", "proposed", None).where("surface", "roof", None)
        land = shapes.overlap(roofs.union, study.site.boundary)
        soils = study.site.layer("SOILS", land)
        wet = shapes.without_slivers(land.intersection(soils.where("hydric", "yes").union))
        unsure = shapes.without_slivers(land.difference(soils.where("hydric", "no").union))
        return SoilUnderRoofs(land, wet, [] if wet.is_empty else roofs.near(wet, 0).features, unsure.is_empty)

    def judge(self, measured: SoilUnderRoofs, facts: Facts) -> list[Verdict]:
        if measured.land.is_empty:
            return [Verdict(self, Status.NOT_APPLICABLE, [_NO_BUILDING()])]
        start = Verdict(self, Status.NOT_CHECKED, measured=rounded(measured.wet.area, "sq ft"), unit="sq ft")
        if not measured.wet.is_empty:
            found = replace(start, place=measured.wet, features=measured.wet_roofs)
            return [found.gives(Status.NEEDS_DECISION, _WET(sqft=measured.wet.area), TEXT(text=self.text))]
        if not measured.is_all_mapped_dry:
            return [replace(not_checked(self, [Need("SOILS", "hydric")]), place=measured.land)]
        return [start.gives(Status.MET, _DRY())]
