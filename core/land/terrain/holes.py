"""Holes in a DEM, which lidar leaves on water. What runs into one spills on, as from any depression."""

import numpy as np
import shapely
from rasterio.features import rasterize, shapes


def holes_in(elevations: np.ndarray) -> np.ndarray:
    """The nodata that has ground all round it."""
    empty, (rows, columns) = np.isnan(elevations), elevations.shape
    patches = shapes(empty.view(np.uint8), empty, connectivity=8) if empty.any() else ()
    inner = shapely.box(0.5, 0.5, columns - 0.5, rows - 0.5)
    holes = [each for each, _ in patches if inner.covers(shapely.geometry.shape(each).envelope)]
    return rasterize(holes, elevations.shape, dtype="uint8").astype(bool) & empty if holes else np.zeros_like(empty)


def sunk(elevations: np.ndarray, holes: np.ndarray) -> np.ndarray:
    return np.where(holes, np.nanmin(elevations) - 1, elevations) if holes.any() else elevations
