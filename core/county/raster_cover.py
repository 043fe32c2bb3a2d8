"""The exact area-weighted sum of a raster under polygons, which may overlap one another."""

import numpy as np
import shapely

from ..inputs.surface import Surface
from ..inputs.window import Window
from .edges import edges_of
from .overlay import Pieces

_PROBES, _PROBE_CELLS = 12, 128


def largest_value(raster: Surface, window: Window) -> float:
    """From patches spread over a window, up to 100: enough to tell percentages from ones and zeros."""
    corners = (
        np.linspace(low, max(high - _PROBE_CELLS, low), _PROBES).astype(int).tolist()
        for low, high in ((window.top, window.bottom), (window.left, window.right))
    )
    tops, lefts = map(set, corners)
    patches = (
        raster.read(Window(top, left, top + _PROBE_CELLS, left + _PROBE_CELLS)) for top in tops for left in lefts
    )
    return max(float(patch[patch <= 100].max(initial=0)) for patch in patches)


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


def cover_under(raster: Surface, full_value: float, land: Pieces, owners: int) -> tuple[np.ndarray, np.ndarray]:
    """Square feet of cover for each owner, and square feet with no data."""
    if not len(land.shapes):
        return np.zeros(owners), np.zeros(owners)
    window = raster.window(shapely.box(*shapely.total_bounds(land.shapes))).padded(2)
    values = raster.read(window)
    if raster.nodata == 0 and (inside := window & raster.whole).cells:  # such rasters mark pervious land as nodata
        values[inside.slices_in(window)] = np.nan_to_num(values[inside.slices_in(window)])
    unknown = ~((values >= 0) & (values <= full_value))
    in_cells = shapely.transform(raster.to_cells(land.shapes), lambda xy: xy - (window.left, window.top))
    sqft_per_cell = shapely.area(land.shapes) / shapely.area(in_cells).clip(1e-12)
    covered, bare = _integrals([np.where(unknown, 0, values / full_value), unknown], in_cells)
    return np.bincount(land.owners, covered * sqft_per_cell, owners), np.bincount(
        land.owners, bare * sqft_per_cell, owners
    )
