"""Moves an outlet onto the channel that it was meant for."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...base.units import SQFT_PER_ACRE
from ...inputs.surface import Surface
from .flow_grid import FlowGrid

# Flow from this much land is a channel; less is a rill on the way to one.
_CHANNEL_SQFT = 2 * SQFT_PER_ACRE
_DIFFERENT_AREA_RATIO = 2


@dataclass(frozen=True)
class Snap:
    cell: int
    # The cells whose watersheds must be whole for this choice to stand.
    depends_on: np.ndarray
    # The area of another channel in reach that drains a very different area.
    other_channel_sqft: float | None


def snap(grid: FlowGrid, dem: Surface, outlet: shapely.Point, reach_ft: float) -> Snap | None:
    """The nearest channel, not the largest: at a confluence the largest is the wrong stream. None if there is no
    data."""
    near = dem.window(outlet, reach_ft) & grid.window
    if not near.cells:
        return None
    rows, columns = np.mgrid[near.slices_in(grid.window)]
    cells = (rows * grid.window.shape[1] + columns).ravel()
    centre, (column, row) = dem.to_cells(outlet), grid.centres(cells)
    distances = np.round(np.hypot(column - centre.x, row - centre.y) * dem.cell_ft, 3)
    keep = ((distances <= reach_ft) | (distances == distances.min())) & (grid.accumulation[cells] > 0)
    if not keep.any():
        return None
    cells, distances = cells[keep], distances[keep]
    areas = grid.accumulation[cells] * dem.cell_ft**2
    threshold = min(_CHANNEL_SQFT, areas.max() / 2)
    is_channel, is_pit = areas >= threshold, np.isin(cells, grid.kettles["pit"])
    chosen = np.lexsort((-areas, distances, ~is_channel, ~is_pit))[0]
    others = areas[
        is_channel & ((areas > _DIFFERENT_AREA_RATIO * areas[chosen]) | (areas < areas[chosen] / _DIFFERENT_AREA_RATIO))
    ]
    other_sqft = None if is_pit.any() or not len(others) else float(others.max())
    return Snap(int(cells[chosen]), np.append(cells[areas < 2 * _CHANNEL_SQFT], cells[chosen]), other_sqft)
