"""Sorts parcels by the frame that measures them, and by the layers that lie too far off to say anything of them.

Both go by where a parcel lies, never by its tile, so that tiling changes no answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely

from ...base.progress import Progress
from ...inputs.frame import MAX_SCALE_ERROR, Frame
from ...inputs.site import Site
from .coverage import Coverage

# A transverse Mercator is true within 1 in 100,000 across a strip of longitude this wide.
_STRIP_DEGREES = 0.5


@dataclass(frozen=True)
class Region:
    site: Site
    rows: np.ndarray
    far_layers: tuple[str, ...]


def regions(
    site: Site, layers: Sequence[str], rows: np.ndarray, centres: np.ndarray, radii: np.ndarray, progress: Progress
) -> Iterator[Region]:
    """`centres` and `radii` are of circles round the parcels of `rows`, in the site's frame."""
    frame, far, coverage = site.frame, np.zeros(len(rows), dtype=np.int32), Coverage(centres, radii, progress)
    for bit, name in enumerate(layers):
        if readers := site.readers(name):
            far[coverage.misses(readers)] |= 1 << bit
    is_true = frame.worst_area_error() <= 2 * MAX_SCALE_ERROR
    strips = np.zeros(len(rows)) if is_true else np.round(frame.lon_lat(*centres.T)[0] / _STRIP_DEGREES)

    @cache
    def frame_of(strip: float) -> Frame:
        latitude = frame.lon_lat(*shapely.get_coordinates(frame.anchor.centroid)[0].tolist())[1]
        return frame if is_true else frame.centred_on(strip * _STRIP_DEGREES, round(latitude))

    for strip in np.unique(strips).tolist():
        within = np.flatnonzero(strips == strip)
        for bits in np.unique(far[within]).tolist():
            names = tuple(name for bit, name in enumerate(layers) if bits >> bit & 1)
            yield Region(site.in_frame(frame_of(strip), names), rows[within[far[within] == bits]], names)
