"""Channels on the site that drain a large watershed."""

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

_NONE = Phrase("No channel on the site drains that much land.")
_DRAINS = Phrase("A channel on the site drains {sqft:acres}.")
_DRAINS_AT_LEAST = Phrase("A channel on the site drains at least {sqft:acres}.")


@dataclass(frozen=True, kw_only=True)
class LargeChannels(Standard[None]):
    """Finds channels on the site that drain more than an area. The finding is a target, which `text` states."""

    type_name = "large_channels"
    kind, section = "runoff", "Runoff and sediment"

    more_than_ac: Annotated[float, "the area"]
    needs_extra_storm: Annotated[bool, "its storm has no depth in the pack, and is asked for as `RAINFALL_IN`"] = False

    @property
    def asks(self) -> Asks:
        return Asks(channel_ac=self.more_than_ac)

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        drainage = available(study.terrain.existing_with(self.more_than_ac))
        if not (on_site := [each for each in drainage.channels if each.line.intersects(study.site.boundary)]):
            yield self.whole.wanting([WIDER_DEM]) if drainage.truncated else self.whole.absent(_NONE())
            return
        sqft, lacks_rain = max(each.drains_sqft for each in on_site), study.site.option("rainfall_in") is None
        yield Check(
            self,
            [(_DRAINS_AT_LEAST if drainage.truncated else _DRAINS)(sqft=sqft), rule_text(self)],
            needs=[Need("RAINFALL_IN")] if self.needs_extra_storm and lacks_rain else [],
            is_target=True,
            place=shapes.union(each.line for each in on_site),
        ).showing(round(sqft / SQFT_PER_ACRE, 2), None, "ac")
