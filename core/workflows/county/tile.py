"""The figures for one tile of parcels. A tile reads all that can reach its parcels, so tiling changes no answer."""

from collections.abc import Sequence

import numpy as np
import shapely

from ...base.arrays import objects
from ...inputs.frame import FAR_FT
from ...inputs.site import Site
from ...inputs.spec import EXCLUSION_LAYERS, WATERS
from ...land.geometry import exclusions, shapes, waters
from ...land.geometry.exclusions import ExclusionZones, WellDistances, Zone
from ...land.geometry.water_classes import Widths
from .overlay import Pieces, clipped, disjoint, distances, subdivided
from .screening import IN_DOUBT

_FIRST_SEARCH_FT, _LAST_SEARCH_FT = 2_500, FAR_FT + waters.WIDEST_BED_FT
# The part of a large shape that is kept round a tile. Its cut edge must be too far off to matter.
_KEPT_FT = 20


def _near(pieces: Pieces, box: shapely.Geometry) -> Pieces:
    large = shapely.get_num_coordinates(pieces.shapes) > 1_000
    for index in np.flatnonzero(large):
        pieces.shapes[index] = shapes.clipped(pieces.shapes[index], box, _KEPT_FT)
    return disjoint(subdivided(pieces.take(~shapely.is_empty(pieces.shapes))))


def _waters(site: Site, standards: Sequence[Widths], box: shapely.Geometry) -> list[waters.Water]:
    found = []
    for widths in standards:
        reach_ft = waters.reach_ft(widths)
        streams, lakes, channels = (site.layer(name, box, reach_ft) for name in ("STREAMS", "LAKES", "CHANNELS"))
        found += waters.open_waters_of(streams, lakes, channels, widths, None, box, with_doubts=False)
        found += waters.wetlands_of(site.whole_wetlands(box, widths.widest_ft + waters.MARKED_WETLAND_FT), widths)
    return found


def _in_doubt(parcels: np.ndarray, found: list[waters.Water], zones: list[Zone], allowance_ft: float) -> np.ndarray:
    """Which parcels something unknown could reach: a wetland's type, a stream's bank or a well's kind."""
    reaches = [(doubt.edge, doubt.width_ft) for water in found for doubt in water.doubts]
    reaches += [
        (water.edge, allowance_ft + max(water.width_ft, *(doubt.width_ft for doubt in water.doubts), 0))
        for water in found
        if waters.Basis.CENTRELINE in water.basis
    ]
    reaches += [
        (zone.feature.geometry, zone.rule.community_ft)
        for zone in zones
        if isinstance(zone.rule, WellDistances) and zone.feature["kind"] is None
    ]
    reached = np.zeros(len(parcels), dtype=bool)
    if reaches and len(parcels):
        edges, widths_ft = zip(*reaches)
        reached[shapely.STRtree(parcels).query(objects(list(edges)), "dwithin", np.array(widths_ft) - 0.005)[1]] = True
    return reached


def _waters_and_reaches(found: list[waters.Water], box: shapely.Geometry) -> tuple[Pieces, Pieces]:
    """The waters, and the waters with their protective areas. Subtracting areas is cheaper than cutting holes."""
    found = [water for water in found if water.edge.dwithin(box, water.width_ft)]
    edges = [shapes.clipped(water.edge, box, water.width_ft + _KEPT_FT) for water in found]
    reaches = [shapes.buffer(edge, water.width_ft) for edge, water in zip(edges, found)]
    return _near(Pieces.of([*map(shapes.polygonal, edges)]), box), _near(Pieces.of(reaches), box)


def _excluded(zones: list[Zone], box: shapely.Geometry) -> Pieces:
    zones = sorted(zones, key=lambda zone: -zone.distance_ft)  # the largest first, so that fewer pieces are cut
    pieces = Pieces.of([zone.shape for zone in zones])
    return _near(pieces.take(shapely.intersects(shapely.envelope(pieces.shapes), box)), box)


def _paving(site: Site, box: shapely.Geometry, exempts_crossings: bool) -> tuple[Pieces, Pieces]:
    """The paving that stands after any work, and the part of it that is not an exempt crossing."""
    layer = site.layer("IMPERVIOUS", box)
    is_crossing, status = (layer["surface"] == "crossing") & exempts_crossings, layer["status"]
    # Whatever comes first keeps its ground: removed paving takes its place from existing, but not from proposed.
    order = np.lexsort((is_crossing, np.where(status == "removed", 1, np.where(status == "existing", 2, 0))))
    pieces = _near(Pieces.of(layer.shapes[order]), box)
    standing = pieces.take(status[order][pieces.owners] != "removed")
    return standing, standing.take(~is_crossing[order][standing.owners])


def _water_distances(site: Site, parcels: np.ndarray) -> np.ndarray:
    """NaN past FAR_FT, where what is found would depend on the rest of the tile."""
    found, reach_ft = np.full(len(parcels), np.inf), float(_FIRST_SEARCH_FT)
    unsettled = np.ones(len(parcels), dtype=bool)
    while unsettled.any():
        box = shapely.box(*shapely.total_bounds(parcels[unsettled]))
        layers = (waters.standing(site.layer(name, box, reach_ft)) for name in waters.EDGE_LAYERS)
        edges = [waters.mapped_edge(water) for layer in layers for water in layer]
        found[unsettled] = distances(parcels[unsettled], objects(edges))
        unsettled &= found > reach_ft - waters.WIDEST_BED_FT
        if reach_ft >= _LAST_SEARCH_FT:
            break
        reach_ft = min(3 * reach_ft, _LAST_SEARCH_FT)
    return np.where(found > FAR_FT, np.nan, found)


def screen_tile(
    site: Site, parcels: np.ndarray, areas: Sequence[Widths], rules: Sequence[ExclusionZones], full_value: float | None
) -> dict[str, np.ndarray]:
    """NaN where a figure's layers were not supplied."""
    count, box = len(parcels), shapely.box(*shapely.total_bounds(parcels))
    land, sqft, unknown = Pieces.of(parcels), shapely.area(parcels), np.full(len(parcels), np.nan)
    has_waters, has_zones = any(map(site.has, WATERS)), bool(rules) and any(map(site.has, EXCLUSION_LAYERS))
    distance = _water_distances(site, parcels) if has_waters else unknown  # first, as it reads the farthest
    found, drawn = (
        _waters(site, areas, box),
        [zone for each in rules for zone in exclusions.zones_near(site, box, each)],
    )
    inside, reach = (clipped(land, each) for each in _waters_and_reaches(found, box))
    zones = _excluded(drawn, box) if rules else Pieces.of([])
    excluded, reached = clipped(land, zones).areas(count), reach.areas(count)
    both = clipped(reach.take(excluded[reach.owners] > 0), zones).areas(count)
    paved = [unknown] * 3
    if site.has("IMPERVIOUS"):
        paving, judged = _paving(site, box, all(each.exempts_crossings for each in areas))
        paved = [clipped(*pair).areas(count) for pair in ((land, paving), (reach, judged), (inside, judged))]
    elif full_value:
        from .raster_cover import cover_under

        raster = site.surface("IMPERVIOUS_RASTER")
        link = site.frame.link_to(raster.link.crs)
        sums = [cover_under(raster, link, full_value, each, count) for each in (land, reach, inside)]
        paved = [np.where(sums[0][1] > 1e-3 * sqft, np.nan, covered) for covered, _ in sums]
    impervious, encroaching, protective = (
        paved[0],
        (paved[1] - paved[2]).clip(0),
        (reached - inside.areas(count)).clip(0),
    )
    in_doubt, is_free = np.zeros(count), reached + excluded < 0.05
    in_doubt[is_free] = _in_doubt(
        parcels[is_free], found, drawn, max(each.top_of_channel.centreline_allowance_ft for each in areas)
    )
    return {
        IN_DOUBT: in_doubt,
        "protective_sqft": protective if has_waters else unknown,
        "exclusion_sqft": excluded if has_zones else unknown,
        "impervious_sqft": impervious,
        "impervious_pct": 100 * impervious / sqft,
        "encroachment_sqft": encroaching if has_waters else unknown,
        "water_distance_ft": distance,
        "unconstrained_sqft": (sqft - reached - excluded + both).clip(0) if has_waters and has_zones else unknown,
        "parcel_sqft": sqft,
    }
