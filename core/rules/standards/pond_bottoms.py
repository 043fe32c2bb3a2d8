"""Ponds that are dug into groundwater."""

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
from .separation import speaks_for

_GAP = Phrase("{Its} bottom, {bottom:g}, is {side} the groundwater in {boring.label}, {water:g}.")


@dataclass(frozen=True, kw_only=True)
class PondBottoms(Standard[Feature]):
    """Sends a pond whose bottom lies under the groundwater of any boring near it to the engineer, with `text`."""

    type_name = "pond_bottoms"
    kind, section = "siting", "Site drainage"

    practices: Annotated[Condition, "the practices that it is for"]
    boring_within_ft: Annotated[float, "how near a boring must be to speak for a pond", Mark.POSITIVE]

    @property
    def whole(self) -> Check:
        return Check(self, subject="ponds")  # the bare citation may be the id of an obligation

    def subjects(self, study: Study) -> list[Feature]:
        return study.practices_under(self.practices)

    def compare(self, study: Study, practice: Feature) -> Iterator[Check]:
        boring, needs = highest_groundwater(study.site, practice, self.boring_within_ft)
        check, bottom_ft = Check.on(self, practice), practice["bottom_ft"]
        if bottom_ft is None:  # stages may start at a permanent pool, and so can show only that the bottom is lower
            check, basin = check.wanting([Need("PRACTICES", "bottom_ft")]), study.routing.basin_of(practice)
            bottom_ft = basin.pond.bottom_ft if basin and basin.pond else None
        if bottom_ft is None or boring is None:
            yield check.wanting(needs)
            return
        gap_ft = rounded(bottom_ft - (water_ft := boring.levels_ft["groundwater"]), "ft")
        reason = _GAP(bottom=bottom_ft, side="under" if gap_ft < 0 else "not under", boring=boring.feature, water=water_ft)
        check = check.having(features=[practice, boring.feature], assumed=speaks_for(boring, practice))
        yield check.showing(gap_ft, 0, "ft").saying(reason).comparing(at_least(gap_ft, 0, rule_text(self)).discretionary())
