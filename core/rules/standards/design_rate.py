"""An infiltration practice's design rate, against the rate that its borings measured."""

import math
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import shapely

from ...base.entries import Among, Mark, Rule, WrongKey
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

_RATES = Phrase("{It} is designed for {design:g} in/h, and {boring.label} measured {measured:g} in/h.")


@dataclass(frozen=True, kw_only=True)
class DesignRate(Standard[Feature]):
    """A practice that gives `rate_inhr` may not count on more than its borings measured."""

    type_name = "design_rate"
    kind, section = "infiltration", "Infiltration"

    boring_within_ft: Annotated[float, "how near a boring must be to speak for a practice"]

    @property
    def asks(self) -> Asks:
        return Asks(boring_within_ft=self.boring_within_ft)

    @property
    def whole(self) -> Check:
        return Check(self, subject="design rate")

    def subjects(self, study: Study) -> list[Feature]:
        return [each for each in study.practices_under(None) if each["rate_inhr"]]

    def compare(self, study: Study, practice: Feature) -> Iterator[Check]:
        check = Check.on(self, practice).having(subject=f"{practice.label}, design rate")
        borings = study.site.layer("BORINGS", practice.geometry, self.boring_within_ft)
        if not (tested := [each for each in borings if each["rate_inhr"] is not None]):
            yield check.wanting([Need("BORINGS", "rate_inhr")])
            return
        boring = min(tested, key=lambda each: each["rate_inhr"])
        design, measured = practice["rate_inhr"], boring["rate_inhr"]
        check = check.showing(design, measured, "in/h").saying(_RATES(design=design, boring=boring, measured=measured))
        check = check.having(features=[practice, boring], cause=f"rate_inhr|{practice.label}")
        yield check.comparing(at_most(design, measured, rule_text(self)).discretionary())
