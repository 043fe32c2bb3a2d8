"""A share of one storm's runoff, to be infiltrated."""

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
from .infiltration_target import uncredited

_OF_RAIN = Phrase("As a share of the {storm} rain on the site it would be {cuft:cu ft}.", "")
_VOLUME = Request(
    "Infiltrate at least {cuft:cu ft}: {rule.share_pct:g}% of the developed site's {rule.storm} runoff "
    "({depth:.2f} in, at curve number {cn:g}). As a share of the rain it would be {of_rain:cu ft}.",
    "Infiltrate at least {cuft:cu ft}: {rule.share_pct:g}% of the developed site's {rule.storm} runoff.",
)
_SOAKED = Phrase("The practices that earn credit infiltrate {cuft:cu ft} of it.")


@dataclass(frozen=True, kw_only=True)
class InfiltrationVolume(Standard[None]):
    """A share of the developed site's runoff in one storm must be infiltrated. The finding's `limit` is that volume."""

    type_name = "infiltration_volume"
    kind, section = "infiltration", "Infiltration"

    storm: Annotated[str, "the storm", Mark.STORM]
    share_pct: Annotated[float, "the share of its runoff"]

    def _soaked_cuft(self, study: Study) -> float | None:
        if isinstance(design := study.routing.design, Unavailable) or design.faults or not study.site.has("PRACTICES"):
            return None
        (excluded, unsettled), total_cuft = uncredited(study), 0.0
        for basin in design.proposed.basins.values():
            if basin.name in excluded or (basin.practice and not may_infiltrate([basin.practice])):
                continue
            found = design.in_storm(basin, design.storm(self.storm))
            if basin.name in unsettled or found is None or found.is_past_stages or not basin.has_rate:
                return None
            if not found.pond.rate_inhr:
                continue
            left_cuft = min(
                found.routed.storage_cuft[-1],
                found.pond.held_cuft(found.pond.lowest_outlet_ft or found.pond.last_stage_ft),
            )
            total_cuft += float(found.routed.infiltration_cfs.sum() * found.routed.step_s + left_cuft)
        return total_cuft

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        site, rules = study.site, study.hydrology
        if rules is None or (rain_in := rules.rain_in(self.storm)) is None:
            raise NotSupplied("STORM_DEPTHS")
        land, cuft_per_in = land_use(site, site.boundary, "proposed", rules), self.share_pct / 100 * site.boundary.area / 12
        if land.needs:
            yield self.whole.saying(_OF_RAIN(storm=self.storm, cuft=rain_in * cuft_per_in)).wanting(land.needs)
            return
        depth_in = float(runoff_in(rain_in, cn := as_used(weighted(land.parts))))
        cuft = rounded(depth_in * cuft_per_in, "cu ft")
        check = Check(self, [_VOLUME(cuft=cuft, rule=self, depth=depth_in, cn=cn, of_rain=rain_in * cuft_per_in)])
        if (soaked_cuft := self._soaked_cuft(study)) is None:
            yield check.showing(None, cuft, "cu ft").having(is_target=True)
            return
        # The note can be read so that what the lawns keep counts too, and so a shortfall is the engineer's to decide.
        check = check.showing(soaked_cuft := rounded(soaked_cuft, "cu ft"), cuft, "cu ft").saying(_SOAKED(cuft=soaked_cuft))
        yield check.comparing(at_least(soaked_cuft, cuft).discretionary())
