"""The zones in which infiltration earns no credit."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Literal

import shapely

from ...base.entries import Rule
from ...inputs.layer import Feature, Layer
from ...inputs.site import Site
from ...inputs.spec import EXCLUSION_LAYERS
from . import shapes

# Features a little past the distance are read too, so that a near miss is measured.
_NEAR_MISS = 1.03
WATER_TABLE, GROUND, ALL_ROUND = "water table", "ground surface, as a stand-in", "all round; no gradient known"


@dataclass(frozen=True, kw_only=True)
class Exclusion(Rule):
    applies_to: Annotated[str, "the runoff that it covers, in words"]


@dataclass(frozen=True, kw_only=True)
class WellDistances(Exclusion):
    community_ft: Annotated[float, "the distance from a community well"]
    private_ft: Annotated[float, "the distance from a private well"]


@dataclass(frozen=True, kw_only=True)
class KarstDistances(Exclusion):
    """The land round sinkholes, springs and the like."""

    upgradient_ft: Annotated[float, "the distance upgradient of a feature"]
    around_ft: Annotated[float, "the distance in every direction"]


@dataclass(frozen=True, kw_only=True)
class SourceArea(Exclusion):
    kind: Annotated[Literal["tier1", "tier2_storage", "fueling", "contaminated"], "the kind in `SOURCE_AREAS`"]


@dataclass(frozen=True, kw_only=True)
class ExclusionZones(Rule):
    """All that drawing the zones takes."""

    wells: WellDistances | None = None
    karst: KarstDistances | None = None
    source_areas: tuple[SourceArea, ...] = ()

    @property
    def layers(self) -> tuple[str, ...]:
        parts = {"WELLS": self.wells, "KARST": self.karst, "SOURCE_AREAS": self.source_areas}
        return tuple(name for name, part in parts.items() if part)

    @property
    def wells_ft(self) -> float:
        return max(self.wells.community_ft, self.wells.private_ft) if self.wells else 0

    @property
    def karst_ft(self) -> float:
        return max(self.karst.upgradient_ft, self.karst.around_ft) if self.karst else 0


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


def _well_zones(wells: Layer, rule: WellDistances) -> list[Zone]:
    zones = []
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


def _karst_zones(
    karst: Layer, rule: KarstDistances, gradient_at: Callable[[shapely.Geometry], Gradient | None]
) -> list[Zone]:
    zones = []
    for feature in karst:
        shape, gradient = shapes.buffer(feature.geometry, rule.upgradient_ft), gradient_at(feature.geometry)
        if gradient:
            upgradient = shapes.overlap(shape, gradient.higher.union(gradient.unknown))
            shape = upgradient.union(shapes.buffer(feature.geometry, rule.around_ft))
        basis = gradient.basis if gradient else ALL_ROUND
        zones.append(Zone("karst", feature, rule, rule.upgradient_ft, rule.applies_to, basis, shape, gradient))
    return zones


def _source_area_zones(areas: Layer, rules: ExclusionZones) -> list[Zone]:
    zones = []
    for area in areas:
        if area["kind"] is None:
            zones.append(Zone("unknown", area, rules, 0, "depends on its kind", "kind unknown", area.geometry))
        zones += [
            Zone(rule.kind, area, rule, 0, rule.applies_to, "as mapped", area.geometry)
            for rule in rules.source_areas
            if rule.kind == area["kind"]
        ]
    return zones


def zones_near(
    site: Site,
    near: shapely.Geometry | None,
    rules: ExclusionZones,
    gradient_at: Callable[[shapely.Geometry], Gradient | None] = lambda _: None,
    layers: Collection[str] = EXCLUSION_LAYERS,
) -> list[Zone]:
    zones = []
    if rules.wells and "WELLS" in layers:
        zones += _well_zones(site.layer("WELLS", near, rules.wells_ft * _NEAR_MISS), rules.wells)
    if rules.karst and "KARST" in layers:
        zones += _karst_zones(site.layer("KARST", near, rules.karst_ft * _NEAR_MISS), rules.karst, gradient_at)
    if rules.source_areas and "SOURCE_AREAS" in layers:
        zones += _source_area_zones(site.layer("SOURCE_AREAS", near), rules)
    return zones
