"""A depth of rain over some area, to be held on the site."""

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

_VOLUME = Phrase("Hold at least {cuft:cu ft}: {depth:g} in over {sqft:area} ({what}).")
_NO_AREA = Phrase("The project has no such area ({what}).")
_HELD = Phrase("The infiltration practices hold {cuft:cu ft} under their overflows.")
_OTHERS = Request(
    "Decide whether other storage, such as engineered soil, a pond or a green roof, makes up the rest.",
    "Show what holds the rest.",
)
_UNFED = Request("Nothing is known to drain to {names:list}.", "Show which areas drain to {names:list}.")


def _held_cuft(basin: Basin) -> float:
    """Under the lowest outlet that is not an underdrain."""
    if (pond := basin.pond) is None:
        return 0
    stone = [level for part in pond.parts for level, voids in zip(part.elevations_ft, part.voids) if voids < 1]
    floor_ft = max((each for each in stone if each < pond.last_stage_ft), default=pond.bottom_ft)
    barrels = {each.through for each in pond.devices}
    opens_ft = [
        max(opens_at_ft(each, pond.devices), pond.bottom_ft) if each.invert_ft >= floor_ft else None
        for each in pond.devices
        if each.name not in barrels
    ]
    brim_ft = min([*(each for each in opens_ft if each is not None), basin.top_ft or pond.last_stage_ft])
    return max(pond.held_cuft(brim_ft) - pond.held_cuft(pond.start_ft), 0)


@dataclass(frozen=True, kw_only=True)
class CaptureVolume(Standard[None]):
    """Practices must hold a depth of rain over a measured area. The finding's `limit` is that volume, in cu ft,
    and `measured` is what the infiltration practices hold under their overflows."""

    type_name = "capture_volume"
    kind, section = "runoff", "Runoff and sediment"

    depth_in: Annotated[float, "the depth", Mark.POSITIVE]
    over: Annotated[str, "the area, such as `impervious_proposed_sqft`", Mark.QUANTITY]

    def check(self) -> None:
        if QUANTITIES.get(self.over, ("", ""))[1] != "sq ft":
            raise WrongKey("over", "must be a measured fact in sq ft, such as impervious_proposed_sqft")

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        area, what = quantity(study.facts, self.over), QUANTITIES[self.over][0].lower()
        if area.value is None or area.low != area.high:
            raise Unavailable("The area is not known.", *area.needs)
        if not area.value:
            yield self.whole.absent(_NO_AREA(what=what))
            return
        cuft, basins, design = rounded(area.value * self.depth_in / 12, "cu ft"), study.routing.basins, study.routing.design
        check = Check(self, [_VOLUME(cuft=cuft, depth=self.depth_in, sqft=area.value, what=what)])
        check = check.having(area_sqft=rounded(area.value, "sq ft")).showing(None, cuft, "cu ft")
        needs = basins.needs if isinstance(basins, Unavailable) else inputs(study.site.lacking("PRACTICES"))
        green = [] if isinstance(basins, Unavailable) else basins
        green = [each for each in green if each.practice and may_infiltrate([each.practice])]
        needs += tuple(need for each in green for need in each.needs)
        if (held_cuft := rounded(sum(map(_held_cuft, green)), "cu ft")) < cuft and needs:
            yield check.having(is_target=True).saying(rule_text(self)).wanting(needs)
            return
        practices = [each for each in study.practices if each["kind"] != "stockpile"]
        has_more = len(practices) > len(green) or any(each["media_depth_ft"] for each in practices)
        enough = at_least(held_cuft, cuft, _OTHERS() if has_more else rule_text(self)).discretionary(has_more)
        unfed = []
        if isinstance(design, Design) and any(each.target.kind is Kind.BASIN for each in design.proposed.links):
            unfed = [each.name for each in green if not design.areas(design.proposed, Place(Kind.BASIN, each.name))]
        check = check.having(measured=held_cuft).saying(_HELD(cuft=held_cuft))
        yield check.comparing(enough, none_of(unfed, _UNFED(names=unfed)).discretionary())
