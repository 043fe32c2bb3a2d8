"""The height of basement floors over groundwater."""

import math
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import shapely

from ...base.entries import Among, Mark, Rule, WrongKey
from ...base.measuring import measured
from ...base.units import SQFT_PER_ACRE, rounded
from ...drainage import claims
from ...drainage.basins import Basin
from ...drainage.comparison import FIGURES, Compared, Result, compare
from ...drainage.conveyances import capacity_cfs, planned, size_needs
from ...drainage.design import BasinInStorm, Design
from ...drainage.discharges import Discharge
from ...drainage.drawn_areas import area_faults
from ...drainage.land_cover import weighted
from ...drainage.method import Storm
from ...drainage.network import Kind, Place
from ...drainage.own_figures import own_cn
from ...drainage.performance import Performance, Range
from ...drainage.releases import PeakLimit, Release, releases, storage_needed_cuft
from ...drainage.remedies import bypass_cfs, remedy
from ...drainage.runoff import CONDITIONS, GIVEN, Catchment, land_use
from ...erosion.soil_loss import DISCLAIMER
from ...hydrology.curve_numbers import as_used
from ...hydrology.devices import DeviceKind, opens_at_ft, own_flow_cfs
from ...hydrology.hydrographs import runoff_coefficient, runoff_in
from ...inputs.facts import QUANTITIES, Facts, Quantity
from ...inputs.layer import Feature
from ...inputs.needs import WHOLE_SURFACE, WIDER_DEM, Need, Needs, NotSupplied, Unavailable, inputs
from ...inputs.site import Site
from ...inputs.spec import LAYERS, TEXTURES, WATERS
from ...inputs.values import key
from ...land.geometry import shapes
from ...land.geometry.borings import Boring, borings_for, highest_groundwater, levels_under
from ...land.geometry.clearances import Clearance, clearances
from ...land.geometry.exclusions import WATER_TABLE, ExclusionZones, KarstDistances, SourceArea, WellDistances, Zone
from ...land.geometry.paving import BUILDINGS, lacks_buildings, paved_after
from ...land.geometry.practices import HALF_ROAD_FT, INFILTRATING, access_routes, may_infiltrate
from ...land.geometry.protective_areas import Encroachment
from ...land.geometry.water_classes import Widths
from ...land.geometry.waters import DELINEATION, MARKED_WETLAND_FT, WHOLE_WETLAND, Basis, Doubt, Water, mapped_edge, standing
from ...land.terrain_study import available
from ..applicability import EXEMPTIONS, check_exemption
from ..checks import EXEMPTION, Check, Comparison, at_least, at_most, flow_within, for_engineer, none_of
from ..packs.conditions import Condition, Truth, evaluate, quantity, with_practice
from ..packs.pack import Asks, Exemption, Lifts
from ..phrases import FOR_ENGINEER, LOWER_BOUND, TEXT, Phrase, Reason, Request, rule_text
from ..standard import NO_INFILTRATION, Figures, Standard, searched
from ..study import Study
from ..tested import is_near, stated

_NO_BUILDING = Phrase("No building is proposed.")
_FLOOR = Phrase("{building.label} is {gap:ft} {side} that in {boring.label}")
_GAPS = Phrase("A floor must be {limit:g} ft or more above groundwater: {floors:list100}.")
_UNKNOWN = Phrase("The basement floor is not checked for {buildings:names}.")
_SPEAKS_FOR = Phrase("a boring within {reach:g} ft speaks for the ground under a building")
_FROM_DEM = Phrase("depths in {boring.label} are from the DEM's ground")


@dataclass(frozen=True, kw_only=True)
class Basements(Standard[None]):
    """The basement floor of each proposed building stands above the groundwater that the borings near it show."""

    type_name = "basements"
    kind, section = "siting", "Site drainage"

    min_ft: Annotated[float, "the height over groundwater"]
    boring_within_ft: Annotated[float, "how near a boring must be to speak for a building", Mark.POSITIVE]

    @property
    def whole(self) -> Check:
        return Check(self, subject="basements")

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        study.require("IMPERVIOUS")
        site, check, unknown, gaps = study.site, self.whole, [], list[tuple[float, Feature, Boring]]()
        check = check.wanting([BUILDINGS] if lacks_buildings(site) else [])
        roofs = site.paving.where("status", "proposed", None).where("surface", "roof", None).near(site.boundary, 0)
        for building in roofs:
            boring, needs = highest_groundwater(site, building, self.boring_within_ft)
            if building["basement_ft"] is None or boring is None:
                unknown.append(building)
                check = check.wanting([Need("IMPERVIOUS", "basement_ft")] if building["basement_ft"] is None else needs)
            else:
                gaps.append((rounded(building["basement_ft"] - boring.levels_ft["groundwater"], "ft"), building, boring))
        unchecked = [_UNKNOWN(buildings=unknown)] if unknown else []
        if not gaps:
            yield check.saying(*unchecked) if check.needs else check.absent(_NO_BUILDING())
            return
        gaps.sort(key=lambda each: each[0])
        shown = [each for each in gaps if each[0] < self.min_ft] or gaps[:1]
        floors = [
            _FLOOR(building=building, gap=abs(gap_ft), side="above" if gap_ft >= 0 else "below", boring=boring.feature)
            for gap_ft, building, boring in shown
        ]
        from_dem = (_FROM_DEM(boring=boring.feature) for *_, boring in shown if boring.rests_on_dem)
        yield check.showing(gaps[0][0], self.min_ft, "ft").having(
            reasons=[_GAPS(limit=self.min_ft, floors=floors), *unchecked],
            comparisons=[at_least(gaps[0][0], self.min_ft, rule_text(self))],
            features=[each for _, building, boring in shown for each in (building, boring.feature)],
            place=shapes.union(building.geometry for _, building, _ in shown),
            assumed=[_SPEAKS_FOR(reach=self.boring_within_ft), *from_dem],
        )
