"""What the standards of site drainage share: how high a basin's water stands."""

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

_THEIRS = Phrase("the water in {practice.label} rises to the applicant's {level:.2f}, which we could not route")


@dataclass(frozen=True)
class HighWater:
    practice: Feature
    covered: Truth
    routed_ft: float | None
    given_ft: float | None
    # What would show that the water stands no higher.
    needs: Needs

    @property
    def levels_ft(self) -> list[float]:
        """Lowest first."""
        return sorted(each for each in (self.routed_ft, self.given_ft) if each is not None)

    @property
    def assumed(self) -> list[Reason]:
        is_theirs = self.routed_ft is None and self.given_ft is not None
        return [_THEIRS(practice=self.practice, level=self.given_ft)] if is_theirs else []

    def pool(self, study: Study, level_ft: float) -> shapely.Geometry:
        """On the proposed ground; empty where that does not show it."""
        graded = study.terrain.graded_basin(self.practice.geometry)
        return graded.pool(level_ft) if graded else shapes.EMPTY


def high_water(study: Study, practice: Feature, condition: Condition, storm: str) -> HighWater:
    """A basin is as deep as the greatest depth that the plan's figures, or our routing, give it."""
    basin, given_ft, routed_ft, needs = study.routing.basin_of(practice), practice["high_water_ft"], None, Needs()
    pond = basin.pond if basin else None
    design = study.routing.design if pond else None
    if basin and isinstance(design, Design):
        place = Place(Kind.BASIN, basin.name)
        if found := design.in_storm(basin, design.storm(storm)):
            routed_ft = rounded(min(found.peak_ft, found.pond.last_stage_ft), "ft")
            needs = design.past_stages(found.storm, place)
        elif study.scenario.changes:  # the applicant's level cannot stand in for one that our evidence takes away
            needs = design.needs(place)
    elif basin and study.scenario.changes:
        needs = tuple(need for need in basin.needs if not need.input)
    bottom_ft = min(filter(None, (practice["bottom_ft"], pond and pond.bottom_ft)), default=None)
    levels_ft = [routed_ft, given_ft, practice["normal_water_ft"], pond and pond.lowest_outlet_ft]
    depths_ft = [practice["depth_ft"], *(level - bottom_ft for level in levels_ft if level and bottom_ft)]
    facts = with_practice(study.facts, practice)
    if depth_ft := rounded(max(filter(None, depths_ft), default=0), "ft"):
        most_ft = depth_ft if practice["depth_ft"] or (routed_ft and not needs) else math.inf
        depth = Quantity.between(depth_ft, most_ft, Need("PRACTICES", "depth_ft"))
        facts = ChainMap({"practice_depth_ft": depth}, facts)  # type: ignore[arg-type]
    return HighWater(practice, evaluate(condition, facts), routed_ft, given_ft, needs)


def high_waters(study: Study, condition: Condition, storm: str) -> list[HighWater]:
    """Of the practices that a rule may cover."""
    found = (high_water(study, each, condition, storm) for each in study.practices_under(None))
    return [each for each in found if each.covered.holds is not False]
