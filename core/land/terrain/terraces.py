"""Restores the slope of a profile taken from a DEM in whole feet or whole metres."""

import numpy as np

_UNITS_FT = (1.0, 1 / 0.3048)
# In units. It allows for float32, and for the survey foot.
_TOLERANCE = 0.005


def without_terraces(stations: np.ndarray, ground: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ground crosses the half unit where two terraces are one unit apart, and slopes evenly between such steps.

    Level ground with no such step beside it, as on a graded pad, stays level."""
    for unit in _UNITS_FT:
        units = ground / unit
        whole = np.where(abs(units - units.round()) < _TOLERANCE, units.round(), np.nan)
        rises = np.diff(whole)
        level = np.pad(rises == 0, 1, constant_values=True)  # an end may cut a terrace short
        steps = (abs(rises) == 1) & level[:-2] & level[2:]
        if steps.any():
            break
    else:
        return stations, ground
    run = np.append(0, np.cumsum(rises != 0))
    terraced = np.isin(run, np.append(run[:-1][steps], run[1:][steps]))
    stepped = steps | (rises == 0)
    kept = ~(terraced & np.append(False, stepped) & np.append(stepped, False))
    along = np.append(stations[kept], (stations[:-1] + stations[1:])[steps] / 2)
    heights = np.append(ground[kept], (ground[:-1] + ground[1:])[steps] / 2)
    order = np.argsort(along)
    along, heights = along[order], heights[order]
    if steps.sum() > 1:  # each end carries on the slope beside it, as far as rounding allows
        for end, near, far in ((0, 1, 2), (-1, -2, -3)):
            if terraced[end] and stepped[end]:
                slope = (heights[near] - heights[far]) / (along[near] - along[far])
                carried = heights[near] + slope * (along[end] - along[near])
                heights[end] = np.clip(carried, ground[end] - unit / 2, ground[end] + unit / 2)
    return along, heights
