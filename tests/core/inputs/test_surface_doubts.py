"""Surfaces that are filled, tiled, mislabelled or on another datum."""

import math
from xml.sax.saxutils import quoteattr

import numpy as np
import pytest
import rasterio
from osgeo import gdal
from pyproj import CRS
from shapely import box

from stormwater_review.core.errors import ReviewError
from stormwater_review.core.inputs.formats.files import open_raster, open_vector
from stormwater_review.core.inputs.formats.landxml import read_surface
from stormwater_review.core.inputs.needs import Unavailable
from stormwater_review.core.inputs.request import Request
from stormwater_review.core.inputs.site import Site
from stormwater_review.core.inputs.window import Window
from stormwater_review.core.land.terrain.cache import Cache
from stormwater_review.core.land.terrain.earthwork import measure_earthwork
from stormwater_review.core.land.terrain.overview import Overview
from support import EAST, NORTH, dem, save

WHOLE, WEST, EASTERN = (0, 0, 300, 300), (0, 0, 150, 300), (150, 0, 300, 300)


def ground(x, y):
    return 900 + 0.05 * x + 0.02 * y


def pad(x, y):
    """90 ft square."""
    return (abs(x - 150) < 45) & (abs(y - 150) < 45)


@pytest.fixture
def site(tmp_path):
    def opened(**rasters):
        outline = open_vector("SITE", save(tmp_path / "site.gpkg", box(30, 30, 270, 270)), None, None, "")
        files = {name: open_raster(name, [str(path)]) for name, path in rasters.items()}
        return Site(Request({"SITE": [outline]}, files))

    return opened


@pytest.fixture
def tiles(tmp_path):
    (tmp_path / "tiles" / "more").mkdir(parents=True)
    return tmp_path / "tiles"


def height(site, x, y):
    return site.surface("DEM").sample(np.array([EAST + x]), np.array([NORTH + y]))[0]


def doubts(site, layer="DEM"):
    site.surface(layer)
    return " ".join(note.text for note in site.notes.doubts(layer))


@pytest.mark.parametrize("fill", [0, -999, 255, 9999, 1234.5, 100])
@pytest.mark.parametrize("options", [None, "-t_srs EPSG:6318 -r near", "-tr 4 4 -r bilinear"])
def test_a_constant_fill_is_no_data(site, tmp_path, fill, options):
    path = dem(tmp_path / "dem.tif", lambda x, y: np.where(x > 201, fill, ground(x, y)), WHOLE)
    if options:
        gdal.Warp(str(tmp_path / "warped.tif"), str(path), options=options).Close()
    found = site(DEM=tmp_path / "warped.tif" if options else path)
    assert "has no data under" in doubts(found)
    values = found.surface("DEM").read(found.surface("DEM").whole)
    assert np.nanmin(values) >= 900 and np.nanmax(values) <= ground(300, 300)


@pytest.mark.parametrize(
    "surface",
    [
        lambda x, y: np.maximum(ground(x, y), 908),
        lambda x, y: np.where(pad(x, y), 870, ground(x, y)),
        lambda x, y: np.where(pad(x, y), 999, ground(x, y) + 85),
        lambda x, y: np.maximum(ground(x, y) - 908, 0),
    ],
    ids=["lake", "quarry", "pad at 999", "sea"],
)
def test_level_ground_is_ground(site, tmp_path, surface):
    found = site(DEM=dem(tmp_path / "dem.tif", surface, WHOLE))
    assert not np.isnan(found.surface("DEM").read(found.surface("DEM").whole)).any()
    assert not found.notes.texts()


@pytest.mark.parametrize("kind", ["mask", "alpha"])
def test_masked_cells_are_no_data(site, tmp_path, kind):
    path = dem(tmp_path / "dem.tif", ground, WEST if kind == "alpha" else WHOLE)
    if kind == "alpha":
        bounds = (EAST, NORTH, EAST + 300, NORTH + 300)
        gdal.Warp(str(tmp_path / "alpha.tif"), str(path), outputBounds=bounds, dstAlpha=True).Close()
        with rasterio.open(path := tmp_path / "alpha.tif", "r+") as dataset:
            dataset.write(np.full(dataset.shape, 905, "float32"), 1)
    else:
        with rasterio.open(path, "r+") as dataset:
            dataset.write_mask(np.tile(np.arange(100) < 50, (100, 1)))
    found = site(DEM=path)
    assert math.isnan(height(found, 200, 100)) and height(found, 100, 100) > 900


@pytest.mark.parametrize(
    "options",
    [
        "-ot Int16 -scale 200 300 0 10000 -a_scale 0.01 -a_offset 200 -a_nodata 32767",
        "warp -t_srs EPSG:3071 -r bilinear -dstnodata 5",
        "warp -t_srs EPSG:6318 -r bilinear",
    ],
)
def test_each_tile_is_read_in_its_own_terms(site, tmp_path, tiles, options):
    dem(tiles / "west.tif", ground, WEST)
    metres = dem(tmp_path / "metres.tif", ground, (141, 0, 300, 300), unit="m")
    convert = gdal.Warp if options.startswith("warp") else gdal.Translate
    convert(str(tiles / "more" / "east.tif"), str(metres), options=options.removeprefix("warp")).Close()
    with rasterio.open(tiles / "more" / "east.tif", "r+") as dataset:
        dataset.set_band_unit(1, "metre")
    found = site(DEM=tiles)
    for x in (60, 150, 240):
        assert height(found, x, 100) == pytest.approx(ground(x, 100), abs=0.05)
    assert not doubts(found)


@pytest.mark.parametrize("fill", [None, 0, 255])
def test_a_missing_or_blank_tile_is_a_gap(site, tiles, fill):
    dem(tiles / "a.tif", ground, (0, 0, 120, 300))
    dem(tiles / "c.tif", ground, (180, 0, 300, 300))
    if fill is not None:
        dem(tiles / "b.tif", lambda x, y: fill, (120, 0, 180, 300))
    found = site(DEM=tiles)
    assert math.isnan(height(found, 150, 150))
    assert "no data under 0.33 acres" in doubts(found) and "step" not in doubts(found)


def test_existing_and_proposed_in_one_folder_are_doubted(site, tiles):
    dem(tiles / "eg.tif", ground, WHOLE)
    dem(tiles / "fg.tif", lambda x, y: ground(x, y) + pad(x, y), WHOLE, cell=2)
    assert "DEM (tiles/eg.tif) and DEM (tiles/fg.tif) cover the same ground" in doubts(site(DEM=tiles))


def test_a_tile_in_an_undeclared_unit_is_doubted(site, tiles):
    dem(tiles / "west.tif", ground, WEST)
    dem(tiles / "east.tif", lambda x, y: ground(x, y) * 0.3048, EASTERN, unit=None)
    assert "meet at a step" in doubts(site(DEM=tiles))


def test_a_hillshade_among_tiles_is_named(site, tiles):
    gdal.DEMProcessing(str(tiles / "relief.tif"), str(dem(tiles / "dem.tif", ground, WHOLE)), "hillshade").Close()
    with pytest.raises(ReviewError, match=r"tiles/relief.tif\) has 8-bit cells"):
        site(DEM=tiles).surface("DEM")


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("a.tif", lambda x, y: 128 + 100 * np.sin(x / 9) * np.cos(y / 7), "too steep"),
        ("a.tif", lambda x, y: np.where(x < 100, 41, 82), "codes of land cover"),
        ("slope.tif", lambda x, y: x / 30, "to hold slopes"),
        ("a.tif", lambda x, y: 0, "holds only 0"),
    ],
)
def test_values_that_are_not_elevations_are_doubted(site, tmp_path, name, values, words):
    assert words in doubts(site(DEM=dem(tmp_path / name, values, WHOLE)))


def test_a_raster_cut_short_is_refused(site, tmp_path):
    path = dem(tmp_path / "dem.tif", ground, WHOLE)
    gdal.Translate(str(tmp_path / "short.tif"), str(path)).Close()
    (tmp_path / "short.tif").write_bytes((tmp_path / "short.tif").read_bytes()[:20_000])
    with pytest.raises(ReviewError, match="cut short"):
        site(DEM=tmp_path / "short.tif").surface("DEM")


@pytest.mark.parametrize("level", [lambda x, y: 12 + x / 99, lambda x, y: ground(x, y) * 0.3048, lambda x, y: 0])
def test_a_water_table_far_from_the_ground_is_not_used(site, tmp_path, level):
    found = site(DEM=dem(tmp_path / "dem.tif", ground, WHOLE), WATER_TABLE=dem(tmp_path / "water.tif", level, WHOLE))
    with pytest.raises(Unavailable, match="depths or is in another unit"):
        found.surface("WATER_TABLE")


def test_a_deep_water_table_is_used_and_depths_alone_are_doubted(site, tmp_path):
    deep = dem(tmp_path / "deep.tif", lambda x, y: ground(x, y) - 150, WHOLE)
    assert not doubts(site(DEM=dem(tmp_path / "dem.tif", ground, WHOLE), WATER_TABLE=deep), "WATER_TABLE")
    assert "may be depths" in doubts(site(WATER_TABLE=dem(tmp_path / "d.tif", lambda x, y: 9, WHOLE)), "WATER_TABLE")


@pytest.fixture
def graded(site, tmp_path):
    def measured(lift, bounds=WHOLE, disturbed=True):
        proposed = dem(tmp_path / "fg.tif", lambda x, y: ground(x, y) + lift(x, y), bounds)
        found = site(DEM=dem(tmp_path / "eg.tif", ground, WHOLE), PROPOSED_DEM=proposed)
        disturbance = box(EAST + 105, NORTH + 105, EAST + 195, NORTH + 195) if disturbed else None
        surfaces = found.surface("DEM"), found.surface("PROPOSED_DEM")
        earthwork = measure_earthwork(*surfaces, disturbance, None, None, found.notes, found.boundary)
        return earthwork, doubts(found, "PROPOSED_DEM")

    return measured


@pytest.mark.parametrize("disturbed", [True, False])
@pytest.mark.parametrize("offset", [0.2, -0.6, 4])
def test_an_even_offset_makes_earthwork_a_range(graded, offset, disturbed):
    earthwork, doubted = graded(lambda x, y: offset + 2 * pad(x, y), disturbed=disturbed)
    assert "datum" in doubted and earthwork.total.value is None and earthwork.undeclared.is_empty
    assert earthwork.total.low == pytest.approx(90 * 90 * 2 / 27, rel=0.001)
    assert earthwork.total.high == pytest.approx((8_100 * (2 + offset) + 81_900 * abs(offset)) / 27, rel=0.001)


@pytest.mark.parametrize("disturbed", [True, False])
def test_an_even_lift_that_returns_to_the_ground_is_earthwork(graded, disturbed):
    earthwork, doubted = graded(lambda x, y: 1.0 * pad(x, y), (96, 96, 204, 204), disturbed)
    assert not doubted and earthwork.is_whole
    assert (earthwork.total.low, earthwork.total.high) == pytest.approx((300, 300), rel=0.001)


def test_a_surface_in_metres_settles_no_earthwork(graded):
    earthwork, doubted = graded(lambda x, y: ground(x, y) * (0.3048 - 1))
    assert "different units" in doubted and (earthwork.total.low, earthwork.total.high) == (0, math.inf)


@pytest.mark.parametrize("disturbed", [True, False])
def test_half_a_surface_gives_a_lower_bound(graded, disturbed):
    earthwork, _ = graded(lambda x, y: 1.0 * pad(x, y), WEST, disturbed)
    assert not earthwork.is_whole
    assert (earthwork.total.low, earthwork.total.high) == pytest.approx((150, math.inf), rel=0.001)


def test_undeclared_grading_that_runs_off_the_surface_is_a_lower_bound(graded):
    earthwork, _ = graded(lambda x, y: 1.0 * ((abs(y - 150) < 45) & (x > 105)))
    assert not earthwork.is_whole and earthwork.total.high == math.inf


@pytest.mark.parametrize("named", [f"ogcWktCode={quoteattr(CRS(3071).to_wkt('WKT1_ESRI'))}", 'epsgCode="EPSG:3071"'])
def test_landxml_names_its_crs_in_either_way(tmp_path, named):
    (tmp_path / "fg.xml").write_text(
        f'<LandXML><Units><Metric linearUnit="meter"/></Units><CoordinateSystem {named}/><Surface name="FG">'
        '<P id="1">0 0 0</P><P id="2">0 9 0</P><P id="3">9 0 0</P><F>1 2 3</F></Surface></LandXML>'
    )
    assert read_surface(tmp_path / "fg.xml", "DEM").crs.to_epsg() == 3071


def test_a_damaged_cache_entry_is_never_used(tmp_path):
    cache, window = Cache(tmp_path, "dem"), Window(0, 0, 4, 4)
    cache.put(Overview(window, np.arange(4), np.arange(4)), "x")
    (path,) = tmp_path.glob("*.npz")
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 7]) + whole[at + 1 :])
        entry = cache.get(Overview, window, "x")
        assert entry is None or entry.down.tolist() == entry.pool.tolist() == [0, 1, 2, 3]
    (tmp_path / "dem.Overview.copy of.npz").touch()
    assert cache.windows(Overview) == [window]
