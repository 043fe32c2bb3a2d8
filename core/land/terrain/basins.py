"""Where water would stand: the basin of each pit, and the tree of lowest saddles that joins them to the edge."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import ranges, roots
from ...base.progress import Progress, Silent, stop_if_cancelled
from .flats import Flats, level_cells
from .neighbours import STEPS, dilated, shifted

OUTSIDE = 0


def steepest(elevations: np.ndarray, crosses_ties: bool = False) -> np.ndarray:
    """Each cell's receiver as a flat index; a pit is its own. A tie is crossed to an earlier cell."""
    columns, number = elevations.shape[1], elevations.dtype.type
    padded = np.pad(elevations, 1, constant_values=np.nan)
    best = np.full(elevations.shape, -np.inf, dtype=number)
    offsets = np.zeros(elevations.shape, dtype=np.int32)
    for row, column in STEPS:
        offset = row * columns + column
        drop = (elevations - shifted(padded, row, column)) / number(np.hypot(row, column))
        better = (drop > best) & (drop >= 0 if crosses_ties and offset < 0 else drop > 0)
        np.copyto(best, drop, where=better)
        np.copyto(offsets, offset, where=better)
    return offsets.ravel() + np.arange(elevations.size, dtype=np.int32)


def steepest_descent(elevations: np.ndarray) -> np.ndarray:
    """As `steepest`, but level ground drains to the nearest lower ground or, where there is none, to earlier cells."""
    down = steepest(elevations, crosses_ties=True)
    if len(level := level_cells(elevations)):
        flats = Flats(elevations, level)
        flats.drain_downhill()
        ways = flats.crossings()
        down[ways.cells] = ways.down
    return down


def _lowest_first(heights: np.ndarray) -> np.ndarray:
    """A stable order. Sorting each height's bits with its index behind them is several times faster than argsort."""
    if heights.dtype != np.float32 or heights.min(initial=1) <= 0:
        return np.argsort(heights, kind="stable")
    keys = heights.view(np.int32).astype(np.int64) << 32 | np.arange(len(heights))
    return np.sort(keys) & 0xFFFFFFFF


@dataclass(frozen=True)
class Saddles:
    """Crossings between two cells, lowest first. A second cell of -1 is beyond the edge."""

    height: np.ndarray
    cells: np.ndarray
    basins: np.ndarray


class Basins:
    def __init__(self, elevations: np.ndarray, progress: Progress | None = None) -> None:
        self._progress = progress or Silent()
        self.z = elevations.ravel()
        self.down = steepest_descent(elevations)
        stop_if_cancelled(self._progress)
        is_pit = (self.down == np.arange(self.z.size, dtype=np.int32)) & ~np.isnan(self.z)
        self.pits = np.concatenate([[-1], np.flatnonzero(is_pit)])
        self.of_cell = (np.cumsum(is_pit, dtype=np.int32) * is_pit)[roots(self.down)]
        self.saddles = self._spanning_tree(self._crossings(elevations))
        self.parent, self.exit, self.entry, self.level = self.towards([OUTSIDE], np.arange(len(self.saddles.height)))

    def _crossings(self, elevations: np.ndarray) -> Saddles:
        labels = self.of_cell.reshape(elevations.shape)
        padded = np.pad(labels, 1)
        rim = np.flatnonzero(dilated(labels == OUTSIDE, beyond=True) & (labels != OUTSIDE)).astype(np.int32)
        firsts, seconds = [rim], [np.full(len(rim), -1, dtype=np.int32)]
        for row, column in STEPS[1:5]:
            other = shifted(padded, row, column)
            cells = np.flatnonzero((other != labels) & (other != OUTSIDE) & (labels != OUTSIDE)).astype(np.int32)
            firsts.append(cells)
            seconds.append(cells + (row * labels.shape[1] + column))
        stop_if_cancelled(self._progress)
        first, second = np.concatenate(firsts), np.concatenate(seconds)
        height = np.where(second < 0, self.z[first], np.maximum(self.z[first], self.z[second]))
        order = _lowest_first(height)
        first, second = first[order], second[order]
        basins = np.stack([self.of_cell[first], np.where(second < 0, OUTSIDE, self.of_cell[second])])
        return Saddles(height[order], np.stack([first, second]), basins)

    def _spanning_tree(self, crossings: Saddles) -> Saddles:
        """Boruvka's method: every group takes its lowest way out, until all are one."""
        index, (first, second) = np.arange(len(crossings.height), dtype=np.int32), crossings.basins
        count, chosen = len(self.pits), [np.empty(0, dtype=np.int32)]
        while len(index):
            stop_if_cancelled(self._progress)
            lowest, order = np.full(count, len(index), dtype=np.int32), np.arange(len(index), dtype=np.int32)
            np.minimum.at(lowest, first, order)
            np.minimum.at(lowest, second, order)
            groups = np.flatnonzero(lowest < len(index))
            ways, parent = lowest[groups], np.arange(count, dtype=np.int32)
            parent[groups] = first[ways] + second[ways] - groups
            mutual = groups[(parent[parent[groups]] == groups) & (groups < parent[groups])]
            parent[mutual] = mutual
            parent = roots(parent)
            chosen.append(index[ways])
            first, second = parent[first], parent[second]
            apart = first != second
            index, first, second = index[apart], first[apart], second[apart]
        kept = np.unique(np.concatenate(chosen))
        return Saddles(crossings.height[kept], crossings.cells[:, kept], crossings.basins[:, kept])

    def towards(self, ends: list[int], saddles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Along some saddles: each basin's next basin towards an end, its exit and entry cells, and its water level."""
        count, pairs, cells = len(self.pits), self.saddles.basins[:, saddles], self.saddles.cells[:, saddles]
        # Each saddle as seen from both of its sides, sorted by side.
        order = np.argsort(pairs.ravel(), kind="stable")
        near, far, near_cell, far_cell = (each.ravel()[order] for each in (pairs, pairs[::-1], cells, cells[::-1]))
        heights, starts = np.tile(self.saddles.height[saddles], 2)[order], np.searchsorted(near, np.arange(count + 1))
        parent, (exits, entries) = np.arange(count), np.full((2, count), -1)
        level, front = np.full(count, -np.inf, dtype=np.float32), np.array(ends)
        while len(front):
            ways = ranges(starts[front], starts[front + 1] - starts[front])
            ways = ways[far[ways] != parent[near[ways]]]
            front, above = far[ways], near[ways]
            parent[front], exits[front], entries[front] = above, far_cell[ways], near_cell[ways]
            level[front] = np.maximum(level[above], heights[ways])
        return parent, exits, entries, level

    def spilled(self, exits: np.ndarray, entries: np.ndarray) -> np.ndarray:
        """Receivers with each basin's pit led out over its saddle; -1 at an end."""
        down = self.down.copy()
        cell, previous = exits[exits >= 0], entries[exits >= 0]
        while len(cell):
            below = self.down[cell]
            down[cell] = previous
            going = below != cell
            cell, previous = below[going], cell[going]
        return np.where(down == np.arange(len(down), dtype=np.int32), -1, down)

    def pools(self) -> np.ndarray:
        """For each basin, an id that it shares with the basins whose water would stand as one with its own."""
        own = np.arange(len(self.pits))
        return roots(np.where(self.level[self.parent] == self.level, self.parent, own))
