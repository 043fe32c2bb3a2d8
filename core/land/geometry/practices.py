"""Practices as whole things, and the access to them."""

import shapely

from ...inputs.layer import Feature, Layer
from . import shapes

INFILTRATING = ("infiltration", "subsurface_infiltration")
# How far the edge of a road may lie from a line that maps only its centre.
HALF_ROAD_FT = 33
_REACHES_FT = 1.0


def whole_practices(layer: Layer) -> list[Feature]:
    """Touching polygons with the same fields are one practice, however they were drawn."""
    alike: dict[tuple[object, ...], list[Feature]] = {}
    for feature in layer:
        alike.setdefault(tuple(feature.values.values()), []).append(feature)
    return [
        Feature(
            layer.name, members[group[0]].id, shapes.merged([members[i].geometry for i in group]), members[0].values
        )
        for members in alike.values()
        for group in shapes.adjoining([member.geometry for member in members])
    ]


def may_infiltrate(practices: list[Feature]) -> list[Feature]:
    return [each for each in practices if each["kind"] in (*INFILTRATING, None)]


def access_routes(easements: shapely.Geometry, width_ft: float) -> list[shapely.Geometry]:
    """The stretches of easement along which a circle of this width can travel."""
    radius = width_ft / 2 - 0.005
    cores = shapely.get_parts(easements.buffer(-radius, quad_segs=32))
    return [core.buffer(radius + _REACHES_FT, quad_segs=32) for core in cores if not core.is_empty]
