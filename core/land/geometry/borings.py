"""What a boring shows, as elevations, whether it was given by elevation or by depth."""

from dataclasses import dataclass

import numpy as np

from ...inputs.layer import Feature
from ...inputs.needs import Need, Unavailable
from ...inputs.site import Site

LEVELS = ("groundwater", "bedrock")
# Stands for all of a feature's elevations, in a doubt and in the verdicts that rest on them.
ELEVATIONS = "elevations"
# Levels that are compared cannot be farther apart.
_APART_FT = 150


def ground_ft(site: Site, feature: Feature, surface: str = "DEM") -> float | None:
    """The ground at a feature; None where no surface tells."""
    try:
        dem = site.surface(surface)
    except Unavailable:
        return None
    spot = feature.geometry.representative_point()
    found = float(dem.sample(np.array([spot.x]), np.array([spot.y]))[0]) if dem.z_ft else np.nan
    return None if np.isnan(found) else found


@dataclass(frozen=True)
class Boring:
    feature: Feature
    # Elevations, by what was found there.
    levels_ft: dict[str, float]
    needs: list[Need]
    # Whether a depth was taken from the DEM, for want of the boring's own surface.
    rests_on_dem: bool


def read_boring(site: Site, feature: Feature) -> Boring:
    levels_ft, needs, rests_on_dem = {}, [], False
    for name in LEVELS:
        level_ft, depth_ft, top_ft = feature[f"{name}_ft"], feature[f"{name}_depth_ft"], feature["surface_ft"]
        if level_ft is None and depth_ft is not None:
            if top_ft is None:
                top_ft, rests_on_dem = ground_ft(site, feature), True
            level_ft = None if top_ft is None else top_ft - depth_ft
        if level_ft is not None:
            levels_ft[name] = level_ft
        else:
            needs.append(Need("BORINGS", f"{name}_ft" if depth_ft is None else "surface_ft"))
    return Boring(feature, levels_ft, needs, rests_on_dem)


def level_needs(site: Site, feature: Feature, field: str) -> list[Need]:
    """What keeps an elevation from being used: that it is blank, or in doubt."""
    if feature[field] is None:
        return [Need(feature.layer, field)]
    return doubted(site, feature, field)


def doubted(site: Site, feature: Feature, field: str) -> list[Need]:
    doubts = site.notes.doubts(feature.layer)
    return [each.need for each in doubts if each.need and feature.id in each.features and field in each.fields]


@dataclass(frozen=True)
class Groundwater:
    boring: Feature
    level_ft: float
    away_ft: float
    rests_on_dem: bool


def groundwater_near(site: Site, feature: Feature, within_ft: float) -> tuple[list[Groundwater], list[Need]]:
    """What each boring in reach shows, nearest and then highest first, and what the others lack."""
    found, needs = [], []
    for each in site.layer("BORINGS", feature.geometry, within_ft).near(feature.geometry, within_ft):
        boring, away_ft = read_boring(site, each), round(each.geometry.distance(feature.geometry), 2)
        if doubts := doubted(site, each, ELEVATIONS):
            needs += doubts
        elif "groundwater" in boring.levels_ft:
            found.append(Groundwater(each, boring.levels_ft["groundwater"], away_ft, boring.rests_on_dem))
        else:
            needs.append(boring.needs[0])
    if not found and not needs:
        needs.append(Need("BORINGS", words=f"a boring within {within_ft:g} ft" if site.has("BORINGS") else ""))
    return sorted(found, key=lambda each: (each.away_ft, -each.level_ft)), needs


def on_one_datum(feature: Feature, level_ft: float, other: Feature, other_ft: float) -> list[Need]:
    """With no ground to check them against, a level in metres shows only beside one in feet."""
    if abs(level_ft - other_ft) <= _APART_FT:
        return []
    words = f"elevations in feet for {feature.label} and {other.label} ({level_ft:g} and {other_ft:g} are far apart)"
    return [Need(feature.layer, words=words)]
