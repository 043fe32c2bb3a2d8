"""An exemption from the standards that leaves the determinations as they are."""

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

@dataclass(frozen=True, kw_only=True)
class TechnicalExemption(Standard[None], Exemption, Lifts):
    """Says whether the project is eligible for an exemption. It lifts no determination."""

    type_name = "technical_exemption"
    kind, section = EXEMPTION, EXEMPTIONS

    def check(self) -> None:
        if self.applies_to:
            raise WrongKey(
                "applies_to", "has no effect here; to lift a determination, move the entry to [[exemptions]]"
            )

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        yield check_exemption(self, study)
