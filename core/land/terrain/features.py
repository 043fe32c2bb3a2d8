"""What a flow model shows besides watersheds: large channels, kettles and likely culverts."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...base.units import SQFT_PER_ACRE
from ...inputs.window import Window
from .flow_model import FlowModel

# A narrower barrier is a log or a step in a rough channel, not a road.
_NARROWEST_FT, _EMBANKMENT_FT = 20, 150
_CULVERT_SQFT = SQFT_PER_ACRE


@dataclass(frozen=True)
class FlowChannel:
    line: shapely.Geometry
    drains_sqft: float


@dataclass(frozen=True)
class Kettle:
    pool: shapely.Geometry
    catchment_sqft: float
    truncated: bool
    # None where the elevation unit is unknown.
    bottom_ft: float | None
    spill_ft: float | None
    storage_cuft: float | None


@dataclass(frozen=True)
class LikelyCulvert:
    line: shapely.LineString
    drains_sqft: float


def flow_channels(model: FlowModel, more_than_sqft: float) -> list[FlowChannel]:
    """Reaches, from one junction to the next, that drain more than an area."""
    grid = model.grid
    cells = np.flatnonzero(
        model.contributing_cells & (grid.accumulation * model.cell_sqft > more_than_sqft) & (grid.down >= 0)
    )
    if not len(cells):
        return []
    starts = model.xy(cells)
    steps = shapely.linestrings(np.stack([starts, model.xy(grid.down[cells])], axis=1))
    drained = dict(zip(map(tuple, starts.tolist()), grid.accumulation[cells].tolist()))
    reaches = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(steps), directed=True))
    return [
        FlowChannel(reach.simplify(model.ground.dem.cell_ft * 0.75), drained[reach.coords[-2]] * model.cell_sqft)
        for reach in reaches
    ]


def kettles(model: FlowModel) -> list[Kettle]:
    grid, dem = model.grid, model.ground.dem
    pools = (
        dem.polygons(grid.grid(np.where(model.contributing_cells, grid.under, 0)), grid.window)
        if len(grid.kettles)
        else {}
    )
    truncated = set(grid.ends_in[grid.rim()].tolist())
    found = []
    for number, pool in sorted(pools.items()):
        pit, *levels = grid.kettles[number - 1].tolist()
        found.append(
            Kettle(
                pool,
                float(grid.accumulation[pit]) * model.cell_sqft,
                number in truncated,
                *(levels if dem.z_ft else [None] * 3),
            )
        )
    return found


def likely_culverts(model: FlowModel) -> list[LikelyCulvert]:
    """A deep pool with lower ground just past its rim is most likely held by a road, with a pipe beneath."""
    grid, dem = model.grid, model.ground.dem
    reach = max(2, round(_EMBANKMENT_FT / dem.cell_ft))
    contributing, found = grid.grid(model.contributing_cells), []
    for pit, cells in grid.deep_pits.tolist():
        sqft = max(cells, float(grid.accumulation[pit])) * model.cell_sqft
        if sqft < _CULVERT_SQFT:
            continue
        column, row = (int(each[0]) for each in grid.centres(np.array([pit])))
        near = Window(row, column, row + 1, column + 1).padded(reach) & grid.window
        if not contributing[near.slices_in(grid.window)].any():
            continue
        patch = model.ground.elevations(near)
        rows, columns = np.nonzero(patch < patch[row - near.top, column - near.left])
        rows, columns = rows + near.top, columns + near.left
        apart = np.hypot(rows - row, columns - column)
        if not len(apart) or not max(2, _NARROWEST_FT / dem.cell_ft) <= apart.min() <= reach:
            continue
        far = (
            (rows[apart.argmin()] - grid.window.top) * grid.window.shape[1] + columns[apart.argmin()] - grid.window.left
        )
        line = shapely.LineString(model.xy(np.array([pit, far])))
        # A pool that spills away from the site matters most: with a pipe, its land would drain here.
        if model.contributing_cells[[pit, far]].any():
            found.append(LikelyCulvert(line, sqft))
    return found
