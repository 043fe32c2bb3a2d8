"""How steep the ground is."""

import math

import numpy as np
import shapely
from rasterio.features import shapes as trace
from rasterio.features import sieve

from .. import limits
from ..errors import ReviewError
from ..geometry import shapes
from ..inputs.surface import Surface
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
    found = []
    for outline, _ in trace(classes, usable, transform=window.offset):
        shape = dem.to_feet(shapely.make_valid(shapely.geometry.shape(outline)))
        part = dem.window(shape) & window
        inside = dem.mask(shape, part) & usable[part.slices_in(window)]
        heights, mean = ground[part.slices_in(window)][inside], float(slope[part.slices_in(window)][inside].mean())
        length_ft = float(np.ptp(heights)) / mean if mean > 1e-6 else math.sqrt(shape.area)
        found.append((shapes.overlap(shape, disturbed), mean, min(max(length_ft, _SHORTEST_FT), _LONGEST_FT)))
    return found
