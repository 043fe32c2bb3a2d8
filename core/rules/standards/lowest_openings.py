"""The height of buildings over a basin's high water."""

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
from ..evidence.practices import WALLS
from .high_water import HighWater, high_waters
from .setback import may_be_roofs

_NO_BUILDING = Phrase("No building is proposed, and none stands within {reach:g} ft of it.")
_LEVEL = Phrase("{Its} {storm} level is {level:.2f}, so openings must be at {least:.2f} or higher.")
_BOTH = Phrase(
    "We route it to {water.routed_ft:.2f}, and the applicant gives {water.given_ft:.2f}.",
    "We route it to {water.routed_ft:.2f}, and the plan gives {water.given_ft:.2f}.",
)
_OPENING = Phrase("{building.label} at {level:.2f}")
_LOWEST = Phrase("The lowest is that of {opening}.")
_TOO_LOW = Phrase("Too low: {openings:list100}.")
_FAR = Request(
    "Lower, but over {reach:g} ft away: {openings:list100}. Decide whether its water can reach there.",
    "Show that its water cannot reach {openings:list100}.",
)
_BETWEEN = Phrase("High enough only for the lower of the two levels: {openings:list100}.")
_UNKNOWN = Phrase("No usable opening is given for {buildings:names}.")


@dataclass(frozen=True, kw_only=True)
class LowestOpenings(Standard[HighWater]):
    """The lowest opening of each building stands above each basin's high water: our routed level, or else the
    applicant's. With both, only the higher gives a pass."""

    type_name = "lowest_openings"
    kind, section = "siting", "Site drainage"

    practices: Annotated[Condition, "the basins that it is for"]
    storm: Annotated[str, "the storm whose level counts, and which `high_water_ft` is of", Mark.STORM]
    min_ft: Annotated[float, "the height over that level"]
    within_ft: Annotated[float, "a low building this near fails; a new one farther off goes to the engineer"]

    def subjects(self, study: Study) -> list[HighWater]:
        if waters := high_waters(study, self.practices, self.storm):
            study.require("IMPERVIOUS")
        return waters

    def _openings(self, study: Study, water: HighWater) -> tuple[list[tuple[float, Feature, bool]], Check]:
        """Lowest first, each with whether it is near the basin; and a check that wants the rest."""
        edge = shapes.union([water.practice.geometry, *(water.pool(study, each) for each in water.levels_ft[-1:])])
        known, unknown, needs = [], [], [BUILDINGS] if lacks_buildings(study.site) else []
        unsure = may_be_roofs(study)
        for each in (*study.standing_paving("roof"), *unsure):
            is_near = each.geometry.dwithin(edge, self.within_ft)
            if not is_near and each["status"] == "existing":
                continue
            if (level_ft := study.scenario.value(WALLS, each, each.id)["lowest_opening_ft"]) is not None:
                known.append((level_ft, each, is_near))
            else:
                needs.append(Need("IMPERVIOUS", "surface" if each in unsure else "lowest_opening_ft"))
                unknown += [] if each in unsure else [each]
        check = Check.on(self, water.practice).having(applies=water.covered).wanting(needs)
        return sorted(known, key=lambda each: each[0]), check.saying(_UNKNOWN(buildings=unknown)) if unknown else check

    def compare(self, study: Study, water: HighWater) -> Iterator[Check]:
        known, check = self._openings(study, water)
        if not known and not check.needs:
            yield check.absent(_NO_BUILDING(reach=self.within_ft))
            return
        if not water.levels_ft:
            yield check.having(reasons=()).wanting(water.needs or [Need("PRACTICES", "high_water_ft")])
            return
        low_ft, high_ft = water.levels_ft[0], water.levels_ft[-1]
        level = _LEVEL(storm=self.storm, level=high_ft, least=high_ft + self.min_ft)
        reasons = [*([_BOTH(water=water)] if low_ft != high_ft else []), level, *check.reasons]
        check = check.having(reasons=reasons, assumed=water.assumed).wanting(water.needs)
        low = [each for each in known if rounded(each[0] - high_ft, "ft") < self.min_ft]
        under_both = [each for each in low if rounded(each[0] - low_ft, "ft") < self.min_ft]
        near, far, between = (
            [_OPENING(building=building, level=level_ft) for level_ft, building, _ in group]
            for group in ([e for e in under_both if e[2]], [e for e in under_both if not e[2]], low[len(under_both) :])
        )
        lowest_ft, lowest, _ = next((each for each in known if each[2] or not near), (None, None, None))
        if lowest and not low:
            check = check.saying(_LOWEST(opening=_OPENING(building=lowest, level=lowest_ft)))
        check = check.showing(lowest_ft and rounded(lowest_ft - high_ft, "ft"), self.min_ft, "ft")
        yield check.having(features=[water.practice, *(each[1] for each in low or known[:1])]).comparing(
            none_of(near, _TOO_LOW(openings=near), rule_text(self)),
            none_of(between, _BETWEEN(openings=between)).discretionary(),
            none_of(far, _FAR(reach=self.within_ft, openings=far)).discretionary(),
        )
