"""The part of a trace that the DEM decides. Every depression is taken to fill and spill, so that no land is missed."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from ...base.progress import Progress, stop_if_cancelled
from ...base.units import FT_PER_M
from ...inputs.site import Site
from ...land.terrain.drainage import model_of, router_for
from ...land.terrain.flow_model import DOWNSTREAM_FT
from ...land.terrain.subwatersheds import delineate

# A shallower dip may be the noise of a DEM.
_HOLLOW_FT = 1.5


class Overland:
    def __init__(self, site: Site, progress: Progress) -> None:
        self._router, self._progress = router_for(site, math.inf, progress), progress
        self._dem = self._router.ground.dem
        self.cell_ft = self._dem.cell_ft

    def land(self, pipes: shapely.Geometry) -> tuple[shapely.Geometry, bool]:
        """The land that drains across some lines, and whether there may be more that the DEM does not show."""
        outline = self._dem.outline()
        if not outline.intersects(pipes):
            return shapely.Polygon(), True
        model = model_of(self._router, pipes.intersection(outline))
        crossed = self._dem.mask(pipes, model.grid.window, touched=True).ravel()
        seeds = np.flatnonzero(crossed & (model.grid.accumulation > 0))
        if not len(seeds):
            return shapely.Polygon(), True
        [shed] = delineate(model, [seeds])[1]
        return shed.shape, shed.truncated or len(seeds) < crossed.sum() or not outline.covers(pipes)

    def way_down(
        self, start: shapely.Point, arrives: Callable[[shapely.Point], bool]
    ) -> tuple[list[shapely.Point], list[float]]:
        """Downhill until it arrives or the DEM ends, a stretch at a time, since only the ground nearby is routed.
        With each point's level, where culverts are cut in."""
        way, levels, seen = [start], [math.nan], set()
        while self._dem.outline().contains(way[-1]) and way[-1] not in seen:
            stop_if_cancelled(self._progress)
            seen.add(way[-1])
            model = model_of(self._router, way[-1])
            under = np.flatnonzero(self._dem.mask(way[-1], model.grid.window, touched=True))
            cells = model.grid.path(int(under[0]))[1:] if len(under) else under
            cells = cells[: max(1, int(DOWNSTREAM_FT / self.cell_ft))]
            ground = model.ground.conditioned(model.grid.window).ravel()
            if len(under):
                levels[-1] = float(ground[under[0]])
            for point, level in zip(map(shapely.Point, model.xy(cells)), ground[cells].tolist()):
                way.append(point)
                levels.append(level)
                if arrives(point):
                    return way, levels
        return way, levels

    def first_hollow(self, levels: list[float]) -> tuple[int, str] | None:
        """The lowest point before a way first climbs, and its greatest climb, in words."""
        rises = np.array(levels) - np.fmin.accumulate(levels)
        # An unknown unit is taken as metres, so that no hollow is missed.
        climbing = np.flatnonzero(rises * (1 if self._dem.z_ft else FT_PER_M) >= _HOLLOW_FT)
        if not len(climbing):
            return None
        unit = "ft" if self._dem.z_ft else "ft or m (set Z_UNIT)"
        return int(np.nanargmin(levels[: climbing[0]])), f"{np.nanmax(rises):.1f} {unit}"
