"""Runoff that must be treated before it is infiltrated."""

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

_NOT_NEEDED = Phrase("{Its} runoff needs no pretreatment.")
_THROUGH = Phrase("All of its parking and road runoff first passes through {names:list}.")
_PRETREATS = ("detention", "swale", "filter_strip")


def _pretreated_by(study: Study, design: Design, practice: Feature) -> list[str]:
    """The practices that its runoff comes through; none if any parking or road reaches it directly."""
    network, found = design.proposed, []
    pretreats = {each.label for each in study.practices if each["kind"] in _PRETREATS}
    traffic = shapes.union(each.geometry for each in study.standing_paving("parking", "road", None))
    direct = [each for each in network.places if each.name == practice.label and each.kind is not Kind.AREA]
    for place in direct:  # which grows
        for source in (link.source for link in network.links if link.target == place):
            if source in network.areas:
                land = network.areas[source].shed.shape
                if traffic.is_empty or land.is_empty or land.intersection(traffic).area > shapes.SLIVER_SQFT:
                    return []
            elif source.name not in pretreats:
                direct.append(source)
            elif design.areas(network, source):
                found.append(source.name)
    return found


@dataclass(frozen=True, kw_only=True)
class Pretreatment(Standard[Feature]):
    """Parking and road runoff passes through another practice before it reaches an infiltration practice. Where the
    network does not show that, it goes to the engineer, with `text`."""

    type_name = "pretreatment"
    kind, section = "infiltration", "Infiltration"
    if_none = NO_INFILTRATION

    practices: Annotated[Condition, "the infiltration practices that need it"]

    def subjects(self, study: Study) -> list[Feature]:
        return may_infiltrate(study.practices_under(None))

    def compare(self, study: Study, practice: Feature) -> Iterator[Check]:
        check, covered = Check.on(self, practice), study.covers(self.practices, practice)
        if not covered.holds:
            yield check.wanting(covered.needs) if covered.holds is None else check.absent(_NOT_NEEDED())
            return
        names = _pretreated_by(study, design, practice) if isinstance(design := study.routing.design, Design) else []
        check = check.saying(_THROUGH(names=names)) if names else check
        yield check.comparing(at_least(len(names), 1, rule_text(self)).discretionary())
