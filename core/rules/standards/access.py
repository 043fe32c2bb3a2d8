"""An easement from a road to each practice."""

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

_SEARCH_FT = 200
# A plan draws a new street's paving, and an easement stops at its right-of-way, this far from that.
_TERRACE_FT = 20

_UNREACHED = Request(
    "No easement {width:g} ft wide reaches it.",
    "Show an easement at least {width:g} ft wide all the way from a public road to the practice.",
)
_ONLY = Phrase("", "{Its} easement is about {width:.0f} ft wide.")
_NONE = Phrase("", "{It} has no easement that reaches it.")
_NO_ROADS = Phrase("An easement reaches it.")
_JOINED = Phrase("An easement at least {width:g} ft wide joins it to a road.")
_NARROW = Request(
    "{Its} easement does not keep a width of {width:g} ft all the way to a road.",
    "Carry its easement to a road, at least {width:g} ft wide all the way.",
)


def _width_ft(easements: shapely.Geometry, practice: Feature, under_ft: float) -> float | None:
    """To the foot, of an easement that comes near. None if there is none, or if it is wide enough."""
    for width_ft in range(math.ceil(under_ft), 0, -1):
        if any(route.dwithin(practice.geometry, under_ft) for route in access_routes(easements, width_ft)):
            return width_ft if width_ft < under_ft else None
    return None


@dataclass(frozen=True, kw_only=True)
class Access(Standard[Feature]):
    """An easement of full width runs all the way from a road to each practice. A proposed street is a road."""

    type_name = "access"
    kind, section = "siting", "Siting"

    practices: Annotated[Condition, "the practices that need one"]
    min_ft: Annotated[float, "its width"]

    def subjects(self, study: Study) -> list[Feature]:
        if practices := study.practices_under(self.practices):
            study.require("EASEMENTS")
        return practices

    def compare(self, study: Study, practice: Feature) -> Iterator[Check]:
        site, covered = study.site, study.covers(self.practices, practice)
        check = Check.on(self, practice).having(applies=covered).showing(None, self.min_ft, "ft")
        easements = site.layer("EASEMENTS", site.footprint, _SEARCH_FT)
        land = shapes.merged(list(easements.shapes)) if len(easements) else shapes.EMPTY
        reaching = [route for route in access_routes(land, self.min_ft) if route.intersects(practice.geometry)]
        roads = [(each, 0 if each.area else HALF_ROAD_FT) for each in site.layer("ROADS", land, HALF_ROAD_FT).shapes]
        roads.append((paved_after(site.paving, site.paving.where("surface", "road")), _TERRACE_FT))
        joined = [route for route in reaching if any(route.dwithin(*road) for road in roads)]
        if not reaching:
            width_ft = _width_ft(land, practice, self.min_ft)
            only = _ONLY(width=width_ft) if width_ft else _NONE()
            yield check.comparing(at_least(width_ft or 0, self.min_ft, only, _UNREACHED(width=self.min_ft)))
        elif joined or site.has("ROADS"):
            check = check.saying(_JOINED(width=self.min_ft)) if joined else check
            yield check.comparing(at_least(len(joined), 1, _NARROW(width=self.min_ft)))
        else:
            yield check.saying(_NO_ROADS()).wanting([Need("ROADS")])
