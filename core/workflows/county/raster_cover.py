"""The exact area-weighted sum of a raster under polygons, which may overlap one another."""

import math

import numpy as np
import shapely

from ...inputs.frame import Link
from ...inputs.surface import Surface
from ...inputs.window import Window
from .edges import edges_of
from .overlay import Pieces

_PROBES, _PROBE_CELLS = 12, 128


def holds_percentages(raster: Surface, centres: np.ndarray) -> bool:
    """Rather than ones and zeros. From patches spread over the parcels' extent, and then over the parcels themselves,
    which may lie in a few towns far apart."""
    if not len(centres):
        return False
    window = raster.window(shapely.box(*centres.min(axis=0), *centres.max(axis=0))) & raster.whole
    tops, lefts = (
        set(np.linspace(low, max(high - _PROBE_CELLS, low), _PROBES).astype(int).tolist())
        for low, high in ((window.top, window.bottom), (window.left, window.right))
    )

    def exceeds_one(top: int, left: int) -> bool:
        patch = raster.read(Window(top, left, top + _PROBE_CELLS, left + _PROBE_CELLS))
        return bool(((patch > 1) & (patch <= 100)).any())

    if any(exceeds_one(top, left) for top in tops for left in lefts):
        return True
    cells = np.column_stack(raster.xy_to_cells(*centres.T)[::-1])
    cells = cells[((cells >= 0) & (cells < raster.whole.shape)).all(axis=1)]
    corners = np.unique(cells[:: max(len(cells) // _PROBES**2, 1)].astype(int) // _PROBE_CELLS, axis=0) * _PROBE_CELLS
    return any(exceeds_one(top, left) for top, left in corners.tolist())


def _integrals(grids: list[np.ndarray], polygons: np.ndarray) -> list[np.ndarray]:
    """By Green's theorem: each edge, cut at every cell line, adds its rise times the row's sum so far."""
    start, end, owner = edges_of(polygons, longest=0.99)
    step = end - start
    # A step shorter than a cell crosses at most one line each way.
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = np.nan_to_num((np.floor(np.maximum(start, end)) - start) / step, posinf=0, neginf=0).clip(0, 1)
    cuts = np.column_stack([np.zeros(len(start)), np.sort(crossings, axis=1), np.ones(len(start))])
    middle = (cuts[:, 1:] + cuts[:, :-1]) / 2
    x, y = start[:, :1] + middle * step[:, :1], start[:, 1:] + middle * step[:, 1:]
    rise, column, row = np.diff(cuts, axis=1) * step[:, 1:], x.astype(int), y.astype(int)
    sums = (np.cumsum(grid, axis=1, dtype=float)[row, column] - (column + 1 - x) * grid[row, column] for grid in grids)
    return [np.bincount(owner, (each * rise).sum(axis=1), len(polygons)) for each in sums]


def cover_under(
    raster: Surface, link: Link, full_value: float, land: Pieces, owners: int
) -> tuple[np.ndarray, np.ndarray]:
    """Square feet of cover for each owner, and square feet with no data. `link` ties the raster to the land."""
    if not len(land.shapes):
        return np.zeros(owners), np.zeros(owners)
    grid = ~raster.transform
    turn, shift = np.array([[grid.a, grid.d], [grid.b, grid.e]]), (grid.c, grid.f)
    cells = shapely.transform(link.from_feet(land.shapes), lambda xy: xy[:, :1] * turn[0] + xy[:, 1:] * turn[1] + shift)
    left, top, right, bottom = map(math.floor, shapely.total_bounds(cells))
    window = Window(top, left, bottom + 1, right + 1).padded(2)
    values = raster.read(window)
    if raster.nodata == 0 and (inside := window & raster.whole).cells:  # such rasters mark pervious land as nodata
        values[inside.slices_in(window)] = np.nan_to_num(values[inside.slices_in(window)])
    unknown = ~((values >= 0) & (values <= full_value))
    in_cells = shapely.transform(cells, lambda xy: xy - (window.left, window.top))
    sqft_per_cell = shapely.area(land.shapes) / shapely.area(in_cells).clip(1e-12)
    covered, bare = _integrals([np.where(unknown, 0, values / full_value), unknown], in_cells)
    return np.bincount(land.owners, covered * sqft_per_cell, owners), np.bincount(
        land.owners, bare * sqft_per_cell, owners
    )
