"""The share of a year's suspended solids that the practices must take out."""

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
from .annual_claims import Annual, claimed, compare_annual

@dataclass(frozen=True, kw_only=True)
class SuspendedSolids(Standard[None]):
    """Holds the applicant's figure for suspended solids to a share, and to our range for the
    [average year](average-year.md). It takes the place of a target with the same citation."""

    type_name = "suspended_solids"
    kind, section = "target", "Suspended solids"

    removal_pct: Annotated[float, "the share, against no controls"]
    load: Annotated[Literal["all", "parking_and_roads"], "the load that it is a share of"] = "all"

    def _annual(self, study: Study) -> Annual:
        site, performance, only_traffic = study.site, study.routing.performance, self.load != "all"
        claim = claimed(site, "solids_removed_pct")
        has_none = (
            site.has("PRACTICES")
            and all(each["kind"] == "stockpile" for each in study.practices)
            and not site.has("STAGE_AREAS")
        )
        if isinstance(performance, Unavailable):
            return Annual(claim, None, None, performance.needs, has_none)
        needs = [Need(name) for name in site.lacking("IMPERVIOUS") if only_traffic]
        if not performance.practices and not has_none:
            needs.append(Need("PRACTICES"))
        if only_traffic and len(site.paving.where("surface", None).near(site.boundary, 0)):
            needs.append(Need("IMPERVIOUS", "surface"))
        ours = None if needs else performance.solids_removed_pct(only_traffic)
        if ours is None and not needs:
            return Annual(claim, None, performance, (Need("IMPERVIOUS", words="land that gives such a load"),))
        return Annual(claim, ours, performance, tuple(needs), has_none)

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        annual = self._annual(study)
        yield compare_annual(self.whole.showing(annual.claim, self.removal_pct, "%"), annual, self.removal_pct)

    def figures(self, study: Study) -> Figures:
        ours = (annual := self._annual(study)).ours
        return {
            "solids_removed_pct_low": ours.low if ours else None,
            "solids_removed_pct_high": ours.high if ours else None,
            "solids_removed_pct_claimed": annual.claim,
            "solids_target_pct": self.removal_pct if ours else None,
        }
