"""Cuts a flow path into TR-55's segments, by the land that it crosses."""

import math
from itertools import groupby

import numpy as np
import shapely

from ..hydrology.travel_time import (
    FLATTEST,
    SHEET_FT,
    Channel,
    Segment,
    channel_flow_min,
    shallow_flow_min,
    sheet_flow_min,
)
from ..land.terrain.catchments import FlowPath
from .land_cover import Patch

_STEP_FT = 5


def segments_along(
    path: FlowPath,
    patches: list[Patch],
    bare: shapely.Geometry,
    streams: shapely.Geometry,
    two_year_rain_in: float,
    channel: Channel,
    sheet_n: float | None,
) -> list[Segment] | None:
    """None if the cover under the sheet flow has no known roughness. `streams` is the land along mapped streams."""
    length_ft = path.line.length
    sheet_ft = min(SHEET_FT, length_ft)
    edges = np.unique(np.concatenate([np.arange(0, length_ft, _STEP_FT), [sheet_ft, length_ft]]))
    x, y = shapely.get_coordinates(shapely.line_interpolate_point(path.line, (edges[:-1] + edges[1:]) / 2)).T
    # By nearest, because a smoothed path can stray a little outside its subwatershed.
    lands = shapely.STRtree([*(patch.shape for patch in patches), bare])
    under = [patches[index] if index < len(patches) else None for index in lands.nearest(shapely.points(x, y))]
    roughness = np.array([patch.cover.sheet_n if patch and patch.cover else np.nan for patch in under])
    paved = np.array([patch is not None and patch.label == "impervious" for patch in under])
    is_sheet = edges[1:] <= sheet_ft
    n = sheet_n or float(np.average(roughness[is_sheet], weights=np.diff(edges)[is_sheet]))
    if math.isnan(n):
        return None
    kinds = np.where(
        is_sheet,
        "sheet",
        np.where(
            shapely.intersects_xy(streams, x, y), "channel", np.where(paved, "shallow, paved", "shallow, unpaved")
        ),
    )
    segments = []
    for kind, steps in groupby(range(len(x)), key=lambda index: str(kinds[index])):
        indices = list(steps)
        start, end = float(edges[indices[0]]), float(edges[indices[-1] + 1])
        run, slope = end - start, max(path.slope(start, end) or 0, FLATTEST)
        if kind == "sheet":
            segments.append(Segment(kind, run, slope, n, sheet_flow_min(n, run, slope, two_year_rain_in)))
        elif kind == "channel":
            segments.append(Segment(kind, run, slope, channel.n, channel_flow_min(run, slope, channel)))
        else:
            segments.append(Segment(kind, run, slope, None, shallow_flow_min(run, slope, kind == "shallow, paved")))
    return segments
