"""A seeded, invented county or state for tests and benchmarks, at the same density whatever its size."""

import math
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

CRS = "EPSG:6609"
WEST, SOUTH = 2_350_000, 300_000
LOT_FT = 300.0
STATE_CRS = "EPSG:3071"
# Roughly, in degrees.
_WISCONSIN = shapely.Polygon(
    [(-90.6, 42.5), (-87.8, 42.5), (-87.0, 45.4), (-88.1, 45.9), (-92.1, 46.8), (-92.8, 44.8), (-91.2, 43.8)]
)
_DISTRICT_PARCELS = 15_000


def _blobs(random: np.random.Generator, centres: np.ndarray, radii: np.ndarray, vertices: int) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    waves = sum(
        random.uniform(0, 0.45 / k, (len(radii), 1)) * np.sin(k * angle + random.uniform(0, 6, (len(radii), 1)))
        for k in (2, 3, 5, 9, 17)
    )
    reach = radii[:, None] * (1 + waves)
    return shapely.polygons(centres[:, None] + np.stack([reach * np.cos(angle), reach * np.sin(angle)], axis=2))


def _placed(
    outline: list[tuple[float, float]], centres: np.ndarray, turns: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    points = np.array([complex(*each) for each in outline]) * (sizes * np.exp(1j * turns))[:, None]
    return shapely.polygons(centres[:, None] + np.stack([points.real, points.imag], axis=2))


def generate(parcels: int, seed: int = 1) -> dict[str, gpd.GeoDataFrame]:
    """Two-acre lots of 12 vertices. For every 1,000 of them: 1,400 roofs and drives, 40 wetlands of 120 vertices,
    2 lakes of 400, 10 stream reaches of 150, and 100 wells."""
    random, side = np.random.default_rng(seed), math.ceil(math.sqrt(parcels))
    fine = np.stack(np.meshgrid(np.arange(3 * side + 1), np.arange(3 * side + 1), indexing="ij"), axis=2) * LOT_FT / 3
    fine += random.uniform(-18, 18, fine.shape) + (WEST, SOUTH)
    across, up = np.divmod(np.arange(parcels), side)
    ring = [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (3, 3), (2, 3), (1, 3), (0, 3), (0, 2), (0, 1)]
    corners = np.stack([fine[3 * across + x, 3 * up + y] for x, y in ring], axis=1)

    def anywhere(per_thousand: float) -> np.ndarray:
        return random.uniform(0, side * LOT_FT, (max(1, round(parcels * per_thousand / 1000)), 2)) + (WEST, SOUTH)

    homes = corners.mean(axis=1)[random.random(parcels) < 0.7]
    homes += random.uniform(-60, 60, homes.shape)
    turns, sizes = random.uniform(0, 2 * np.pi, len(homes)), random.uniform(0.8, 1.3, len(homes))
    roofs = _placed(
        [(-28, -16), (28, -16), (28, 8), (10, 8), (10, 20), (-14, 20), (-14, 12), (-28, 12)], homes, turns, sizes
    )
    drives = _placed([(12, -16), (12, -45), (15, -80), (27, -80), (24, -45), (26, -16)], homes, turns, sizes)
    starts = anywhere(10)
    headings = random.uniform(0, 2 * np.pi, (len(starts), 1)) + 0.8 * np.sin(
        np.cumsum(random.normal(0.2, 0.15, (len(starts), 150)), axis=1)
    )
    streams = shapely.linestrings(
        starts[:, None] + np.cumsum(25 * np.stack([np.cos(headings), np.sin(headings)], axis=2), axis=1)
    )
    marshes, lakes, wells = anywhere(40), anywhere(2), anywhere(100)

    def frame(shapes: np.ndarray, **columns: object) -> gpd.GeoDataFrame:
        return gpd.GeoDataFrame(columns, geometry=shapes, crs=CRS)

    return {
        "PARCELS": frame(
            shapely.polygons(corners),
            PARCELID=[f"P{n:07d}" for n in range(parcels)],
            town=[f"Town {n}" for n in across // 60],
        ),
        "IMPERVIOUS": frame(np.concatenate([roofs, drives])),
        "STREAMS": frame(
            streams,
            flow=random.choice(["perennial", "intermittent"], len(streams)),
            designation=random.choice(["erw", None], len(streams), p=[0.1, 0.9]),
        ),
        "WETLANDS": frame(
            _blobs(random, marshes, random.lognormal(5, 0.55, len(marshes)), 120),
            susceptibility=random.choice(["high", "standard", "less"], len(marshes)),
        ),
        "LAKES": frame(_blobs(random, lakes, random.lognormal(6.2, 0.4, len(lakes)), 400)),
        "WELLS": frame(shapely.points(wells), kind=random.choice(["community", "private"], len(wells), p=[0.01, 0.99])),
        "KARST": frame(shapely.points(anywhere(0.3))),
    }


def generate_state(parcels: int, district_parcels: int = _DISTRICT_PARCELS) -> dict[str, gpd.GeoDataFrame]:
    """Districts like the county, each with its own seed, spread from one end of Wisconsin to the other."""
    outline = gpd.GeoSeries([_WISCONSIN], crs=4326).to_crs(STATE_CRS)[0]
    west, south, east, north = outline.bounds
    count, spacing_m = math.ceil(parcels / district_parcels), 15_000
    places = np.mgrid[west:east:spacing_m, south:north:spacing_m].reshape(2, -1).T
    places = places[shapely.contains_xy(outline, places)]
    if count > len(places):
        raise ValueError(f"There is room for {len(places) * district_parcels:,} parcels.")
    districts = []
    for number, place in enumerate(places[np.linspace(0, len(places) - 1, count).astype(int)]):
        layers = generate(min(district_parcels, parcels - number * district_parcels), seed=number + 1)
        layers["PARCELS"]["PARCELID"] = f"{number:03d}" + layers["PARCELS"].PARCELID
        layers["PARCELS"]["town"] = f"District {number}"
        for name, layer in layers.items():
            moved = shapely.transform(
                layer.geometry.to_numpy(), lambda xy, to=place: (xy - (WEST, SOUTH)) * 0.3048 + to
            )
            layers[name] = gpd.GeoDataFrame(layer.drop(columns="geometry"), geometry=moved, crs=STATE_CRS)
        districts.append(layers)
    return {name: pd.concat([each[name] for each in districts], ignore_index=True) for name in districts[0]}


def parameters(path: Path) -> dict[str, str]:
    """Each layer of a file as a parameter's value."""
    return {name: f"{path}|layername={name}" for name in gpd.list_layers(path).name}


def save(path: Path, layers: dict[str, gpd.GeoDataFrame]) -> dict[str, str]:
    for name, layer in layers.items():
        layer.to_file(path, layer=name)
    return {name: f"{path}|layername={name}" for name in layers}


def write(path: Path, parcels: int, seed: int = 1) -> dict[str, str]:
    """Writes the county, and gives each layer as a parameter's value."""
    return save(path, generate(parcels, seed))
