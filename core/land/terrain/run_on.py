"""The land beyond a site that the ground leads onto it, or into a kettle that lies partly on it."""

import numpy as np
import shapely

from ..geometry import shapes
from .flow_model import FlowModel
from .subwatersheds import delineate


def run_on(model: FlowModel, boundary: shapely.Geometry) -> tuple[shapely.Geometry, bool]:
    """The land, and whether there may be more that the DEM does not show."""
    grid, dem = model.grid, model.ground.dem
    on_site = dem.mask(boundary, grid.window).ravel()
    seeds = on_site & (grid.accumulation > 0)
    if not seeds.any():
        return shapes.EMPTY, True
    is_unseen = bool((on_site & ~seeds).any()) or not dem.outline().covers(boundary)
    kettles = np.unique(grid.under[seeds])
    seeds[grid.kettles["pit"][kettles[kettles > 0] - 1]] = True
    [shed] = delineate(model, [np.flatnonzero(seeds)])[1]
    return shapes.polygonal(shed.shape.difference(boundary)), is_unseen or shed.truncated or bool(
        seeds[grid.rim()].any()
    )
