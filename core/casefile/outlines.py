"""A feature's place in longitude and latitude, which means the same whatever CRS the next submittal comes in."""

import math
from collections.abc import Sequence
from functools import lru_cache

import shapely

from ..base.units import FT_PER_MILE
from ..inputs.frame import Frame, Link, horizontal_crs
from .records import Outline

_WGS_84 = 4326
_FT_PER_DEGREE = 364_000
_DEGREE_DECIMALS = 7
_DETAIL_FT = 1.0
# Datum transforms disagree by about this much.
_SLACK_FT = 3.0
_SAME_PLACE_SHARE = 0.5
_CLEAR_LEAD = 0.2


class Outliner:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._links: dict[int | None, Link] = {None: frame.site_link}

    def of_shape(self, shape_ft: shapely.Geometry) -> Outline:
        if not shape_ft.geom_type.endswith("Polygon"):
            shape_ft = shape_ft.buffer(_DETAIL_FT, quad_segs=2)
        shape = self._link(_WGS_84).from_feet(shape_ft.simplify(_DETAIL_FT))
        return Outline(shapely.to_wkt(shape, rounding_precision=_DEGREE_DECIMALS, output_dimension=2))

    def to_shape(self, outline: Outline) -> shapely.Geometry | None:
        """In feet. None for one that lies far from the site."""
        shape, link = shapely.from_wkt(outline), self._link(_WGS_84)
        return link.to_feet(shape) if shape and self._frame.is_near(link, shape.bounds, FT_PER_MILE) else None

    def _link(self, epsg: int | None) -> Link:
        if epsg not in self._links:
            crs = horizontal_crs(f"EPSG:{epsg}")
            self._links[epsg] = Link(crs, self._frame) if crs else self._frame.site_link
        return self._links[epsg]

    def of_bounds(self, bounds: Sequence[float] | None, epsg: int | None = None) -> Outline | None:
        """Bounds are in the site's CRS unless a code is given. Those far from the site are in neither: None."""
        if not bounds or len(bounds) != 4:
            return None
        west, south, east, north = bounds
        link = self._link(epsg)
        if not self._frame.is_near(link, (west, south, east, north), FT_PER_MILE):
            return None
        return self.of_shape(link.to_feet(shapely.box(west, south, east, north)))


@lru_cache(maxsize=1024)
def _in_feet(outline: Outline, latitude: float) -> shapely.Geometry:
    scale = (_FT_PER_DEGREE * math.cos(math.radians(latitude)), _FT_PER_DEGREE)
    shape = shapely.transform(shapely.from_wkt(outline), lambda points: points * scale)
    return shapely.make_valid(shape).buffer(_SLACK_FT / 2, quad_segs=2)


def shared_ground(first: Outline | None, second: Outline | None) -> float:
    """The share of the larger outline that both cover."""
    if first is None or second is None:
        return 0.0
    latitude = round(shapely.from_wkt(first).bounds[1], 1)
    one, other = _in_feet(first, latitude), _in_feet(second, latitude)
    return one.intersection(other).area / max(one.area, other.area)


def at_same_place(outline: Outline | None, others: Sequence[Outline | None]) -> list[int]:
    """The positions of those others that lie where the outline does. Several are too alike to choose between."""
    shares = [shared_ground(outline, other) for other in others]
    least = max(_SAME_PLACE_SHARE, max(shares, default=0) - _CLEAR_LEAD)
    return [position for position, share in enumerate(shares) if share >= least]
