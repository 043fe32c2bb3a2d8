"""Which land lies upgradient of a karst feature."""

import numpy as np
import shapely
from affine import Affine
from rasterio.features import shapes as trace

from ...inputs.surface import Surface
from ..geometry import shapes
from ..geometry.exclusions import Gradient

_STEP_FT = 5.0
_MOST_STEPS = 800


def upgradient(surface: Surface, feature: shapely.Geometry, reach_ft: float, basis: str) -> Gradient | None:
    """The land where a surface is no lower than at the feature. None if the surface does not reach the feature."""
    points = shapely.get_coordinates(feature.segmentize(_STEP_FT))
    levels = surface.sample(points[:, 0], points[:, 1])
    if np.isnan(levels).any():
        return None
    west, south, east, north = feature.buffer(reach_ft + 2 * _STEP_FT, quad_segs=1).bounds
    step = max(_STEP_FT, max(east - west, north - south) / _MOST_STEPS)
    x, y = np.meshgrid(np.arange(west, east, step) + step / 2, np.arange(south, north, step) + step / 2)
    heights = surface.sample(x, y)

    def land(mask: np.ndarray) -> shapely.Geometry:
        found = trace(mask.astype(np.uint8), mask, transform=Affine(step, 0, west, 0, step, south))
        return shapes.union(
            shapely.make_valid(shapely.geometry.shape(shape).simplify(step * 0.75)) for shape, _ in found
        )

    return Gradient(land(heights >= levels.min()), land(np.isnan(heights)), basis)
