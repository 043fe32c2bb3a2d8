"""The top of channel, from cross-sections: where the ground first stays gentle for a long enough run."""

import math
from typing import TYPE_CHECKING

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from ...base.progress import Progress, stop_if_cancelled
from ...inputs.needs import FINER_DEM, Unavailable
from ...inputs.repair import parts_of
from ..geometry import shapes
from ..geometry.water_classes import TopOfChannel
from ..geometry.waters import Banks

if TYPE_CHECKING:
    from ...inputs.surface import Surface

# How far from the water a bank is followed.
SEARCH_FT = 400
_STATION_FT = 10
# Slope is taken over three samples, a cell and a half: any less, and lidar's noise reads as a bank.
_SAMPLES_PER_SLOPE = 3
_SECTIONS_AT_ONCE = 200


class BankSurvey:
    def __init__(self, dem: "Surface", rule: TopOfChannel, progress: Progress) -> None:
        dem.require_unit()
        if dem.cell_ft > rule.max_cell_ft * 1.001:
            raise Unavailable(
                f"{dem.name} has {dem.cell_ft:.0f} ft cells, too coarse to show a top of channel; that "
                f"needs {rule.max_cell_ft:g} ft or finer.",
                FINER_DEM,
            )
        self._dem, self._rule, self._progress = dem, rule, progress
        self._step_ft = max(dem.cell_ft / 2, 0.5)
        self._covered = dem.outline()

    def __call__(self, water: shapely.Geometry, half_width_ft: float) -> Banks:
        if water.area:  # rings are turned so that the land lies on their right
            polygons = [shapely.geometry.polygon.orient(each) for each in parts_of(water, 2)]
            sides = [ring for polygon in polygons for ring in (polygon.exterior, *polygon.interiors)]
        else:
            lines = parts_of(water if water.geom_type == "LineString" else shapely.line_merge(water), 1)
            sides = [side for line in lines for side in (line, line.reverse())]
        found = [self._right_bank(side, half_width_ft) for side in sides if side.length]
        land = shapes.union(each.land for each in found)
        return Banks(
            land.simplify(0.05), shapes.union(each.untold for each in found), shapes.union(each.level for each in found)
        )

    def _right_bank(self, line: shapely.Geometry, half_width_ft: float) -> Banks:
        if not line.intersects(self._covered):
            return Banks(shapes.EMPTY, shapely.LineString(line), shapes.EMPTY)
        points = shapely.get_coordinates(line)
        walked = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
        stations = np.linspace(0, walked[-1], max(3, math.ceil(walked[-1] / _STATION_FT) + 1))
        period = walked[-1] if line.is_closed else None

        def at(distances: np.ndarray) -> np.ndarray:
            return np.column_stack([np.interp(distances, walked, points[:, axis], period=period) for axis in (0, 1)])

        span = min(_STATION_FT, walked[-1] / 8)
        centres, ahead = at(stations), at(stations + span) - at(stations - span)
        normals = np.column_stack([ahead[:, 1], -ahead[:, 0]]) / np.linalg.norm(ahead, axis=1).clip(1e-9)[:, None]
        offsets, told = np.zeros(len(stations)), np.zeros(len(stations), dtype=bool)
        on_dem = np.flatnonzero(shapely.contains_xy(self._covered, *centres.T))
        for part in np.array_split(on_dem, len(on_dem) // _SECTIONS_AT_ONCE + 1):
            stop_if_cancelled(self._progress)
            offsets[part], told[part] = self._sections(centres[part] + normals[part] * half_width_ft, normals[part])
        # One section that runs up a gully or over a stump is outvoted by its neighbours.
        offsets = np.median(sliding_window_view(np.pad(offsets, 1, mode="edge"), 3), axis=1)
        tops = centres + normals * (offsets + half_width_ft)[:, None]
        steep = (offsets[:-1] > 0) | (offsets[1:] > 0)
        # Each strip starts a little inside the water, so that no hairline is left along a curved edge.
        feet = centres - normals * np.minimum(offsets, 1)[:, None] * line.is_closed
        strips = shapely.convex_hull(
            shapely.multipoints(np.stack([feet[:-1], feet[1:], tops[1:], tops[:-1]], axis=1)[steep])
        )
        steps = shapely.linestrings(np.stack([centres[:-1], centres[1:]], axis=1))
        known = told[:-1] & told[1:]
        untold, level = (
            shapely.line_merge(shapely.multilinestrings(steps[keep])) if keep.any() else shapes.EMPTY
            for keep in (~known, known & ~steep)
        )
        return Banks(shapes.polygonal(shapes.union(strips)), untold, level)

    def _sections(self, starts: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far out the top of channel is on each section, and whether the DEM settled it."""
        step, run = self._step_ft, math.ceil(self._rule.run_ft / self._step_ft)
        out = (np.arange(math.ceil(SEARCH_FT / step) + run + _SAMPLES_PER_SLOPE) - _SAMPLES_PER_SLOPE / 2) * step
        ground = self._dem.sample(*(starts[:, axis, None] + normals[:, axis, None] * out for axis in (0, 1)))
        rise = np.abs(ground[:, _SAMPLES_PER_SLOPE:] - ground[:, :-_SAMPLES_PER_SLOPE])
        percent = np.round(100 * rise / (_SAMPLES_PER_SLOPE * step), 1)
        broken = np.pad(np.cumsum(~(percent < self._rule.slope_pct), axis=1), ((0, 0), (1, 0)))
        gentle_from = broken[:, run:] == broken[:, :-run]
        # The first run may equal the slope; a later one must be less.
        gentle_from[:, 0] = (percent[:, :run] <= self._rule.slope_pct).all(axis=1)
        seen = np.cumsum(np.isnan(percent), axis=1) == 0
        gentle_from &= seen[:, : gentle_from.shape[1]]
        told = gentle_from.any(axis=1)
        # Where the DEM or the search ends first, the bank reaches at least to the last steep ground.
        at_least = ((percent > self._rule.slope_pct) & seen) * np.arange(percent.shape[1])
        return np.where(told, gentle_from.argmax(axis=1), at_least.max(axis=1, initial=0)) * step, told
