"""Land that grading moves from one subwatershed to another."""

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

_NOISE_CELLS = 1.5
# Any berm or pad shifts a divide a little. Less land than this, in all, is not a diversion.
_LEAST_SQFT, _LEAST_SHARE = 0.25 * SQFT_PER_ACRE, 0.05
_ALL_OUTLETS = Need(
    "OUTLETS", words="OUTLETS that drain all of the work, or none", plain_words="every point of discharge"
)

_NONE = Phrase("Grading moves no land from one subwatershed to another.")
_LITTLE = Phrase("Grading moves only {sqft:acres} from one subwatershed to another.")
_MOVE = Phrase("{sqft:acres} from {source} to {target}")
_MOVES = Phrase("Grading moves {moves:list4}.", "The grading changes where {sqft:acres} drain.")


@dataclass(frozen=True, kw_only=True)
class WatershedBoundaries(Standard[None]):
    """Grading keeps the natural divides. It goes to the engineer if it redirects a quarter acre, or 5% of the
    site."""

    type_name = "watershed_boundaries"
    kind, section = "runoff", "Runoff and sediment"

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        terrain, site = study.terrain, study.site
        after, before = available(terrain.graded), available(terrain.existing)
        # The work that was not compared, as a surface or the outlets leave it out.
        needs = [] if available(terrain.earthwork).is_whole else [WHOLE_SURFACE]
        work = (study.metrics.disturbed if site.has("DISTURBANCE") else site.boundary).intersection(site.boundary)
        for drainage in (before, after):
            left_out = work.difference(shapes.union(shed.shape for shed in drainage.subwatersheds))
            if not left_out.buffer(-_NOISE_CELLS * site.surface("DEM").cell_ft, quad_segs=1).is_empty:
                needs.append(_ALL_OUTLETS if len(site.layer("OUTLETS")) else WIDER_DEM)
        place, largest_first = shapes.union(shape for *_, shape in after.moved), sorted(after.moved, key=lambda move: -move[2].area)
        moves = [_MOVE(sqft=shape.area, source=source, target=target) for source, target, shape in largest_first]
        least_sqft = min(_LEAST_SQFT, _LEAST_SHARE * site.boundary.area)
        kept = at_most(place.area, least_sqft, _MOVES(moves=moves, sqft=place.area), rule_text(self)).discretionary()
        if kept.holds and needs:
            raise Unavailable("Not all of the work was compared.", *needs)
        check = self.whole.showing(round(place.area / SQFT_PER_ACRE, 2), None, "ac").having(place=place if moves else None)
        check = check.saying(_LITTLE(sqft=place.area) if moves else _NONE()) if kept.holds else check
        yield check.saying(*[LOWER_BOUND()] * before.truncated).comparing(kept)
