"""Protective areas, and the paving that lies in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ...base.units import rounded
from ...inputs.layer import Feature, Layer
from . import shapes
from .waters import Water


@dataclass(frozen=True)
class Encroachment:
    paving: Feature
    water: Water
    shape: shapely.Geometry
    distance_ft: float
    inside_water: bool
    on_site: bool
    is_exempt_crossing: bool

    @property
    def is_judged(self) -> bool:
        return self.paving["status"] == "proposed" and not self.is_exempt_crossing


class ProtectiveLand:
    """The band of land round each water. Land inside any water is not part of a band."""

    def __init__(self, waters: list[Water], exempts_crossings: bool) -> None:
        self.exempts_crossings = exempts_crossings
        # The greatest width governs, so it comes first.
        self.waters = sorted(waters, key=lambda water: (-water.width_ft, water.rule.citation))
        self._insides = shapely.STRtree([shapes.polygonal(water.edge) for water in self.waters])

    def inside(self, near: shapely.Geometry) -> shapely.Geometry:
        """The waters and wetlands themselves, near a shape."""
        return shapes.union(self._insides.geometries[self._insides.query(near)])

    @cached_property
    def bands(self) -> list[shapely.Geometry]:
        reaches = [shapes.buffer(water.edge, water.width_ft) for water in self.waters]
        return [shapes.polygonal(reach.difference(self.inside(reach))) for reach in reaches]

    @cached_property
    def whole(self) -> shapely.Geometry:
        return shapes.union(self.bands)

    def encroachments(self, paving: Layer, boundary: shapely.Geometry) -> list[Encroachment]:
        """Pieces that never overlap within one status, so their areas add up."""
        found: list[Encroachment] = []
        if not self.waters:
            return found
        tree = shapely.STRtree([water.edge for water in self.waters])
        reach_ft = self.waters[0].width_ft
        reached = np.unique(shapely.STRtree(paving.shapes).query(tree.geometries, "dwithin", reach_ft)[1])
        # Crossings come last, so that they never excuse other paving that overlaps them.
        features = sorted(paving.take(reached), key=lambda each: each["surface"] == "crossing")
        neighbours = shapely.STRtree([each.geometry for each in features])
        for number, feature in enumerate(features):
            counted = [
                features[other].geometry
                for other in sorted(neighbours.query(feature.geometry, "intersects"))
                if other < number and features[other]["status"] == feature["status"]
            ]
            is_exempt = self.exempts_crossings and feature["surface"] == "crossing"
            left = feature.geometry.difference(shapes.union(counted))
            near = [
                (int(i), shapes.distance(feature.geometry, self.waters[i].edge))
                for i in tree.query(feature.geometry, "dwithin", reach_ft)
            ]
            near.sort(key=lambda pair: (-self.waters[pair[0]].width_ft, round(pair[1], 2), pair[0]))
            for inside in (True, False):
                for index, distance_ft in near:
                    water = self.waters[index]
                    if rounded(distance_ft, "ft") >= water.width_ft:
                        continue
                    piece = shapes.overlap(left, self._insides.geometries[index] if inside else self.bands[index])
                    left = left.difference(piece)
                    halves = (
                        [(piece, True)]
                        if boundary.is_empty
                        else [(shapes.overlap(piece, boundary), True), (piece.difference(boundary), False)]
                    )
                    found += [
                        Encroachment(feature, water, part, distance_ft, inside, on_site, is_exempt)
                        for part, on_site in halves
                        if part.area > shapes.SLIVER_SQFT
                    ]
        return found
