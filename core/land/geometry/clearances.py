"""How near the paving comes to each class of water."""

from dataclasses import dataclass

import shapely

from ...base.units import rounded
from ...inputs.layer import Feature, Layer
from ...inputs.site import Site
from . import shapes
from .protective_areas import ProtectiveLand
from .waters import Doubt, Water


@dataclass(frozen=True)
class Clearance:
    """Of all the waters in one class, however they were split into features."""

    band: shapely.Geometry
    on_site: shapely.Geometry
    # The water with the least room to spare, and its distance from proposed paving on the site.
    tightest: Water
    clear_ft: float
    # The waters that proposed paving is too near, that paving's features, and where it is.
    breached: list[Water]
    paving: list[Feature]
    paved: shapely.Geometry
    # Paving with no status that is too near, if there is any.
    unsure: shapely.Geometry | None
    # What is unknown and could put paving in the band, that paving, and its distance as the waters are mapped.
    doubts: list[tuple[Water, Doubt]]
    doubted: shapely.Geometry
    doubted_ft: float


def _is_within(edge: shapely.Geometry, width_ft: float, shape: shapely.Geometry) -> bool:
    return rounded(shapes.distance(edge, shape), "ft") < width_ft


def _clearance(waters: list[Water], band: shapely.Geometry, paving: Layer, boundary: shapely.Geometry) -> Clearance:
    proposed, unsure = (shapes.overlap(paving.where("status", status).union, boundary) for status in ("proposed", None))
    gaps = [(shapes.distance(water.edge, proposed), water) for water in waters]
    clear_ft, tightest = min(gaps, key=lambda pair: (round(pair[0] - pair[1].width_ft, 2), -pair[1].width_ft))
    breached = [water for gap_ft, water in gaps if rounded(gap_ft, "ft") < water.width_ft]
    features = [
        feature
        for each in breached
        for feature in paving.where("status", "proposed").near(each.edge, each.width_ft - 0.005).near(boundary, 0)
    ]
    paved = shapes.overlap(band, proposed) if breached else shapes.EMPTY
    if breached and paved.is_empty:
        paved = shapely.shortest_line(tightest.edge, proposed)
    # Paving off the site that is certainly too near has its own finding; the rest may be in doubt like any other.
    off_site = paving.where("status", "proposed", None).union.difference(boundary)
    if any(_is_within(each.edge, each.width_ft, off_site) for each in waters):
        off_site = shapes.EMPTY
    at_risk = shapes.EMPTY if breached else shapes.union([proposed, unsure, off_site])
    doubts = [
        (each, doubt) for each in waters for doubt in each.doubts if _is_within(doubt.edge, doubt.width_ft, at_risk)
    ]
    return Clearance(
        band,
        shapes.overlap(band, boundary),
        tightest,
        clear_ft,
        breached,
        features,
        paved,
        shapes.overlap(band, unsure) if any(_is_within(each.edge, each.width_ft, unsure) for each in waters) else None,
        doubts,
        shapes.overlap(shapes.union(shapes.buffer(doubt.edge, doubt.width_ft) for _, doubt in doubts), at_risk),
        min((shapes.distance(each.edge, at_risk) for each, _ in doubts), default=0),
    )


def clearances(land: ProtectiveLand, site: Site) -> list[Clearance]:
    """One for each class whose protective area reaches the site, or may."""
    paving = site.paving.take(site.paving["surface"] != "crossing") if land.exempts_crossings else site.paving
    classes: dict[tuple[str, str], list[tuple[Water, shapely.Geometry]]] = {}
    for water, band in zip(land.waters, land.bands):
        if water.edge.dwithin(site.boundary, water.width_ft) or any(
            each.edge.dwithin(site.footprint, each.width_ft) for each in water.doubts
        ):
            classes.setdefault((water.rule.citation, water.rule.title), []).append((water, band))
    return [
        _clearance([water for water, _ in members], shapes.union(band for _, band in members), paving, site.boundary)
        for _, members in sorted(classes.items())
    ]
