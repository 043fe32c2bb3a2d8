"""Routes only what drains to the site: a window grows until nothing that matters comes near its edge."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from ...base import about
from ...base.progress import Progress, stop_if_cancelled
from ...inputs import limits
from ...inputs.window import Window
from . import whitebox
from .cache import Cache
from .flow_grid import FlowGrid, route
from .ground import Ground
from .overview import Overview, survey

# In cells: the clear margin that a result needs, the margin that we first try, and the overview's reach.
_MARGIN, _FIRST_MARGIN, _CONTEXT = 24, 56, 1_536
# A larger first guess may be a river that only passes near the site, so a small window is tried first.
_TRUSTED_GUESS_CELLS = 4_000_000
_MOST = 0.7
# How far beyond the site fine flow paths are always available.
DOWNSTREAM_FT = 300

Seeds = Callable[[FlowGrid], np.ndarray]


@dataclass(frozen=True)
class FlowModel:
    ground: Ground
    grid: FlowGrid
    overview: Overview
    contributing_cells: np.ndarray

    @property
    def cell_sqft(self) -> float:
        return self.ground.dem.cell_ft**2

    def xy(self, cells: np.ndarray) -> np.ndarray:
        return np.column_stack(self.ground.dem.cells_to_xy(*self.grid.centres(np.atleast_1d(cells))))

    def point(self, cell: int) -> shapely.Point:
        return shapely.Point(self.xy(np.array([cell]))[0])


class Router:
    def __init__(
        self, ground: Ground, runoff_ft: float, program: Path | None, cache_folder: Path | None, progress: Progress
    ) -> None:
        self.ground, self._runoff_ft, self._program, self.progress = ground, runoff_ft, program, progress
        self._cache = Cache(cache_folder, ground.dem.signature())
        self._whole, self._cell_ft = ground.dem.whole, round(ground.dem.cell_ft, 3)
        self.whitebox_version = whitebox.version(program) if program else None
        self._method = f"{about.code_digest()} {self.whitebox_version}"

    def _conditioned(self, window: Window) -> tuple[np.ndarray, str]:
        """The elevations to route, and a hash of everything that decides the result."""
        limits.ROUTED_CELLS.enforce(window.cells, f"The land that drains to the site in {self.ground.dem.name}")
        elevations = self.ground.conditioned(window)
        digest = hashlib.sha256(elevations.data)
        digest.update(f"{self._method} {self._runoff_ft} {self._cell_ft}".encode())
        return elevations, digest.hexdigest()[:24]

    def _grid(self, window: Window) -> FlowGrid:
        elevations, digest = self._conditioned(window)
        grid = self._cache.get(FlowGrid, window, digest)
        if grid is None:
            grid = route(elevations, window, self._cell_ft, self._runoff_ft, self._program, self.progress)
            self._cache.put(grid, digest)
        return grid

    def _overview(self, window: Window) -> Overview:
        reach = max(_CONTEXT, *window.shape)
        enough = window.padded(reach // 2) & self._whole
        digest = hashlib.sha256(self._method.encode()).hexdigest()[:8]
        for held in self._cache.windows(Overview):
            if (
                held.covers(enough)
                and held.cells <= 4 * window.padded(reach).cells
                and (found := self._cache.get(Overview, held, digest))
            ):
                return found
        overview = survey(self.ground.dem, window.padded(reach) & self._whole, self.progress)
        self._cache.put(overview, digest)
        return overview

    def _needed(self, grid: FlowGrid, land: np.ndarray, overview: Overview) -> Window:
        needed = grid.window.around(grid.grid(land))
        if needed is None:
            return grid.window
        for line in self.ground.lines_in("CULVERTS", needed.padded(2)):
            (left, top), (right, bottom) = line.min(axis=0).astype(int).tolist(), line.max(axis=0).astype(int).tolist()
            needed |= Window(top, left, bottom + 1, right + 1)
        blocks = np.unique(overview.blocks(*grid.centres(np.flatnonzero(land))))
        return (needed | overview.with_pools(blocks)).padded(_MARGIN) & self._whole

    def model(self, place: shapely.Geometry, seeds: Seeds) -> FlowModel:
        """A grid that is right for everything upstream of the seeds, which lie in `place`."""
        start = self.ground.dem.window(place, DOWNSTREAM_FT) & self._whole
        limits.ROUTED_CELLS.enforce(start.cells, f"The part of {self.ground.dem.name} under the site")
        overview = self._overview(start)
        for held in [
            each for each in self._cache.windows(FlowGrid) if each.covers(start) and overview.window.covers(each)
        ][:3]:
            if grid := self._cache.get(FlowGrid, held, self._conditioned(held)[1]):
                land = grid.contributing_cells(seeds(grid))
                if held.covers(self._needed(grid, land, overview)):
                    return FlowModel(self.ground, grid, overview, land)
        rows, columns = np.nonzero(self.ground.dem.mask(place, start, touched=True))
        blocks = overview.blocks(columns + start.left, rows + start.top)
        guess = overview.with_pools(overview.draining_to(blocks, 1))
        window = (
            start | guess.padded(_FIRST_MARGIN) if guess.cells <= _TRUSTED_GUESS_CELLS else start.padded(_FIRST_MARGIN)
        ) & self._whole
        while True:
            # Most of a small DEM, such as an applicant's: the rest costs less than routing twice would.
            if _MOST * self._whole.cells <= window.cells and self._whole.cells <= _TRUSTED_GUESS_CELLS:
                window = self._whole
            grid = self._grid(window)
            stop_if_cancelled(self.progress)
            if not overview.window.covers(window.padded(_CONTEXT // 4) & self._whole):
                overview = self._overview(window)
            land = grid.contributing_cells(seeds(grid))
            needed = self._needed(grid, land, overview)
            if window.covers(needed):
                return FlowModel(self.ground, grid, overview, land)
            inflow = overview.blocks(*grid.centres(np.flatnonzero(land & grid.rim())))
            if len(inflow):
                needed |= overview.with_pools(overview.draining_to(inflow, 0))
            window = (window | needed.padded(max(_FIRST_MARGIN, max(window.shape) // 8))) & self._whole
