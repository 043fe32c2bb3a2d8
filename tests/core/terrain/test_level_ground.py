"""Flow over pads, flattened lakes and rounded DEMs. Expected lengths and slopes are those of the geometry."""

import math
from contextlib import closing

import numpy as np
import pytest
from shapely import Point, box

from stormwater_review.core.base.progress import Silent
from stormwater_review.core.inputs.formats.files import open_raster, open_vector
from stormwater_review.core.inputs.request import Request
from stormwater_review.core.inputs.site import Site
from stormwater_review.core.inputs.window import Window
from stormwater_review.core.land.terrain.drainage import router_for
from stormwater_review.core.land.terrain.flow_grid import route
from stormwater_review.core.land.terrain.programs import find_whitebox
from stormwater_review.core.land.terrain.subwatersheds import from_outlets
from stormwater_review.core.land.terrain.terraces import without_terraces
from support import dem, local, save

pytestmark = pytest.mark.usefixtures("either_engine")
# A way made of steps in eight directions is longer than the straight line by at most this factor.
EIGHT_WAYS = 1 / math.cos(math.pi / 8)


def watershed(folder, ground, bounds, outlet, cell=5, unit="ft", runoff_in=9999):
    request = Request(
        {"OUTLETS": [open_vector("OUTLETS", save(folder / "outlet.gpkg", Point(outlet)), None, None, "")]},
        {"DEM": open_raster("DEM", [str(dem(folder / "dem.tif", ground, bounds, cell, unit))])},
    )
    with closing(Site(request, ("DEM",))) as site:
        return from_outlets(router_for(site, runoff_in, Silent()), site.layer("OUTLETS"), 10, site.notes)[1][0]


def routed(elevations, runoff_ft=999):
    window = Window(0, 0, *elevations.shape)
    return route(elevations.astype(np.float32), window, 10, runoff_ft, find_whitebox(), Silent())


def is_direct(length, straight, cell=5):
    return straight - 3 * cell <= length <= EIGHT_WAYS * straight + 3 * cell


@pytest.mark.parametrize("turns", range(4))
def test_a_pad_drains_straight_to_its_open_side(turns):
    rows, columns = np.mgrid[:70, :70]
    walled = (rows < 5) | (columns < 5) | (columns > 64)
    grid = routed(np.rot90(np.where(walled, 905, 900 - 0.3 * np.maximum(rows - 59, 0)), turns))
    cells = np.rot90(np.arange(4900).reshape(70, 70), -turns)
    reached, distances = grid.upstream(cells[60, 5:65])
    assert (reached[cells[5:60, 5:65]] == np.arange(1, 61)).all()
    assert distances[cells[5:60, 5:65]] == pytest.approx(60 - rows[5:60, 5:65])


@pytest.mark.parametrize(("sill", "dips"), [(0, False), (0.8, False), (0, True), (0.8, True)])
def test_a_flattened_lake_is_crossed_to_its_outlet(tmp_path, sill, dips):
    """A round lake of radius 300 ft, in a bowl of 400. Lidar leaves dips in a shore, and may see no outlet's bed."""

    def ground(x, y):
        radius = np.hypot(x, y)
        bowl = 900 + 0.05 * np.minimum(np.maximum(radius - 300, 0), 500 - radius)
        bowl = np.where(dips & (abs(radius - 300) < 4) & (np.sin(9 * np.arctan2(y, x)) > 0.9) & (y > -250), 899.7, bowl)
        return np.where((abs(x - 2.5) < 2) & (y < -300), np.minimum(bowl, 900 + sill + 0.03 * (y + 320)), bowl)

    shed = watershed(tmp_path, ground, (-600, -600, 600, 600), (2.5, -402.5))
    assert shed.shape.area == pytest.approx(math.pi * 400**2, rel=0.03)
    assert is_direct(shed.path.line.length, 800)


def test_flow_goes_round_a_bend_in_a_lake(tmp_path):
    def ground(x, y):  # two arms, 100 ft wide, that meet at a right angle
        lake = (x > 0) & (y > 0) & (np.maximum(x, y) < 600) & ((x < 100) | (y > 500))
        outlet = (abs(x - 97.5) < 2) & (y < 0)
        banks = (x > -10) & (y > -10) & (np.maximum(x, y) < 610) & ((x < 110) | (y > 490))
        return np.where(lake, 900, np.where(outlet, 900 + 0.5 * y, np.where(banks, 901, 890)))

    shed = watershed(tmp_path, ground, (-50, -50, 650, 650), (97.5, -2.5))
    assert is_direct(shed.path.line.length, 500 + math.hypot(500, 100))


def test_a_lake_larger_than_the_first_window_drains_whole(tmp_path):
    def ground(x, y):
        shore = np.maximum(abs(x) - 200, abs(y - 3000) - 3000)
        land = 900 + 0.05 * np.minimum(np.maximum(shore, 0), 100 - shore)
        return np.where((abs(x) < 100) & (y < 0), 900 + 0.1 * y + 0.1 * abs(x - 5), land)

    shed = watershed(tmp_path, ground, (-500, -500, 500, 6500), (5, -305), cell=10)
    assert local(shed.shape).contains(box(-195, 5, 195, 5995)) and not shed.truncated


def test_the_level_floor_of_a_kettle_is_crossed_to_its_pit():
    rows, columns = np.mgrid[:101, :101]
    radius = np.hypot(rows - 50, columns - 50)
    grid = routed(900 + np.minimum(np.maximum(radius - 35, 0), 55 - radius), runoff_ft=0.5)
    (pit,) = grid.kettles["pit"]
    reached, distances = (grid.grid(each)[radius <= 35] for each in grid.upstream(np.array([pit])))
    straight = np.hypot(rows - pit // 101, columns - pit % 101)[radius <= 35]
    assert reached.all() and (distances <= EIGHT_WAYS * straight + 0.5).all()


def test_the_shore_of_a_lake_that_spills_to_a_kettle_still_drains_down_its_slope():
    rows, columns = np.mgrid[:61, :140]
    lake = 900 + 0.02 * np.maximum(np.maximum(abs(rows - 30), abs(columns - 30)) - 10, 0)
    kettle = 870 + 0.7 * np.hypot(rows - 30, columns - 105)
    rim = (rows % 60 == 0) | (columns % 139 == 0)
    grid = routed(np.where(rim, 905, np.minimum(lake, kettle)), runoff_ft=0.5)
    assert grid.kettles["pit"].tolist() == [30 * 140 + 105] and grid.grid(grid.ends_in)[30, 30] == 1
    north_shore = np.arange(rows.size).reshape(rows.shape)[3:19, 22:39]
    assert (grid.down[north_shore] == north_shore + 140).all()
    # From the lake's west side, the kettle's pit lies 85 cells due east; the spill may be at a corner of the lake.
    assert 85 <= grid.upstream(grid.kettles["pit"])[1][30 * 140 + 20] <= EIGHT_WAYS * 85 + 10


@pytest.mark.parametrize(("unit", "step_ft", "slope"), [("ft", 1, 0.008), ("ft", 1, 0.03), ("m", 1 / 0.3048, 0.02)])
def test_a_rounded_dem_gives_the_length_and_slope_of_the_ground(tmp_path, unit, step_ft, slope):
    """A funnel of radius 800 ft, with a deep pit at its centre."""

    def ground(x, y):
        radius = np.hypot(x, y)
        heights = np.round((900.2 + slope * radius) / step_ft) * step_ft
        return np.where(radius > 800, 800, np.where(radius < 4, 700, heights))

    shed = watershed(tmp_path, ground, (-852.5, -852.5, 852.5, 852.5), (0, 0), unit=unit, runoff_in=0.01)
    assert is_direct(shed.path.line.length, 800 - step_ft / slope / 4, cell=step_ft / slope / 6)
    assert shed.path.slope(0, 100) == pytest.approx(slope, rel=0.15)


@pytest.mark.parametrize("seed", range(12))
def test_all_of_a_rough_rounded_dem_drains_to_a_kettle_or_the_edge(seed):
    rows, columns = np.mgrid[:120, :120]
    noise = np.random.default_rng(seed).normal(0, 0.12, rows.shape)
    elevations = np.round(900 + 3 * np.sin(rows / 11 + seed) * np.cos(columns / 13) + 0.02 * rows + noise)
    elevations[40:44, 70:75] = np.nan
    grid = routed(elevations, runoff_ft=0.3)
    ends = np.flatnonzero((grid.down < 0) & (grid.accumulation > 0))
    assert len(grid.kettles) and set(ends[~grid.rim()[ends]]) <= set(grid.kettles["pit"])
    assert grid.accumulation[ends].sum() == elevations.size  # the hole is water, which drains too
    assert (grid.upstream(grid.kettles["pit"])[0] == grid.ends_in).all()


@pytest.mark.parametrize("top", [950.1, 950.4, 950.7])
def test_a_rounded_profile_regains_its_slope(top):
    stations = np.arange(0.0, 600, 3)
    along, heights = without_terraces(stations, np.round(top - 0.006 * stations))
    assert np.interp(stations, along, heights) == pytest.approx(top - 0.006 * stations, abs=0.03)


def test_a_graded_pad_stays_level():
    stations = np.arange(0.0, 600, 3)
    for fill_slope in (1 / 4, 1 / 3):  # at 3 to 1, each cell of the bank is a whole foot lower than the last
        ground = 950 - fill_slope * np.maximum(stations - 300, 0)
        assert np.interp(stations, *without_terraces(stations, ground)) == pytest.approx(ground)
