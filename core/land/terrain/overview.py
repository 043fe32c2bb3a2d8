"""A coarse pass over the wider DEM, which says how large the fine window must be."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.progress import Progress, stop_if_cancelled
from ...inputs.surface import Surface
from ...inputs.window import Window
from .basins import Basins
from .flow_grid import trace_upstream
from .holes import with_holes_filled
from .neighbours import dilated

_COARSE_CELLS = 160_000
_STRIP_CELLS = 2_000_000


@dataclass(frozen=True)
class Overview:
    """Each block takes its highest cell, so that a thin embankment still holds water back."""

    window: Window
    down: np.ndarray
    pool: np.ndarray  # an id for each body of water that would stand if every depression filled; 0 on dry land

    @property
    def factor(self) -> int:
        return block_size(self.window)

    def blocks(self, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        """The blocks that hold some cells of the DEM."""
        rows, columns = (
            (np.asarray(row) - self.window.top) // self.factor,
            (np.asarray(column) - self.window.left) // self.factor,
        )
        return np.ravel_multi_index((rows.astype(int), columns.astype(int)), self.pool.shape, mode="clip")

    def _mask(self, blocks: np.ndarray, spread: int) -> np.ndarray:
        mask = np.zeros(self.pool.size, dtype=bool)
        mask[blocks] = True
        return dilated(mask.reshape(self.pool.shape), spread)

    def draining_to(self, blocks: np.ndarray, spread: int) -> np.ndarray:
        seeds = np.flatnonzero(self._mask(blocks, spread))
        return np.flatnonzero(trace_upstream(self.down, self.pool.shape[1], seeds)[0])

    def with_pools(self, blocks: np.ndarray) -> Window:
        """The window round some blocks and every pool beside them.

        A pool cut by a window's edge would drain out there, though it may really spill back towards the site."""
        beside = np.setdiff1d(self.pool[self._mask(blocks, 2)], [0])
        mask = self._mask(blocks, 0) | dilated(np.isin(self.pool, beside), 2)
        return self.window.around(mask, self.factor) or self.window

    def path(self, column: float, row: float) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows of the way downhill from a cell, to the overview's edge."""
        blocks = [int(self.blocks(np.array(column), np.array(row)))]
        while self.down[blocks[-1]] >= 0:
            blocks.append(int(self.down[blocks[-1]]))
        rows, columns = np.divmod(blocks, self.pool.shape[1])
        return self.window.left + (columns + 0.5) * self.factor, self.window.top + (rows + 0.5) * self.factor


def block_size(window: Window) -> int:
    return max(2, math.ceil(math.sqrt(window.cells / _COARSE_CELLS)))


def survey(dem: Surface, window: Window, progress: Progress) -> Overview:
    factor = block_size(window)
    right = window.left + math.ceil(window.shape[1] / factor) * factor
    bottom = window.top + math.ceil(window.shape[0] / factor) * factor
    rows, strips = factor * max(1, _STRIP_CELLS // window.shape[1] // factor), []
    for top in range(window.top, bottom, rows):
        stop_if_cancelled(progress)
        strip = dem.read(Window(top, window.left, min(top + rows, bottom), right))
        strip = np.fmax.reduce(strip.reshape(-1, factor, strip.shape[1]), axis=1)
        strips.append(np.fmax.reduce(strip.reshape(len(strip), -1, factor), axis=2))
    coarse = np.vstack(strips)
    filled, holes = with_holes_filled(coarse)
    basins = Basins(filled - holes)  # a foot deep, so that each hole is a pool, which a window must hold whole
    pool = np.where(basins.z < basins.level[basins.of_cell], basins.pools()[basins.of_cell], 0)
    return Overview(window, basins.spilled(basins.exit, basins.entry), pool.reshape(coarse.shape).astype(np.int32))
