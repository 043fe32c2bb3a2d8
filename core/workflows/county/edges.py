"""Areas from polygons' edges alone, in numpy, where an overlay in GEOS would be mostly overhead."""

import numpy as np
import shapely

from ...base.arrays import ranges

# Pairs of edges worked on at once, few enough to stay in the processor's cache.
_BATCH = 60_000


def edges_of(polygons: np.ndarray, longest: float | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, end and polygon of each edge, running with the land on its left. Longer edges are divided."""
    parts, owner = shapely.get_parts(polygons, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    backwards = shapely.is_ccw(rings) != (np.diff(part, prepend=-1) > 0)
    points, ring = shapely.get_coordinates(shapely.segmentize(rings, longest) if longest else rings, return_index=True)
    first = np.flatnonzero(ring[1:] == ring[:-1])
    ring = ring[first]
    return points[first + backwards[ring]], points[first + ~backwards[ring]], owner[part[ring]]


def shared_areas(polygons: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The area that each pair of polygons shares, for pairs given by index.

    A polygon is the signed sum of the strips under its edges, so two share the signed sum of what their strips share.
    No case is special: edges that touch or coincide give the right area."""
    start, end, owner = edges_of(polygons)
    sloping = start[:, 0] != end[:, 0]
    start, end, owner = start[sloping], end[sloping], owner[sloping]
    run, rise = (end - start).T
    west, east = np.minimum(start[:, 0], end[:, 0]), np.maximum(start[:, 0], end[:, 0])
    west_y, slope, sign = np.where(run > 0, start[:, 1], end[:, 1]), rise / run, np.sign(run)
    counts = np.bincount(owner, minlength=len(polygons))
    offsets = np.cumsum(counts) - counts
    areas, work = np.zeros(len(firsts)), np.cumsum(counts[firsts] * counts[seconds])
    for batch in np.split(np.arange(len(firsts)), np.flatnonzero(np.diff(work // _BATCH)) + 1):
        pair = np.repeat(np.arange(len(batch)), counts[firsts[batch]])
        other = seconds[batch][pair]
        one = np.repeat(ranges(offsets[firsts[batch]], counts[firsts[batch]]), counts[other])
        two, pair = ranges(offsets[other], counts[other]), np.repeat(pair, counts[other])
        left, right = np.maximum(west[one], west[two]), np.minimum(east[one], east[two])
        keep = np.flatnonzero(left < right)
        one, two, pair, left, width = one[keep], two[keep], pair[keep], left[keep], right[keep] - left[keep]
        gap = west_y[one] - west_y[two] + slope[one] * (left - west[one]) - slope[two] * (left - west[two])
        far_gap = gap + (slope[one] - slope[two]) * width
        # The lower of two edges is their mean less half their gap, and the means cancel round a closed ring.
        spread = np.abs(gap) + np.abs(far_gap)
        mean_gap = spread / 2 + np.minimum(gap * far_gap, 0) / spread.clip(1e-300)
        areas[batch] = np.bincount(pair, sign[one] * sign[two] * width * mean_gap, len(batch)) / -2
    return areas
