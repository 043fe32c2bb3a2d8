"""The zones in which infiltration earns no credit."""

from collections.abc import Callable
from dataclasses import dataclass

import shapely

from ..inputs.layer import Feature, Layer
from ..ordinances.pack import Exclusions, Rule
from . import shapes

WATER_TABLE, GROUND, ALL_ROUND = "water table", "ground surface, as a stand-in", "all round; no gradient known"


@dataclass(frozen=True)
class Gradient:
    """Near a karst feature: the land that is higher than it, and the land of which that is not known."""

    higher: shapely.Geometry
    unknown: shapely.Geometry
    basis: str


@dataclass(frozen=True)
class Zone:
    reason: str
    feature: Feature
    rule: Rule
    distance_ft: float
    applies_to: str
    basis: str
    shape: shapely.Geometry
    gradient: Gradient | None = None


def well_zones(wells: Layer, rules: Exclusions) -> list[Zone]:
    rule, zones = rules.wells, []
    for well in wells:
        kind = well["kind"] or "private"
        distance_ft = rule.community_ft if kind == "community" else rule.private_ft
        basis = "kind given" if well["kind"] else "kind unknown; drawn as private"
        zones.append(
            Zone(
                f"{kind}_well",
                well,
                rule,
                distance_ft,
                rule.applies_to,
                basis,
                shapes.buffer(well.geometry, distance_ft),
            )
        )
    return zones


def karst_zones(
    karst: Layer, rules: Exclusions, gradient_at: Callable[[shapely.Geometry], Gradient | None]
) -> list[Zone]:
    rule, zones = rules.karst, []
    for feature in karst:
        shape, gradient = shapes.buffer(feature.geometry, rule.upgradient_ft), gradient_at(feature.geometry)
        if gradient:
            upgradient = shapes.overlap(shape, gradient.higher.union(gradient.unknown))
            shape = upgradient.union(shapes.buffer(feature.geometry, rule.around_ft))
        basis = gradient.basis if gradient else ALL_ROUND
        zones.append(Zone("karst", feature, rule, rule.upgradient_ft, rule.applies_to, basis, shape, gradient))
    return zones


def source_area_zones(areas: Layer, rules: Exclusions) -> list[Zone]:
    by_kind = {rule.kind: rule for rule in rules.source_areas}
    zones = []
    for area in areas:
        if rule := by_kind.get(area["kind"]):
            zones.append(Zone(rule.kind, area, rule, 0, rule.applies_to, "as mapped", area.geometry))
        elif area["kind"] is None:
            zones.append(Zone("unknown", area, rules, 0, "depends on its kind", "kind unknown", area.geometry))
    return zones
