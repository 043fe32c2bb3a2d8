"""The window against the whole DEM, the cache, and real lidar against pyflwdir."""

import os
from contextlib import closing

import geopandas as gpd
import numpy as np
import pyflwdir
import pytest
import rasterio
from scipy.ndimage import gaussian_filter, maximum_filter, shift
from shapely import LineString, Point

from stormwater_review.core.base.progress import Silent
from stormwater_review.core.inputs.formats.files import open_raster, open_vector
from stormwater_review.core.inputs.request import Request
from stormwater_review.core.inputs.site import Site
from stormwater_review.core.land.terrain.basins import Basins
from stormwater_review.core.land.terrain.drainage import router_for
from stormwater_review.core.land.terrain.kettles import find_kettles
from stormwater_review.core.land.terrain.subwatersheds import from_outlets
from support import dem, read, run, save, shared

pytestmark = pytest.mark.usefixtures("either_engine")


@pytest.mark.parametrize("seed", [1, 2])
def test_each_kettle_holds_all_that_ends_in_it_and_few_passes_find_them(seed):
    passes = []

    class Counting(Silent):
        def cancelled(self):
            return passes.append(1)

    ground = hummocky(seed)(0, np.zeros((560, 1))).astype("float32")
    kettles, ends_in, *_ = find_kettles(Basins(ground), 9, 0.5, Counting())
    assert kettles and len(passes) < 10
    for number, kettle in enumerate(kettles, 1):
        assert kettle.storage_cuft >= 0.5 * 9 * np.count_nonzero(ends_in == number)


def hummocky(seed, side=560):
    """Glacial ground: hills, kettles of every size, a regional tilt and noise."""
    random = np.random.default_rng(seed)
    relief = sum(
        height * (wave := gaussian_filter(random.normal(size=(side, side)), width)) / wave.std()
        for height, width in ((6, 45), (1.2, 12), (0.08, 1))
    )
    tilt = random.uniform(0.005, 0.03)
    return lambda x, y: 900 + relief + tilt * y


def watersheds(ground, outlets):
    request = Request(
        {"OUTLETS": [open_vector("OUTLETS", outlets, None, None, "")]},
        {"DEM": open_raster("DEM", [str(ground)])},
    )
    with closing(Site(request, ("DEM",))) as site:
        model, found = from_outlets(router_for(site, 6.18, Silent()), site.layer("OUTLETS"), 60, site.notes)
        return model.grid.window.cells, [
            (each.shape.normalize().wkb, each.truncated, each.path and each.path.line.wkb) for each in found
        ]


def test_the_window_gives_the_whole_dems_answer(tmp_path, monkeypatch):
    smaller = 0
    for seed in range(8):
        ground = dem(tmp_path / f"{seed}.tif", hummocky(seed), (0, 0, 5600, 5600), 10)
        outlets = save(tmp_path / f"{seed}.gpkg", Point(np.random.default_rng(seed).uniform(1500, 4100, 2)))
        cells, windowed = watersheds(ground, outlets)
        with monkeypatch.context() as patch:
            patch.setattr(
                "stormwater_review.core.land.terrain.flow_model.DOWNSTREAM_FT", 5600
            )  # the first window is all
            all_cells, whole = watersheds(ground, outlets)
        assert all_cells == 560**2 and windowed == whole, seed
        smaller += cells < all_cells
    assert smaller >= 4


def test_a_basin_beyond_the_window_that_spills_back(tmp_path):
    def ground(x, y):  # a long, shallow trough slopes away from the site, and can only spill towards it
        floor = np.where(y < 600, 0.01 * y, np.where(y < 5400, 6 - 0.0001 * (y - 600), 5.52 + 0.05 * (y - 5400)))
        return 900 + floor + 0.05 * (205 - abs(abs(x - 1005) - 205))

    paths = dem(tmp_path / "dem.tif", ground, (0, 0, 2000, 6000), 10), save(tmp_path / "outlet.gpkg", Point(1005, 105))
    run("subwatersheds", DEM=paths[0], OUTLETS=paths[1], OUTPUT=tmp_path / "shed.gpkg")
    assert read(tmp_path / "shed.gpkg").area[0] == pytest.approx(410 * 5900, rel=0.03)


def test_ten_runs_are_identical(tmp_path):
    ground = dem(tmp_path / "dem.tif", hummocky(3, 200), (0, 0, 2000, 2000), 10)
    outlets = save(tmp_path / "outlets.gpkg", [Point(900, 500), Point(1200, 900)])
    first = watersheds(ground, outlets)
    assert all(watersheds(ground, outlets) == first for _ in range(9))


def test_the_cache_serves_the_next_site_and_is_never_stale(tmp_path):
    def ground(ridge):
        return lambda x, y: 900 + 0.05 * abs(x - 305) + 0.01 * (ridge - abs(y - ridge)) + 9 * (abs(y - 500) < 20)

    def acres(y, **more):
        run(
            "subwatersheds",
            DEM=tmp_path / "dem.tif",
            OUTLETS=save(tmp_path / "outlet.gpkg", Point(305, y)),
            OUTPUT=tmp_path / "shed.gpkg",
            **more,
        )
        return read(tmp_path / "shed.gpkg").area[0] / 610

    def entries():
        return sorted(path.name for path in (tmp_path / "cache").glob("*FlowGrid*"))

    dem(tmp_path / "dem.tif", ground(900), (0, 0, 610, 1200), 10)
    assert acres(105) == pytest.approx(400, abs=25)
    held = entries()
    assert acres(205) == pytest.approx(300, abs=25) and entries() == held != []
    culvert = save(tmp_path / "culvert.gpkg", LineString([(305, 465), (305, 535)]))
    assert acres(105, CULVERTS=culvert) == pytest.approx(800, abs=15)
    before = (tmp_path / "dem.tif").stat()
    os.utime(dem(tmp_path / "dem.tif", ground(700), (0, 0, 610, 1200), 10), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert acres(105, CULVERTS=culvert) == pytest.approx(600, abs=15)


def steepest_directions(elevations):
    """pyflwdir's fill, and its directions on level ground. On slopes it takes the lowest neighbour, which favours
    diagonals and moves hillside divides; there we give it the steepest, as D8 is usually defined."""
    filled, directions = pyflwdir.dem.fill_depressions(elevations)
    ground, steepest = np.where(elevations == -9999, np.nan, filled), np.zeros(filled.shape)
    for code, (down, across) in zip(
        2 ** np.arange(8), ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
    ):
        drop = (ground - shift(ground, (-down, -across), order=0, cval=np.nan)) / np.hypot(down, across)
        directions[drop > steepest] = code
        steepest = np.fmax(steepest, drop)
    return directions, filled > elevations


@pytest.mark.parametrize("name", ["lidar/skunk-creek-1m.tif", "lidar/minnesota-1m.tif", "wi-plainfield/dem10m.tif"])
def test_real_ground_against_pyflwdir(tmp_path, name):
    """pyflwdir fills every depression, so ours are told to hold nothing."""
    with rasterio.open(shared("data", name)) as dataset:
        directions, pooled = steepest_directions(dataset.read(1, masked=True).filled(-9999))
        cells = pyflwdir.from_array(directions, "d8").upstream_area("cell")
        # Outlets on large streams, clear of confluences and of pools, which the tools cross by different routes.
        plain_reaches = (cells > 0.1 * cells.max()) & (maximum_filter(cells, 11) < 1.01 * cells) & ~pooled
        chosen = np.random.default_rng(1).permutation(np.argwhere(plain_reaches))[:8]
        gpd.GeoSeries([Point(dataset.xy(*cell)) for cell in chosen], crs=dataset.crs).to_file(tmp_path / "outlets.gpkg")
        cell_m = dataset.res[0]
    given = {"Z_UNIT": "metres", "KETTLE_RUNOFF_IN": 9999, "SNAP_FT": 10 * cell_m}
    results = run(
        "subwatersheds",
        DEM=shared("data", name),
        OUTLETS=tmp_path / "outlets.gpkg",
        **given,
        OUTPUT=tmp_path / "shed.gpkg",
    )
    sheds = read(tmp_path / "shed.gpkg").assign(theirs=cells[tuple(chosen.T)] * cell_m**2 / 4046.856)
    agree = (sheds.total_area_ac / sheds.theirs - 1).abs() <= 0.02
    # A breach can move a stream by a few cells; then the outlet has two channels in reach, and we must say so.
    assert all(f"outlet {name} was put on the nearest channel" in results["warnings"] for name in sheds.name[~agree])
    assert agree.mean() > 0.85
