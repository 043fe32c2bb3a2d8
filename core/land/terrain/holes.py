"""Holes in a DEM, which lidar leaves on water. What runs into one spills on, as from any lake."""

import numpy as np
import shapely
from rasterio.features import rasterize, shapes

from .neighbours import STEPS


def with_holes_filled(elevations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ground with each hole level at its lowest shore, and the holes: the nodata that has ground all round it."""
    empty, (height, width) = np.isnan(elevations), elevations.shape
    patches = shapes(empty.view(np.uint8), empty, connectivity=8) if empty.any() else ()
    inner = shapely.box(0.5, 0.5, width - 0.5, height - 0.5)
    holes = [patch for patch, _ in patches if inner.covers(shapely.geometry.shape(patch).envelope)]
    if not holes:
        return elevations, np.zeros_like(empty)
    numbers = rasterize(zip(holes, range(1, len(holes) + 1)), elevations.shape, dtype="int32") * empty
    (rows, columns), shores = np.nonzero(numbers), np.full(len(holes) + 1, np.nan, dtype=elevations.dtype)
    for row, column in STEPS:
        np.fmin.at(shores, numbers[rows, columns], elevations[rows + row, columns + column])
    return np.where(numbers > 0, shores[numbers], elevations), numbers > 0
