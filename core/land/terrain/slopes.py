"""How steep the ground is."""

import math
from itertools import count

import numpy as np
import shapely
from rasterio.features import rasterize, sieve
from rasterio.features import shapes as trace

from ...base.arrays import objects
from ...errors import ReviewError
from ...inputs import limits
from ...inputs.surface import Surface
from ..geometry import shapes
from .ground import finished_ground

_SLOPE_CLASSES = (0.02, 0.065, 0.125, 0.22)
_SMALLEST_PATCH_SQFT = 1_500
_SHORTEST_FT, _LONGEST_FT = 15, 1_000


def slope_of(elevations: np.ndarray, cell_ft: float) -> np.ndarray:
    if min(elevations.shape) < 2:
        return np.full(elevations.shape, np.nan)
    return np.hypot(*np.gradient(elevations, cell_ft))


def slope_patches(
    dem: Surface, proposed: Surface | None, disturbed: shapely.Geometry
) -> list[tuple[shapely.Geometry, float, float]]:
    """Patches of like steepness on the finished ground, each with its mean slope and its fall divided by that."""
    for surface in filter(None, (dem, proposed)):
        surface.require_unit()
    window = dem.window(disturbed).padded(2) & dem.whole
    limits.GRID_CELLS.enforce(window.cells, dem.name)
    ground = finished_ground(dem, proposed, window)
    slope = slope_of(ground, dem.cell_ft)
    usable = dem.mask(disturbed, window, touched=True) & ~np.isnan(slope) & ~np.isnan(ground)
    if not usable.any():
        raise ReviewError(f"{dem.name} has no data under the disturbance. Choose another DEM.")
    classes = np.digitize(np.round(np.nan_to_num(slope), 3), _SLOPE_CLASSES).astype(np.uint8) + 1
    if 1 < (cells := math.ceil(_SMALLEST_PATCH_SQFT / dem.cell_ft**2)) < classes.size:
        classes = sieve(classes, cells, mask=usable)
    outlines = [each for each, _ in trace(classes, usable, transform=window.offset)]
    patch = rasterize(zip(outlines, count()), window.shape, transform=window.offset, dtype="int32")[usable]
    means = np.bincount(patch, slope[usable]) / np.bincount(patch)
    low, high = np.full(len(outlines), np.inf), np.full(len(outlines), -np.inf)
    np.minimum.at(low, patch, heights := ground[usable].astype(float))
    np.maximum.at(high, patch, heights)
    whole = dem.to_feet(shapely.make_valid(objects([shapely.geometry.shape(each) for each in outlines])))
    lengths_ft = np.where(means > 1e-6, (high - low) / np.maximum(means, 1e-6), np.sqrt(shapely.area(whole)))
    lengths_ft = lengths_ft.clip(_SHORTEST_FT, _LONGEST_FT)
    return list(zip(shapes.overlaps(whole, disturbed), means.tolist(), lengths_ft.tolist()))
