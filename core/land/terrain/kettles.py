"""Closed depressions that hold the design storm's runoff, and so are end points for flow."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import ranges, roots
from ...base.progress import Progress, stop_if_cancelled
from .basins import OUTSIDE, Basins

# Anything less is noise in the DEM, or a puddle.
MIN_DEPTH_FT = 1.0
MIN_STORAGE_CUFT = 1_000.0


@dataclass(frozen=True)
class Hollow:
    """A depression at the moment when it would first overflow."""

    basin: int
    saddle: int
    spill_ft: float
    storage_cuft: float
    basins: tuple[int, ...]


class _Filling:
    """Raises the water saddle by saddle. A hollow that holds its catchment's runoff stays; any other joins its
    neighbour.

    Only the basins of deep pools take part, numbered anew. Any other always spills, and adds to a catchment below."""

    def __init__(self, basins: Basins, is_deep: np.ndarray, cell_sqft: float, runoff_ft: float) -> None:
        self.cell_sqft, self.runoff_ft = cell_sqft, runoff_ft
        takes_part = is_deep | (np.arange(len(is_deep)) == OUTSIDE)
        self.basins = np.flatnonzero(takes_part)
        number = (np.cumsum(takes_part) - 1)[roots(np.where(takes_part, np.arange(len(is_deep)), basins.parent))]
        self._areas = (np.bincount(number, np.bincount(basins.of_cell, minlength=len(number))) * cell_sqft).tolist()
        self._bottoms = basins.z[basins.pits[self.basins]].tolist()
        sides = number[basins.saddles.basins]
        self.saddles = np.flatnonzero(sides[0] != sides[1])
        self._crossings = [basins.saddles.height[self.saddles].tolist(), *sides[:, self.saddles].tolist()]
        ponded = np.flatnonzero(basins.z < np.where(is_deep, basins.level, -np.inf)[basins.of_cell])
        owners = number[basins.of_cell[ponded]]
        order = np.argsort(owners, kind="stable")
        self._ponded_z = basins.z[ponded[order]].astype(float)
        self._starts = np.searchsorted(owners[order], np.arange(len(self.basins) + 1))

    def storage_cuft(self, members: list[int], height: float) -> float:
        index = np.array(members)
        cells = ranges(self._starts[index], self._starts[index + 1] - self._starts[index])
        return float(np.clip(height - self._ponded_z[cells], 0, None).sum() * self.cell_sqft)

    def run(self, least_sqft: dict[int, float]) -> tuple[list[tuple[Hollow, float]], list[int]]:
        """The hollows that stay, each with its final catchment, and the saddles that water does not cross.

        `least_sqft` is the catchment that some basins are already known to end with."""
        count, names = len(self._areas), self.basins.tolist()
        group, deepest, area = list(range(count)), names.copy(), self._areas.copy()
        members = [[basin] for basin in range(count)]
        bottom = self._bottoms.copy()
        # An upper bound on each group's storage at `level`, so that the exact sum is seldom needed.
        level, bound = bottom.copy(), [0.0] * count
        drained = [basin == OUTSIDE for basin in range(count)]
        least = [least_sqft.get(basin, 0.0) for basin in names]
        hollows, divides = [], []

        def find(basin: int) -> int:
            while group[basin] != basin:
                group[basin] = group[group[basin]]
                basin = group[basin]
            return basin

        for saddle, height, first, second in zip(self.saddles.tolist(), *self._crossings):
            first, second = find(first), find(second)
            for side in (first, second):
                if drained[side]:
                    continue
                bound[side] += (height - level[side]) * area[side]
                level[side] = height
                needed = max(MIN_STORAGE_CUFT, self.runoff_ft * max(area[side], least[side]))
                if height - bottom[side] >= MIN_DEPTH_FT and bound[side] >= needed:
                    bound[side] = self.storage_cuft(members[side], height)
                    if bound[side] >= needed:
                        drained[side] = True
                        held = tuple(self.basins[members[side]].tolist())
                        hollows.append((Hollow(deepest[side], saddle, height, bound[side], held), side))
            if drained[first] and drained[second]:
                divides.append(saddle)
                continue
            if len(members[first]) < len(members[second]):
                first, second = second, first
            group[second] = first
            members[first] += members[second]
            area[first] += area[second]
            bound[first] += bound[second]
            least[first] = max(least[first], least[second])
            drained[first] |= drained[second]
            if bottom[second] < bottom[first]:
                bottom[first], deepest[first] = bottom[second], deepest[second]
        return [(hollow, area[find(side)]) for hollow, side in hollows], divides


def find_kettles(
    basins: Basins, cell_sqft: float, runoff_ft: float, progress: Progress
) -> tuple[list[Hollow], np.ndarray, np.ndarray, np.ndarray]:
    """The kettles; for each cell the number, from 1, of the kettle it ends in; the receivers that lead to a kettle or
    the edge; and the level at which each basin spills on that way."""
    pools, depths = basins.pools(), basins.level[1:].astype(float) - basins.z[basins.pits[1:]]
    is_deep = np.isin(pools, pools[1:][depths >= MIN_DEPTH_FT])
    if not is_deep.any():
        return [], np.zeros(basins.z.size, dtype=np.int32), basins.spilled(basins.exit, basins.entry), basins.level
    filling = _Filling(basins, is_deep, cell_sqft, runoff_ft)
    least_sqft: dict[int, float] = {}
    # Hollows higher up may spill in and overfill one that held its own catchment. Catchments only grow from pass to
    # pass, so the next one skips every level that is too low for it.
    while True:
        stop_if_cancelled(progress)
        found, divides = filling.run(least_sqft)
        overfilled = {each.basin: sqft for each, sqft in found if each.storage_cuft < runoff_ft * sqft}
        if not overfilled:
            break
        least_sqft |= overfilled
    ends = [hollow.basin for hollow, _ in found]
    crossed = np.delete(np.arange(len(basins.saddles.height)), divides)
    parent, exits, entries, levels = basins.towards([OUTSIDE, *ends], crossed)
    numbers = np.zeros(len(basins.pits), dtype=np.int32)
    numbers[ends] = np.arange(1, len(ends) + 1)
    hollows = [hollow for hollow, _ in found]
    return hollows, numbers[roots(parent)][basins.of_cell], basins.spilled(exits, entries), levels
