"""The shortest way across level ground: a building pad, a flattened lake, or a terrace of a DEM in whole feet."""

from dataclasses import dataclass

import numpy as np

from .neighbours import STEPS, dilated

# The lengths of steps, in whole numbers so that ties are exact. 99 / 70 is nearly the root of two.
_SIDE, _DIAGONAL = 70, 99
_UNREACHED = np.iinfo(np.int32).max
_LENGTHS = [_DIAGONAL if row and column else _SIDE for row, column in STEPS]


@dataclass(frozen=True)
class Crossings:
    """Level cells as flat indices, each with its receiver (itself at an end) and how many cells its exit is away."""

    cells: np.ndarray
    down: np.ndarray
    distances: np.ndarray


def level_cells(elevations: np.ndarray) -> np.ndarray:
    """Cells at the height of all eight neighbours. Narrower ties occur on any slope, and leave no room to wander."""
    middle = elevations[:, 1:-1]
    in_row = (middle == elevations[:, :-2]) & (middle == elevations[:, 2:])
    level = in_row[:-2] & in_row[1:-1] & in_row[2:] & (middle[1:-1] == middle[:-2]) & (middle[1:-1] == middle[2:])
    rows, columns = np.nonzero(level)
    return (rows + 1) * elevations.shape[1] + columns + 1


class Flats:
    """The level stretches of a surface that hold some seed cells. No way leads from one catchment into another."""

    def __init__(self, surface: np.ndarray, seeds: np.ndarray, catchments: np.ndarray | None = None) -> None:
        # Cells are numbered on a grid with a border of nodata, so that no step needs a check of its bounds.
        self._columns = surface.shape[1]
        self._z = np.pad(surface, 1, constant_values=np.nan).ravel()
        self._catchments = None if catchments is None else np.pad(catchments.reshape(surface.shape), 1).ravel()
        self._offsets = [row * (self._columns + 2) + column for row, column in STEPS]
        self._distances = np.full(self._z.size, _UNREACHED, dtype=np.int32)
        self._down = np.arange(self._z.size, dtype=np.int32)
        self._cells = self._extent(self._bordered(seeds))

    def _bordered(self, cells: np.ndarray) -> np.ndarray:
        return cells + 2 * (cells // self._columns) + self._columns + 3

    def _unbordered(self, cells: np.ndarray) -> np.ndarray:
        return cells - 2 * (cells // (self._columns + 2)) - self._columns - 1

    def _drop(self, cells: np.ndarray, offset: int) -> np.ndarray:
        """The fall to a neighbour; NaN where water cannot go there."""
        drop = self._z[cells] - self._z[cells + offset]
        if self._catchments is not None:
            drop[self._catchments[cells] != self._catchments[cells + offset]] = np.nan
        return drop

    def _extent(self, front: np.ndarray) -> np.ndarray:
        inside = np.zeros(self._z.size, dtype=bool)
        inside[front] = True
        while len(front):
            found = []
            for offset in self._offsets:
                cells = front[~inside[front + offset]]
                found.append(cells[self._drop(cells, offset) == 0] + offset)
                inside[found[-1]] = True
            front = np.concatenate(found)
        return np.flatnonzero(inside)

    def _spread(self, exits: np.ndarray) -> None:
        """Dijkstra's method, a band at a time. No step is shorter than a band, so each cell is settled once."""
        distances, waiting, reach = self._distances, exits, 0
        distances[exits] = 0
        while len(waiting):
            reach += _SIDE
            settled = distances[waiting] < reach
            front, found = waiting[settled], [waiting[~settled]]
            for offset, length in zip(self._offsets, _LENGTHS):
                cells = front[distances[front] + length < distances[front + offset]]
                cells = cells[self._drop(cells, offset) == 0]
                near = cells + offset
                found.append(near[distances[near] == _UNREACHED])
                distances[near], self._down[near] = distances[cells] + length, cells
            waiting = np.concatenate(found)

    def _unreached(self) -> np.ndarray:
        return self._cells[self._distances[self._cells] == _UNREACHED]

    def drain_downhill(self) -> None:
        """Leads each cell to the nearest lower ground."""
        steepest = np.zeros(len(self._cells), dtype=np.float32)
        for offset, length in zip(self._offsets, _LENGTHS):
            slope = self._drop(self._cells, offset) / length
            better = slope > steepest
            steepest[better] = slope[better]
            self._down[self._cells[better]] = self._cells[better] + offset
        self._spread(self._cells[steepest > 0])

    def keep_closed(self) -> None:
        """Forgets the stretches that have lower ground beside them."""
        self.drain_downhill()
        self._cells = self._unreached()

    def drain_to(self, ends: np.ndarray) -> None:
        """Leads each stretch that has no way out yet to the nearest of these cells."""
        cells = self._unreached()
        self._spread(cells[np.isin(cells, self._bordered(ends))])

    def crossings(self) -> Crossings:
        """Stretches with no way out are left out."""
        cells = self._cells[self._distances[self._cells] != _UNREACHED]
        return Crossings(self._unbordered(cells), self._unbordered(self._down[cells]), self._distances[cells] / _SIDE)


def ways_out(water: np.ndarray, seeds: np.ndarray, catchments: np.ndarray, pits: np.ndarray) -> Crossings:
    """Across the surface of filled depressions, so that a dip in a lake's shore is not taken for its outlet.

    The edge of the data is the last resort. A lake that a window cuts must drain whole to its outlet, or the window
    would not grow to hold it."""
    flats = Flats(water, seeds, catchments)
    flats.drain_downhill()
    flats.drain_to(pits)
    flats.drain_to(np.flatnonzero(dilated(np.isnan(water), beyond=True).ravel() & (catchments == 0)))
    return flats.crossings()


def straightened(
    down: np.ndarray, elevations: np.ndarray, water: np.ndarray, seeds: np.ndarray, ways: Crossings
) -> np.ndarray:
    """Receivers that cross level ground directly. Slopes keep theirs, even where a full depression would cover them."""
    down, z = down.copy(), elevations.ravel()
    floors = Flats(elevations, seeds)
    floors.keep_closed()
    floors.drain_to(np.flatnonzero((down < 0) | (z[down] != z)))  # water leaves a closed floor at one cell
    across = floors.crossings()
    inner = across.distances > 0
    down[across.cells[inner]] = across.down[inner]

    # Ground at the water's level takes its way out, and so must any dip on that way, or flow could run in a circle.
    onward = np.full(z.size, -1, dtype=np.int32)
    onward[ways.cells] = ways.down
    front = ways.cells[z[ways.cells] == water.flat[ways.cells]]
    while len(front):
        down[front], onward[front] = onward[front], -1
        front = np.unique(down[front])
        front = front[onward[front] >= 0]
    return down
