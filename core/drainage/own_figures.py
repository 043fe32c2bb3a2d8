"""A subwatershed's curve number and time as we find them, with none of the applicant's numbers."""

import math
from dataclasses import replace

import shapely

from ..hydrology import travel_time
from ..inputs.needs import Need, Needs, distinct
from ..inputs.site import Site
from ..land.geometry import shapes
from ..land.terrain.catchments import Subwatershed
from . import land_cover
from .cover_names import find_cover
from .method import Hydrology
from .runoff import Catchment, flow_segments_of, land_use

_USUAL_SLOPE, _PAVED_CN, _PAVED_N, _GRASS_N = 0.02, 90, 0.011, 0.15


def undrawn(shed: Subwatershed) -> Need:
    """A model's subcatchment may have no shape, and so no soils, cover or ground."""
    return Need("SUBWATERSHEDS", words=f"{shed.name} drawn in SUBWATERSHEDS", plain_words=f"the outline of {shed.name}")


def own_cn(site: Site, shed: Subwatershed, condition: str, rules: Hydrology) -> float | Needs:
    """Weighted, and not rounded. A number given in a layer of cover is the applicant's too, so its type is used."""
    if shed.shape.is_empty:
        return (undrawn(shed),)
    found = land_use(site, shed.shape, condition, rules)
    parts, needs = found.parts, list(found.needs)
    if any(part.rule == "given" for part in parts):
        land = land_cover.Land(site, shapes.EMPTY)
        land.patches = [each if each.label == "impervious" else replace(each, cn=None) for each in found.patches]
        parts, gaps = land_cover.breakdown(site, land, shed.shape, rules, f"COVER_{condition.upper()}")
        needs += [gap.need for gap in gaps]
    return distinct(needs) or land_cover.weighted(parts)


def cautious_cn(site: Site, shed: Subwatershed, condition: str, rules: Hydrology) -> float:
    """Where soils or cover are not known: sandy soil, under crops before development and lawn after it."""
    found, land = land_use(site, shed.shape, condition, rules), land_cover.Land(site, shed.shape)
    for patch in (each for each in found.patches if each.cover):
        land.add(patch.shape, patch.label, patch.cover, None, patch.undeveloped)
    is_existing = condition == "existing"
    land.add(shed.shape, "", find_cover("crops" if is_existing else "lawn"), None, is_existing)
    return land_cover.weighted(land_cover.breakdown(site, land, shed.shape, rules, "SOILS", is_sand=True)[0])


def usual_tc_min(area: Catchment, rules: Hydrology) -> float | None:
    """With no ground to go by: 100 ft of sheet flow, and shallow flow for the rest of its length, on a usual slope."""
    if (rain_in := rules.rain_in(rules.sheet_flow_storm)) is None:
        return None
    is_paved, shape = (area.cn or 0) >= _PAVED_CN, area.shed.shape
    open_land = max(
        (each for each in area.parts if each.cn < _PAVED_CN), key=lambda part: part.shape.area, default=None
    )
    cover = find_cover(open_land.cover if open_land else "lawn" if area.condition == "proposed" else "crops")
    n = _PAVED_N if is_paved else cover.sheet_n if cover else _GRASS_N
    length_ft = 2 * shapely.minimum_bounding_radius(shape) if shape.area else math.sqrt(2 * area.shed.area_sqft)
    sheet_ft = min(length_ft, travel_time.SHEET_FT)
    minutes = travel_time.sheet_flow_min(n, sheet_ft, _USUAL_SLOPE, rain_in)
    minutes += travel_time.shallow_flow_min(length_ft - sheet_ft, _USUAL_SLOPE, is_paved)
    return max(minutes, travel_time.SHORTEST_MIN)


def own_tc_min(site: Site, shed: Subwatershed, condition: str, rules: Hydrology) -> float | Needs:
    """Along the flow path that `shed` holds."""
    found = flow_segments_of(site, shed, land_use(site, shed.shape, condition, rules), rules)
    if isinstance(found, Need):
        # The time was given, so asking for it in place of the ground would not help.
        return (Need(found.input, found.field),)
    return max(sum(segment.minutes for segment in found), travel_time.SHORTEST_MIN)
