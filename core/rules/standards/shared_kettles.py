"""Practices in a kettle that reaches past the lot line."""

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

# A strip this many cells from side to middle is the DEM's own roughness.
_NOISE_CELLS = 1
# A kettle that the DEM's edge cuts seems to drain, so the ground must be known this far round a practice.
_SEEN_FT = 100

_SHARED = Phrase(
    "{name} lies in a kettle that is shared with a neighbor: when full, it floods {sqft:area} off the site."
)
_NONE = Phrase("No practice lies in a kettle that reaches past the lot line.")


@dataclass(frozen=True, kw_only=True)
class SharedKettles(Standard[None]):
    """A practice that lies in a kettle of the existing ground goes to the engineer, if the kettle reaches past the lot
    line. `text` ends that finding."""

    type_name = "shared_kettles"
    kind, section = "runoff", "Runoff and sediment"

    def _on_practice(self, study: Study, practice: Feature) -> Check:
        kettles, site = available(study.terrain.existing).kettles, study.site
        dem, check = site.surface("DEM"), Check.on(self, practice)
        pools = shapes.union(each.pool for each in kettles if each.pool.intersects(practice.geometry))
        beyond = shapes.polygonal(pools.difference(site.boundary))
        if not beyond.buffer(-_NOISE_CELLS * dem.cell_ft, quad_segs=1).is_empty:
            shared = for_engineer(_SHARED(name=practice.label, sqft=beyond.area), rule_text(self))
            return check.having(place=shapes.union([practice.geometry, beyond])).comparing(shared)
        known = {
            Need("KETTLE_RUNOFF_IN"): study.terrain.kettle_runoff_in,
            Need("Z_UNIT"): dem.z_ft,
            WIDER_DEM: dem.outline().covers(practice.geometry.buffer(_SEEN_FT)),
            # Kettles are found only where the site's water goes.
            Need("SITE", words="a SITE that takes in every practice"): practice.geometry.intersects(site.boundary),
        }
        return check.wanting(need for need, value in known.items() if not value)

    def compare(self, study: Study, _: None) -> list[Check]:
        checks = [self._on_practice(study, each) for each in study.practices_under(None) if each["kind"] != "stockpile"]
        open_ones = [each for each in checks if each.failed or each.needs]
        return open_ones or [self.whole.absent(_NONE() if checks else self.if_none())]
