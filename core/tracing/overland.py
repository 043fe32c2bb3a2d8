"""The part of a trace that the DEM decides. Every depression is taken to fill and spill, so that no land is missed."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from ..inputs.site import Site
from ..progress import Progress, stop_if_cancelled
from ..terrain.drainage import model_of, router_for
from ..terrain.flow_model import DOWNSTREAM_FT
from ..terrain.subwatersheds import delineate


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

    def way_down(self, start: shapely.Point, arrives: Callable[[shapely.Point], bool]) -> list[shapely.Point]:
        """Downhill until it arrives or the DEM ends, a stretch at a time, since only the ground nearby is routed."""
        way, seen = [start], set()
        while self._dem.outline().contains(way[-1]) and way[-1] not in seen:
            stop_if_cancelled(self._progress)
            seen.add(way[-1])
            model = model_of(self._router, way[-1])
            under = np.flatnonzero(self._dem.mask(way[-1], model.grid.window, touched=True))
            cells = model.grid.path(int(under[0]))[1:] if len(under) else under
            for point in map(shapely.Point, model.xy(cells[: max(1, int(DOWNSTREAM_FT / self.cell_ft))])):
                way.append(point)
                if arrives(point):
                    return way
        return way
