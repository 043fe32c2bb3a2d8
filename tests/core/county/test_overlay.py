from itertools import combinations

import numpy as np
import pytest
import shapely
from shapely import LineString, MultiPolygon, Point, Polygon, affinity, box

from stormwater_review.core.base.arrays import objects
from stormwater_review.core.workflows.county.edges import shared_areas
from stormwater_review.core.workflows.county.overlay import Pieces, disjoint, distances
from support import EAST, NORTH


def awkward_shapes(seed, count, turn):
    """On a coarse grid, so that edges often touch, coincide and stand upright; with holes, parts and both windings."""
    random, found = np.random.default_rng(seed), []
    while len(found) < count:
        first, second = (shapely.multipoints(random.integers(0, 9, (4, 2)) * 10).convex_hull for _ in range(2))
        if first.area and second.area and (shape := first - second if random.random() < 0.5 else first | second).area:
            shape = shape.reverse() if random.random() < 0.5 else shape
            found.append(affinity.translate(affinity.rotate(shape, turn, (0, 0)), EAST, NORTH))
    return objects(found)


@pytest.mark.parametrize("turn", [0, 1e-9, 31])
def test_shared_areas_equal_those_of_geos(turn):
    shapes = awkward_shapes(1, 70, turn)
    firsts, seconds = np.array([*combinations(range(70), 2), (3, 3)]).T
    expected = shapely.area(shapely.intersection(shapes[firsts], shapes[seconds], grid_size=1e-8))
    assert shared_areas(shapes, firsts, seconds) == pytest.approx(expected, abs=1e-5)


def test_shared_areas_with_a_hole_and_two_parts():
    frame = Polygon(box(0, 0, 10, 10).exterior, [box(2, 2, 8, 8).exterior])
    shapes = objects([frame, box(2, 2, 8, 8), MultiPolygon([box(-5, 0, 5, 10), box(9, 9, 20, 20)])])
    assert shared_areas(shapes, np.array([0, 0]), np.array([1, 2])) == pytest.approx([0, 50 - 18 + 1])


@pytest.mark.parametrize("seed", range(5))
def test_disjoint_pieces_add_up_to_the_union(seed):
    shapes = objects([*awkward_shapes(seed, 6, 31), Point(EAST, NORTH + 40).buffer(30, quad_segs=64)])
    assert disjoint(Pieces.of(shapes)).areas(7).sum() == pytest.approx(shapely.union_all(shapes).area, abs=1e-3)


def test_distances_from_inside_across_and_apart():
    lake = Polygon(box(0, 0, 100, 100).exterior, [box(40, 40, 60, 60).exterior])
    waters = objects([lake, LineString([(205, 5), (206, 5)])])
    # In the lake, on its island, round the whole stream, and off a corner.
    parcels = objects([box(5, 5, 9, 9), box(47, 47, 53, 53), box(200, 0, 210, 10), box(103, 104, 110, 110)])
    assert distances(parcels, waters) == pytest.approx([0, 7, 0, 5])
    assert np.isinf(distances(parcels, objects([]))).all()
