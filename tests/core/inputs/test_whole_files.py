"""Vector files are read whole, whatever they cache, and say so when they are not whole."""

import json
import sqlite3
import struct
import zipfile
from contextlib import closing

import pytest
from osgeo import gdal, ogr
from qgis.core import QgsProcessingContext, QgsProcessingUtils
from shapely import Point, box

from stormwater_review.core.errors import ReviewError
from stormwater_review.core.inputs.formats.files import open_vector
from stormwater_review.core.inputs.request import Request
from stormwater_review.core.inputs.site import Site
from stormwater_review.processing.qgis_source import QgisSource
from support import EAST, NORTH, SQUARE, Refused, qgis, read, run, save

ROW = [box(100 * index, 0, 100 * index + 10, 10) for index in range(40)]


def opened(name, path, layer=None, crs=""):
    return open_vector(name, path, layer, None, crs)


def site_of(name, path, layer=None, crs=""):
    site = Site(Request({name: [opened(name, path, layer, crs)]}), (name,))
    site.layer(name)
    return site


def stale_geopackage(folder):
    path = save(folder / "w.gpkg", ROW)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE gpkg_ogr_contents SET feature_count = 3")
        database.execute("UPDATE gpkg_contents SET max_x = min_x + 1")
        database.execute("DELETE FROM rtree_w_geom WHERE id = 39")
        database.execute("UPDATE rtree_w_geom SET minx = 0, maxx = 1 WHERE id = 40")
    return path


def stale_shapefile(folder):
    index = save(folder / "w.shp", ROW[:20] * 2, SPATIAL_INDEX="YES").with_suffix(".qix").read_bytes()
    path = save(folder / "w.shp", ROW)
    path.with_suffix(".qix").write_bytes(index)
    for part in (path, path.with_suffix(".shx")):
        data = part.read_bytes()
        part.write_bytes(data[:36] + struct.pack("<4d", EAST, NORTH, EAST + 1910, NORTH + 10) + data[68:])
    return path


def through_qgis(path):
    qgis()
    context = QgsProcessingContext()
    source = QgisSource(QgsProcessingUtils.variantToSource(str(path), context), "Wetlands", "EPSG:6609", path)
    source.context = context  # owns the layer
    return source.settled(0)


@pytest.mark.parametrize("stale", [stale_geopackage, stale_shapefile])
@pytest.mark.parametrize("source_of", [lambda path: opened("WETLANDS", path), through_qgis], ids=["gdal", "qgis"])
def test_nothing_cached_is_trusted(tmp_path, monkeypatch, stale, source_of):
    monkeypatch.setattr("stormwater_review.processing.qgis_source._READ_WHOLE_UP_TO", 0)
    source = source_of(stale(tmp_path))
    assert (source.count(), len(source.read([]).ids)) == (40, 40)
    assert source.extent() == (EAST, NORTH, EAST + 3910, NORTH + 10)
    assert len(source.read([], (EAST + 3650, NORTH, EAST + 4000, NORTH + 5)).ids) == 3


@pytest.mark.parametrize("cached", [0, 10, 40, 99])
def test_every_batch_is_read_whatever_the_cached_count(tmp_path, cached):
    path = save(tmp_path / "w.gpkg", ROW)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM w WHERE fid BETWEEN 4 AND 20")
        database.execute("UPDATE gpkg_ogr_contents SET feature_count = ?", [cached])
    ids = [each for batch in opened("PARCELS", path).batches([], size=5) for each in batch.ids]
    assert ids == [1, 2, 3, *range(21, 41)]


@pytest.mark.parametrize("part", [".shp", ".shx", ".dbf"])
def test_a_shapefile_cut_short_is_refused(tmp_path, part):
    path = save(tmp_path / "w.shp", ROW)
    path.with_suffix(part).write_bytes(path.with_suffix(part).read_bytes()[:-40])
    with pytest.raises(ReviewError, match=f"its {part} file ends early"):
        opened("WETLANDS", path)


POINT = {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [-88.4, 43]}}
ESRI = {
    "geometryType": "esriGeometryPoint",
    "spatialReference": {"wkid": 4326},
    "fields": [],
    "features": [{"attributes": {}, "geometry": {"x": -88.4, "y": 43}}],
}
PAGE = {"type": "FeatureCollection", "features": [POINT]}


@pytest.mark.parametrize(
    ("page", "doubts"),
    [
        (ESRI | {"exceededTransferLimit": True}, 1),
        (ESRI | {"exceededTransferLimit": False}, 0),
        (PAGE | {"numberMatched": 2, "numberReturned": 1}, 1),
        (PAGE | {"numberMatched": 1, "numberReturned": 1}, 0),
        (PAGE | {"links": [{"rel": "next", "href": "items?offset=1"}]}, 1),
    ],
)
def test_one_page_is_doubted(tmp_path, page, doubts):
    (path := tmp_path / "wells.json").write_text(json.dumps(page))
    assert len(site_of("WELLS", path).notes.doubts("WELLS")) == doubts


def test_a_page_of_gml_is_doubted_and_nothing_is_written_beside_it(tmp_path):
    (path := tmp_path / "wells.gml").write_text(
        '<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs/2.0" xmlns:gml="http://www.opengis.net/gml/3.2" '
        'xmlns:a="urn:a" numberMatched="9" numberReturned="1"><wfs:member><a:well gml:id="w.1"><a:geom>'
        '<gml:Point srsName="EPSG:4326"><gml:pos>-88.4 43</gml:pos></gml:Point></a:geom></a:well></wfs:member>'
        "</wfs:FeatureCollection>"
    )
    assert "1 of the 9" in opened("WELLS", path).remarks[0].text
    assert list(tmp_path.iterdir()) == [path]


MARK = (
    '<Placemark><ExtendedData><Data name="kind"><value>private</value></Data></ExtendedData>'
    "<Point><coordinates>-88.4,43</coordinates></Point></Placemark>"
)
LINK = "<NetworkLink><Link><href>files/more.kml</href></Link></NetworkLink>"


def folder(name, *content):
    return f"<Folder><name>{name}</name>{''.join(content)}</Folder>"


def kml(*content):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(content)}</Document></kml>'


@pytest.mark.parametrize(
    ("text", "layer", "count", "doubts"),
    [
        (kml(MARK, folder("a", MARK, folder("b", MARK))), None, 3, 0),
        (kml(folder("Wells", folder("a", MARK), folder("b", MARK)), folder("Karst", MARK)), None, 2, 0),
        (kml(folder("Wells", MARK), folder("Later", MARK)), None, 1, 1),
        (kml(folder("a", MARK, folder("b", MARK)), folder("c", MARK)), "a", 2, 0),
        (kml(MARK, LINK), None, 1, 1),
    ],
)
def test_kml_folders(tmp_path, text, layer, count, doubts):
    (path := tmp_path / "map.kml").write_text(text)
    site = site_of("WELLS", path, layer)
    assert (list(site.layer("WELLS")["kind"]), len(site.notes.doubts("WELLS"))) == (["private"] * count, doubts)


def test_links_alone_do_not_mean_none_and_are_followed_in_a_kmz(tmp_path):
    (path := tmp_path / "map.kml").write_text(kml(LINK))
    with pytest.raises(ReviewError, match="network links"):
        opened("WELLS", path)
    with zipfile.ZipFile(path := tmp_path / "map.kmz", "w") as archive:
        archive.writestr("doc.kml", kml(MARK, LINK))
        archive.writestr("files/more.kml", kml(MARK, MARK))
    assert (opened("WELLS", path).count(), opened("WELLS", path).remarks) == (3, [])


def test_a_zipped_soil_survey(tmp_path):
    for name in ("soilmu_a_aoi", "aoi_a_aoi"):
        save(tmp_path / f"{name}.shp", (SQUARE, {"MUKEY": "77"}))
    with zipfile.ZipFile(path := tmp_path / "wss.zip", "w") as archive:
        for part in tmp_path.glob("*_aoi.*"):
            archive.write(part, f"wss_aoi/spatial/{part.name}")
        archive.writestr("wss_aoi/tabular/muaggatt.txt", "|".join(['"HmB"', *[""] * 16, '"C"', *[""] * 21, '"77"']))
    assert list(site_of("SOILS", path).layer("SOILS")["hsg"]) == ["c"]


@pytest.mark.parametrize(("driver", "suffix"), [("GPKG", "gpkg"), ("OpenFileGDB", "gdb")])
def test_coded_domains(tmp_path, driver, suffix):
    path = tmp_path / f"wells.{suffix}"
    with gdal.GetDriverByName(driver).Create(str(path), 0, 0, 0, gdal.GDT_Unknown) as dataset:
        codes = {1: "Private", 2: "Municipal"}
        dataset.AddFieldDomain(ogr.CreateCodedFieldDomain("use", "", ogr.OFTInteger, ogr.OFSTNone, codes))
        crs = ogr.osr.SpatialReference()
        crs.ImportFromEPSG(6609)
        layer, field = dataset.CreateLayer("wells", crs, ogr.wkbPoint), ogr.FieldDefn("kind", ogr.OFTInteger)
        field.SetDomainName("use")
        layer.CreateField(field)
        well = ogr.Feature(layer.GetLayerDefn())
        well["kind"] = 2
        well.SetGeometry(ogr.CreateGeometryFromWkb(Point(EAST, NORTH).wkb))
        layer.CreateFeature(well)
    assert list(site_of("WELLS", path).layer("WELLS")["kind"]) == ["community"]


def test_units_in_headers(tmp_path):
    (path := tmp_path / "b.csv").write_text(
        f'X (ft),Y [US ft],Groundwater (m),"Bedrock elev. (ft, NAVD88)",Rate (cm/hr)\n{EAST},{NORTH},304.8,950,5.08\n'
    )
    (boring,) = site_of("BORINGS", path, crs="EPSG:6609").layer("BORINGS")
    assert [boring[name] for name in ("groundwater_ft", "bedrock_ft", "rate_inhr")] == pytest.approx([1000, 950, 2])
    with pytest.raises(ReviewError, match=r"X \(ft\), but the unit .* is the metre"):
        opened("BORINGS", path, crs="EPSG:3071")


@pytest.mark.parametrize("driver", ["XLSX", "ODS"])
@pytest.mark.parametrize(("other", "doubts"), [("Borings", 0), ("More", 1)])
def test_a_workbook_with_titles_and_several_sheets(tmp_path, driver, other, doubts):
    table = [["Survey of 2026"], [], ["Kind", "Latitude", "Longitude"], ["municipal", "43.0123456", "-88.4"]]
    path = tmp_path / f"survey.{driver.lower()}"
    with gdal.GetDriverByName(driver).Create(str(path), 0, 0, 0, gdal.GDT_Unknown) as dataset:
        for title, rows in (("Cover", [["Notes"]]), (other, table[:3]), ("Wells", table)):
            sheet = dataset.CreateLayer(title)
            sheet.CreateFields([ogr.FieldDefn(name) for name in "abc"])
            for cells in rows:
                row = ogr.Feature(sheet.GetLayerDefn())
                for index, cell in enumerate(cells):
                    row[index] = cell
                sheet.CreateFeature(row)
    site = site_of("WELLS", path)
    assert (list(site.layer("WELLS")["kind"]), len(site.notes.doubts("WELLS"))) == (["community"], doubts)
    assert opened("WELLS", path).extent()[:2] == (-88.4, 43.0123456)


@pytest.mark.parametrize("suffix", ["gpkg", "geojson"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_parcels_of_no_stated_encoding(tmp_path, suffix, encoding):
    parcels = save(tmp_path / "p.shp", (SQUARE, {"Dueño": "O’Peña"}), encoding=encoding)
    parcels.with_suffix(".cpg").unlink()
    run("screenparcels", ORDINANCE="wales-384", PARCELS=parcels, OUTPUT=(output := tmp_path / f"out.{suffix}"))
    assert read(output)["Dueño"][0] == "O’Peña"


def test_parcel_fields_that_differ_by_case_and_outputs_that_clash(tmp_path):
    parcels, output = save(tmp_path / "p.geojson", (SQUARE, {"town": "x", "TOWN": "y"})), tmp_path / "out.gpkg"
    with pytest.raises(Refused, match="OUTPUT and TOTALS go to the same place"):
        run("screenparcels", ORDINANCE="wales-384", PARCELS=parcels, OUTPUT=output, TOTALS=output)
    run("screenparcels", ORDINANCE="wales-384", PARCELS=parcels, OUTPUT=output)
    assert read(output)[["town", "TOWN_input"]].values.tolist() == [["x", "y"]]
