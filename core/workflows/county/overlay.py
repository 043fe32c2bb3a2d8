"""Overlays of many shapes at once. Shapes are first cut so that none overlap, and then their areas simply add."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...base.arrays import objects
from ...land.geometry.shapes import polygonal
from .edges import shared_areas

_MOST_VERTICES = 1_000
_DEEPEST_SPLIT = 24
# Up to this product of two shapes' vertices, their edges give the shared area sooner than GEOS gives a predicate.
_FEW_EDGE_PAIRS = 400
# Shapes that abut overlap by less than this, through rounding alone.
_TOUCHING_SQFT = 1e-4


@dataclass(frozen=True)
class Pieces:
    """Shapes, each with the index of what it was cut from."""

    shapes: np.ndarray
    owners: np.ndarray

    @staticmethod
    def of(shapes: np.ndarray | list[shapely.Geometry]) -> "Pieces":
        return Pieces(objects(shapes), np.arange(len(shapes)))

    def take(self, keep: np.ndarray) -> "Pieces":
        return Pieces(self.shapes[keep], self.owners[keep])

    def __add__(self, other: "Pieces") -> "Pieces":
        return Pieces(np.concatenate([self.shapes, other.shapes]), np.concatenate([self.owners, other.owners]))

    def areas(self, owners: int) -> np.ndarray:
        return np.bincount(self.owners, shapely.area(self.shapes), owners).astype(float)


def _only_areas(pieces: Pieces) -> Pieces:
    for index in np.flatnonzero(shapely.get_type_id(pieces.shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        pieces.shapes[index] = polygonal(pieces.shapes[index])
    return pieces.take(shapely.area(pieces.shapes) > 0)


def subdivided(pieces: Pieces) -> Pieces:
    """Large shapes halved until each is small, so that an overlay touches few vertices."""
    done = pieces.take(np.zeros(len(pieces.owners), dtype=bool))
    for _ in range(_DEEPEST_SPLIT):
        large = shapely.get_num_coordinates(pieces.shapes) > _MOST_VERTICES
        done, pieces = done + pieces.take(~large), pieces.take(large)
        if not large.any():
            break
        west, south, east, north = shapely.bounds(pieces.shapes).T
        wide = east - west > north - south
        x, y = (west + east) / 2, (south + north) / 2
        first = shapely.box(west - 1, south - 1, np.where(wide, x, east + 1), np.where(wide, north + 1, y))
        second = shapely.box(np.where(wide, x, west - 1), np.where(wide, south - 1, y), east + 1, north + 1)
        halves = (Pieces(shapely.intersection(pieces.shapes, half), pieces.owners) for half in (first, second))
        pieces = _only_areas(next(halves) + next(halves))
    return done + pieces


def _overlap(shapes: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Whether each pair shares any area."""
    vertices = shapely.get_num_coordinates(shapes).astype(np.int64)
    small, found = vertices[firsts] * vertices[seconds] <= _FEW_EDGE_PAIRS, np.empty(len(firsts), dtype=bool)
    if small.any():
        found[small] = shared_areas(shapes, firsts[small], seconds[small]) > _TOUCHING_SQFT
    found[~small] = shapely.relate_pattern(shapes[firsts[~small]], shapes[seconds[~small]], "T********")
    return found


def disjoint(pieces: Pieces) -> Pieces:
    """Each shape less all that belong to earlier owners."""
    shapes = pieces.shapes.copy()
    later, earlier = shapely.STRtree(shapes).query(shapes)
    before = pieces.owners[earlier] < pieces.owners[later]
    later, earlier = later[before], earlier[before]
    overlapping = _overlap(shapes, later, earlier)
    later, earlier = later[overlapping], earlier[overlapping]
    turn = np.arange(len(later)) - np.searchsorted(later, later)
    for each in range(turn.max(initial=-1) + 1):
        now = turn == each
        shapes[later[now]] = shapely.difference(shapes[later[now]], pieces.shapes[earlier[now]])
    return _only_areas(Pieces(shapes, pieces.owners))


def _covers(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """A bounding test first, which settles most pairs."""
    big, small = shapely.bounds(outer), shapely.bounds(inner)
    possible = (big[:, :2] <= small[:, :2]).all(axis=1) & (big[:, 2:] >= small[:, 2:]).all(axis=1)
    shapely.prepare(outer[possible])
    possible[possible] = shapely.covers(outer[possible], inner[possible])
    return possible


def clipped(land: Pieces, cover: Pieces) -> Pieces:
    """The parts of the land under a disjoint cover, owned as the land is."""
    rows, columns = shapely.STRtree(cover.shapes).query(land.shapes)
    first, second = land.shapes[rows], cover.shapes[columns]
    result = np.full(len(rows), None)
    settled = _covers(first, second)
    result[settled] = second[settled]
    open_pairs = np.flatnonzero(~settled)
    shapely.prepare(second[open_pairs])
    open_pairs = open_pairs[shapely.intersects(second[open_pairs], first[open_pairs])]
    within = _covers(second[open_pairs], first[open_pairs])
    result[open_pairs[within]] = first[open_pairs[within]]
    crossing = open_pairs[~within]
    result[crossing] = shapely.intersection(first[crossing], second[crossing])
    return _only_areas(Pieces(result, land.owners[rows]).take(~shapely.is_missing(result)))


def distances(land: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """From each shape to the nearest target; infinite if there is none."""
    if not len(targets):
        return np.full(len(land), np.inf)
    parts = shapely.get_parts(targets)
    is_area = shapely.get_dimensions(parts) == 2
    outlines = shapely.multilinestrings(np.concatenate([parts[~is_area], shapely.get_rings(parts[is_area])]))
    found, apart = np.zeros(len(land)), np.ones(len(land), dtype=bool)
    apart[shapely.STRtree(land).query(parts, "intersects")[1]] = False
    shapely.prepare(outlines)  # shortest_line then searches an index of its segments, which distance would not
    found[apart] = shapely.length(shapely.shortest_line(outlines, land[apart]))
    return found
