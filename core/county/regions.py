"""Sorts parcels by the frame that measures them, and by the layers that lie too far off to say anything of them.

Both go by where a parcel lies, never by its tile, so that tiling changes no answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely

from ..inputs.frame import FAR_FT, MAX_SCALE_ERROR, Frame
from ..inputs.reader import Reader
from ..inputs.site import Site

# A transverse Mercator is true within 1 in 100,000 across a strip of longitude this wide.
_STRIP_DEGREES = 0.5


@dataclass(frozen=True)
class Region:
    site: Site
    rows: np.ndarray
    far_layers: tuple[str, ...]


def _is_far(reader: Reader, centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Which parcels lie too far from a source's extent. None does if the extent cannot be transformed."""
    extent = reader.source.extent()
    if reader.link is None or extent is None or not np.isfinite(extent).all():
        return np.zeros(len(centres), dtype=bool)
    x, y = np.meshgrid(np.linspace(extent[0], extent[2], 9), np.linspace(extent[1], extent[3], 9))
    x, y = reader.link.xy_to_feet(x.ravel(), y.ravel())
    if not np.isfinite([x, y]).all():
        return np.zeros(len(centres), dtype=bool)
    gaps = (np.abs(own - own.clip(theirs.min(), theirs.max())) for own, theirs in zip(centres.T, (x, y)))
    return np.hypot(*gaps) - radii > FAR_FT


def regions(
    site: Site, layers: Sequence[str], rows: np.ndarray, centres: np.ndarray, radii: np.ndarray
) -> Iterator[Region]:
    """`centres` and `radii` are of circles round the parcels of `rows`, in the site's frame."""
    frame, far = site.frame, np.zeros(len(rows), dtype=np.int32)
    for bit, name in enumerate(layers):
        if readers := site.readers(name):
            far[np.all([_is_far(each, centres, radii) for each in readers], axis=0)] |= 1 << bit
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
