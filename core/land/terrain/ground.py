"""The ground as water meets it: the DEM, any proposed grading, and culverts and mapped streams cut in."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from ...inputs.repair import parts_of
from ...inputs.surface import Surface
from ...inputs.window import Window

_CULVERT_END_FT = 10
_STREAM_DEPTH_FT = 1.5
# A mapped stream is cut through any rise shorter than this.
_EMBANKMENT_FT = 300


def _cells_along(points: np.ndarray, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns, in a window, of a line given in cell coordinates."""
    cells = np.floor(shapely.get_coordinates(shapely.LineString(points).segmentize(0.5))).astype(int)
    cells = cells[np.append(True, np.diff(cells, axis=0).any(axis=1))]
    return cells[:, 1] - window.top, cells[:, 0] - window.left


def finished_ground(dem: Surface, proposed: Surface | None, window: Window) -> np.ndarray:
    """The proposed ground where there is any, and the existing ground elsewhere."""
    ground = dem.read(window)
    if proposed is not None and (graded := dem.window(proposed.outline()) & window).cells:
        values = proposed.resampled(dem, graded)
        np.copyto(ground[graded.slices_in(window)], values, where=~np.isnan(values))
    return ground


@dataclass(frozen=True)
class Ground:
    dem: Surface
    # Gives the lines of CULVERTS or STREAMS that meet a shape.
    lines: Callable[[str, shapely.Geometry], np.ndarray]
    proposed: Surface | None = None
    # Each basin of the plan, when full, with that level. A basin has an outlet, and is no kettle.
    basins: tuple[tuple[shapely.Geometry, float], ...] = ()

    def elevations(self, window: Window) -> np.ndarray:
        return finished_ground(self.dem, self.proposed, window)

    def sample(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        existing = self.dem.sample(x, y)
        graded = existing if self.proposed is None else self.proposed.sample(x, y)
        return np.where(np.isnan(graded), existing, graded)

    def lines_in(self, name: str, window: Window) -> list[np.ndarray]:
        """Lines in cell coordinates. Pieces are joined, since a stream is often split just at a road."""
        parts = [part for shape in self.lines(name, self.dem.outline(window)) for part in parts_of(shape, 1)]
        joined = (
            shapely.get_parts(shapely.line_merge(shapely.union_all(parts))) if parts and name == "STREAMS" else parts
        )
        return [shapely.get_coordinates(self.dem.to_cells(line)) for line in joined]

    def conditioned(self, window: Window) -> np.ndarray:
        grid = self.elevations(window)
        for pool, level_ft in self.basins:
            if (part := self.dem.window(pool) & window).cells:
                patch = grid[part.slices_in(window)]
                np.copyto(patch, np.float32(level_ft), where=self.dem.mask(pool, part) & (patch < level_ft))
        cuts = [self._culvert(grid, window, line) for line in self.lines_in("CULVERTS", window)]
        cuts += [self._stream(grid, window, line) for line in self.lines_in("STREAMS", window)]
        for rows, columns, levels in cuts:
            known = ~np.isnan(levels)
            np.minimum.at(grid, (rows[known], columns[known]), levels[known].astype(np.float32))
        return grid

    def _culvert(self, grid: np.ndarray, window: Window, line: np.ndarray) -> tuple[np.ndarray, ...]:
        """An even grade between the lowest ground at each end."""
        reach = max(1, round(_CULVERT_END_FT / self.dem.cell_ft))
        ends = []
        for column, row in np.floor(line[[0, -1]]).astype(int).tolist():
            near = Window(row, column, row + 1, column + 1).padded(reach) & window
            patch = grid[near.slices_in(window)] if near.cells else np.empty(0)
            if np.isnan(patch).all():
                return np.empty(0, int), np.empty(0, int), np.empty(0)
            down, across = np.unravel_index(np.nanargmin(patch), patch.shape)
            ends.append((near.left + across + 0.5, near.top + down + 0.5, patch[down, across]))
        rows, columns = _cells_along(np.vstack([ends[0][:2], line, ends[1][:2]]), window)
        inside = (rows >= 0) & (rows < grid.shape[0]) & (columns >= 0) & (columns < grid.shape[1])
        return rows[inside], columns[inside], np.linspace(ends[0][2], ends[1][2], len(rows))[inside]

    def _stream(self, grid: np.ndarray, window: Window, line: np.ndarray) -> tuple[np.ndarray, ...]:
        """A shallow trench, with short rises levelled. It needs no flow direction, which maps often get wrong."""
        rows, columns = _cells_along(line, window)
        inside = (rows >= 0) & (rows < grid.shape[0]) & (columns >= 0) & (columns < grid.shape[1])
        rows, columns = rows[inside], columns[inside]
        bed = opened = grid[rows, columns]
        if len(bed):
            half = math.ceil(_EMBANKMENT_FT / self.dem.cell_ft / 2)
            opened = np.pad(bed, 2 * half, mode="edge")
            for reduce in (np.fmin.reduce, np.fmax.reduce):
                opened = reduce(sliding_window_view(opened, 2 * half + 1), axis=1)
        return rows, columns, opened + (bed - opened) / 100 - _STREAM_DEPTH_FT
