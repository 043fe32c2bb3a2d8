"""The applicant's drainage areas, against each other, the site and the ground."""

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

# Less than this share of the land, or a strip this many cells from side to middle, is a difference in drawing.
_SLACK, _NOISE_CELLS = 0.02, 1.5
_DRAWING, _OFF_SITE = "as drawn", "off-site land"

_SOUND = Phrase("The existing and proposed areas cover the work, and do not overlap.")
_BARE = Phrase("{sqft:acres} of the work lie in no existing subwatershed.")
_MISSING = Phrase("No {condition} subwatershed is drawn.")
_IN = Phrase("{sqft:acres} out of the {condition} areas")
_LEFT_OUT = Phrase(
    "The ground leads off-site land onto the site, or into a kettle on it. The plan leaves {parts:list}."
)
_SEWERS = Phrase("A pipe or ditch that the DEM does not show may take that water elsewhere.", "")
_NONE_LEFT = Phrase("The areas take in the off-site land that the ground leads onto the site, but for slivers.")


def _left_out(study: Study, drawn: dict[str, shapely.Geometry]) -> tuple[dict[str, shapely.Geometry], Needs]:
    site = study.site
    if isinstance(study.terrain.existing, Unavailable):
        return {}, tuple(study.terrain.existing.needs)
    from ...land.terrain.run_on import run_on

    found, needs, lands = {}, list[Need](), {}
    noise_ft = _NOISE_CELLS * site.surface("DEM").cell_ft
    for condition, areas in drawn.items():
        is_graded = condition == "proposed" and site.has("PROPOSED_DEM")
        if is_graded and isinstance(study.terrain.graded, Unavailable):
            needs += study.terrain.graded.needs
            continue
        if is_graded not in lands:
            lands[is_graded] = run_on(study.terrain.flow_model(is_graded), site.boundary)
        land, is_cut_short = lands[is_graded]
        needs += [WIDER_DEM] if is_cut_short else []
        left = shapes.polygonal(land.difference(areas))
        left = shapes.union(
            each for each in shapely.get_parts(left) if not each.buffer(-noise_ft, quad_segs=1).is_empty
        )
        if left.area > _SLACK * areas.area:
            found[condition] = left
    return found, tuple(needs)


@dataclass(frozen=True, kw_only=True)
class DrainageAreas(Standard[str]):
    """The applicant's subwatersheds, existing and proposed, cover the work once, and take in the off-site land that
    drains to the site. `text` ends a finding on off-site land."""

    type_name = "drainage_areas"
    kind, section = "runoff", "Runoff and sediment"

    def subjects(self, study: Study) -> list[str]:
        if not len(study.site.layer("SUBWATERSHEDS")):
            raise NotSupplied("SUBWATERSHEDS")
        available(study.routing.catchments)
        return [_DRAWING, _OFF_SITE]

    def _as_drawn(self, study: Study, drawn: dict[str, shapely.Geometry]) -> Check:
        site = study.site
        work = site.layer("DISTURBANCE").union.intersection(site.boundary) if site.has("DISTURBANCE") else site.boundary
        faults = area_faults(site, available(study.routing.catchments))
        found = [(TEXT(text=each.text), each.place) for each in faults]
        if (bare := shapes.polygonal(work.difference(drawn.get("existing", work)))).area > _SLACK * work.area:
            found.append((_BARE(sqft=bare.area), bare))
        missing = [name for name in CONDITIONS if name not in drawn]
        needs = [
            Need("SUBWATERSHEDS", words=f"{name} SUBWATERSHEDS", plain_words=f"the {name} drainage areas")
            for name in missing
        ]
        return Check(
            self,
            [_MISSING(condition=name) for name in missing] if found or missing else [_SOUND()],
            comparisons=[none_of(found, *(reason for reason, _ in found)).discretionary()],
            subject=_DRAWING,
            place=shapes.union(place for _, place in found) if found else None,
            needs=needs,
            cause=faults[0].text if faults else "",
        )

    def compare(self, study: Study, subject: str) -> Iterator[Check]:
        layer, check = study.site.layer("SUBWATERSHEDS"), Check(self, subject=subject)
        drawn = {name: own.union for name in CONDITIONS if len(own := layer.where("condition", name, None))}
        if subject == _DRAWING:
            yield self._as_drawn(study, drawn)
            return
        left_out, needs = _left_out(study, drawn)
        if left_out:
            parts = [_IN(sqft=land.area, condition=name) for name, land in left_out.items()]
            bound = [LOWER_BOUND()] if WIDER_DEM in needs else []
            acres = round(max(land.area for land in left_out.values()) / SQFT_PER_ACRE, 2)
            check = check.showing(acres, None, "ac").having(place=shapes.union(left_out.values()))
            yield check.comparing(for_engineer(_LEFT_OUT(parts=parts), rule_text(self), _SEWERS(), *bound))
        else:
            yield check.wanting(needs) if needs else check.saying(_NONE_LEFT()).comparing(none_of(left_out))
