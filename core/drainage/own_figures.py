"""A subwatershed's curve number and time as we find them, with none of the applicant's numbers."""

from dataclasses import replace

from ..hydrology import travel_time
from ..inputs.needs import Need, Needs, distinct
from ..inputs.site import Site
from ..land.geometry import shapes
from ..land.terrain.catchments import Subwatershed
from . import land_cover
from .method import Hydrology
from .runoff import flow_segments_of, land_use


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


def own_tc_min(site: Site, shed: Subwatershed, condition: str, rules: Hydrology) -> float | Needs:
    """Along the flow path that `shed` holds."""
    found = flow_segments_of(site, shed, land_use(site, shed.shape, condition, rules), rules)
    if isinstance(found, Need):
        # The time was given, so asking for it in place of the ground would not help.
        return (Need(found.input, found.field),)
    return max(sum(segment.minutes for segment in found), travel_time.SHORTEST_MIN)
