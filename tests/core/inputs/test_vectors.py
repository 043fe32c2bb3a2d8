"""The forms that users' vector files take."""

import math
import zipfile

import pytest
import shapely
from osgeo import ogr, osr
from pyproj import Transformer
from shapely import GeometryCollection, LineString, MultiPolygon, Point, Polygon, box

from support import (
    EAST,
    NORTH,
    SQUARE,
    Refused,
    assert_same_findings,
    by_id,
    frame,
    read,
    review,
    run,
    sample_layers,
    save,
    submittal,
)

BASIN = (box(100, 100, 150, 150), {"name": "A", "kind": "infiltration", "source": "parking"})
WELLS = "384-11D(3)(b)[5]|A"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return review(tmp_path_factory.mktemp("plain"), **sample_layers())


def write_as(kind, path, features, crs):
    suffix = {"zip": "shp", "kmz": "kml"}.get(kind, kind)
    path = save(
        path.with_suffix(f".{suffix}"),
        features,
        crs,
        **{"gdb": {"driver": "OpenFileGDB"}, "kml": {"driver": "LIBKML"}}.get(suffix, {}),
    )
    if kind != suffix:
        with zipfile.ZipFile(path.with_suffix(f".{kind}"), "w") as archive:
            for part in set(path.parent.glob(f"{path.stem}.*")) - {path.with_suffix(f".{kind}")}:
                archive.write(part, f"download/{part.name}" if kind == "zip" else "doc.kml")
    return path.with_suffix(f".{kind}")


@pytest.mark.parametrize(
    ("kind", "crs"),
    [
        ("shp", 3071),
        ("zip", 6609),
        ("gdb", 26916),
        ("geojson", 4326),
        ("kml", 4326),
        ("kmz", 4326),
        ("fgb", 3857),
        ("gpkg", "EPSG:6609+6360"),
        ("gpkg", 32054),
    ],
)
def test_the_sample_in_each_format_and_crs(plain, tmp_path, kind, crs):
    (folder := tmp_path / "l'été d'un \"plan\" = 1").mkdir()
    paths = {
        name: write_as(kind, folder / name, features, crs) for name, features in sample_layers().items() if features
    }
    assert_same_findings(plain, review(tmp_path, **paths, NONE_PRESENT=["LAKES", "SOURCE_AREAS"]))


def test_layers_in_different_systems(plain, tmp_path):
    systems = [6609, 3071, 4269, 26916] * 9
    paths = {
        name: save(tmp_path / f"{name}.gpkg", features, crs)
        for (name, features), crs in zip(sample_layers().items(), systems)
    }
    assert_same_findings(plain, review(tmp_path, **paths), 1e-3)


def test_a_poor_datum_transform_is_warned_of(tmp_path):
    document = review(tmp_path, SITE=SQUARE, LAKES=save(tmp_path / "lakes.gpkg", box(-99, 0, 0, 99), 32054))
    assert any("lakes.gpkg" in each and "datum transform" in each for each in document["warnings"])
    assert "NAD27" in document["provenance"]["datum_transforms"][0]["source"]


@pytest.mark.parametrize(
    ("label", "words"), [(None, "has no coordinate system"), (4326, "far outside"), (3071, "far outside")]
)
def test_a_missing_or_impossible_crs_gets_a_suggestion(tmp_path, label, words):
    frame(SQUARE).set_crs(label, allow_override=True).to_file(tmp_path / "delineation.shp")
    with pytest.raises(Refused, match=rf"Wetlands \(delineation.shp\).*{words}.*fit the site in .*EPSG:6609"):
        review(tmp_path, SITE=SQUARE, WETLANDS=tmp_path / "delineation.shp")


def test_a_stray_feature_distorts_no_other(tmp_path):
    layer = frame([SQUARE, box(2000, 0, 2500, 500), SQUARE], 4326)
    layer.loc[2, "geometry"] = box(-60, 0, -59.999, 0.001)
    layer.to_file(tmp_path / "stray.gpkg")
    results = run(
        "protectiveareas", ORDINANCE="wales-384", LAKES=tmp_path / "stray.gpkg", OUTPUT=tmp_path / "areas.gpkg"
    )
    assert read(tmp_path / "areas.gpkg").area_sqft[0] == pytest.approx(100_000 + math.pi * 50**2, rel=2e-4)
    assert "feature 3: far from the rest" in results["warnings"]
    with pytest.raises(Refused, match=r"Site \(stray.gpkg\), feature 3: .* miles from the rest"):
        run("sitemetrics", SITE=tmp_path / "stray.gpkg")


@pytest.mark.parametrize("name", ["DISTURBANCE", "PRACTICES", "UTILITIES"])
def test_a_stray_part_of_the_plan_is_refused(tmp_path, name):
    shapes = [box(0, 0, 20, 20), box(-EAST, -NORTH, 300 - EAST, 300 - NORTH)]
    with pytest.raises(Refused, match=r"\(site.gpkg\), feature 2, lies over 25 miles from the site"):
        review(tmp_path, SITE=SQUARE, **{name: [each.boundary if name == "UTILITIES" else each for each in shapes]})


def test_a_layer_of_the_wrong_county_is_not_checked(tmp_path):
    document = review(tmp_path, SITE=SQUARE, PRACTICES=BASIN, LAND_USE="commercial", WELLS=Point(-26 * 5280, 0))
    assert by_id(document)[WELLS]["status"] == "not_checked" and "over 25 miles" in " ".join(document["warnings"])


@pytest.mark.parametrize(
    ("shape", "sqft"),
    [
        (Polygon([(0, 0), (100, 100), (100, 0), (0, 100)]), 5_000),
        (Polygon([(0, 0), (100, 0), (100, 100), (50, 100), (70, 60), (30, 60), (50, 100), (0, 100)]), 9_200),
        (Polygon([(0, 0), (100, 0), (100, 100), (0, 100)] * 2), 10_000),
        (MultiPolygon([box(0, 0, 100, 100), box(50, 0, 150, 100)]), 15_000),
        (shapely.force_3d(box(0, 0, 100, 100), 900), 10_000),
        (GeometryCollection([box(0, 0, 100, 100), Point(300, 300)]), 10_000),
        ([LineString(box(0, 0, 100, 100).exterior), LineString(box(10, 10, 30, 30).exterior)], 9_600),
        ([box(0, 0, 100, 100), None, Polygon()], 10_000),
    ],
    ids=["bow-tie", "self-touching", "drawn twice", "overlapping parts", "z", "collection", "polylines", "null"],
)
def test_repairs_keep_the_area(tmp_path, shape, sqft):
    assert (
        run("sitemetrics", SUBMITTAL=submittal(tmp_path / "site.gpkg", SITE=SQUARE, DISTURBANCE=shape))[
            "DISTURBED_SQFT"
        ]
        == sqft
    )


def test_true_arcs(tmp_path):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(6609)
    with ogr.GetDriverByName("GPKG").CreateDataSource(str(tmp_path / "round.gpkg")) as dataset:
        layer = dataset.CreateLayer("round", crs, ogr.wkbCurvePolygonZM)
        feature = ogr.Feature(layer.GetLayerDefn())
        ring = ", ".join(f"{EAST + x} {NORTH} 1 2" for x in (0, 2000, 0))
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"CURVEPOLYGON ZM (CIRCULARSTRING ZM ({ring}))"))
        layer.CreateFeature(feature)
    assert run("sitemetrics", SITE=tmp_path / "round.gpkg")["SITE_SQFT"] == pytest.approx(
        math.pi * 1e6, abs=0.01 * 2 * math.pi * 1000
    )


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ("Community", "not_met"),
        (" COMMUNITY ", "not_met"),
        ("municipal", "not_met"),
        ("Domestic", "met"),
        ("MC", "needs_decision"),
    ],
)
def test_values_as_people_type_them(tmp_path, value, status):
    document = review(
        tmp_path,
        SITE=(SQUARE, {"LAND_USE": "Commercial", "Earthwork_CY": "1,200"}),
        PRACTICES=BASIN,
        wells=(Point(-100, 120), {"KIND": value}),
    )
    assert (by_id(document)[WELLS]["status"], document["facts"]["earthwork_cy"]) == (status, 1200)
    assert ("'MC' is not one of" in " ".join(document["warnings"])) == (value == "MC")


def test_a_field_full_of_unknown_values_gives_few_warnings(tmp_path):
    wells = [(Point(number, 0), {"kind": f"code {number}"}) for number in range(40)]
    warnings = [each for each in review(tmp_path, SITE=SQUARE, WELLS=wells)["warnings"] if "kind" in each]
    assert len(warnings) == 11 and "feature 1: kind 'code 0' is not one of" in warnings[0]
    assert "features 11, 12" in warnings[-1] and "20 more: kind has another value" in warnings[-1]


def test_a_mapping_is_saved_and_used_again(tmp_path):
    site = submittal(tmp_path / "plan.gpkg", SITE=SQUARE, PRACTICES=BASIN, WELLS=(Point(-100, 120), {"USE_CODE": "MC"}))
    run("checksubmittal", SUBMITTAL=site, WELLS_KIND_FIELD="use_code", OUTPUT_MAPPING=tmp_path / "county.toml")
    (tmp_path / "county.toml").write_text(
        (tmp_path / "county.toml").read_text().replace('"MC" = ""', '"MC" = "community"')
    )
    assert (
        by_id(review(tmp_path, SUBMITTAL=site, MAPPING=tmp_path / "county.toml", LAND_USE="commercial"))[WELLS][
            "status"
        ]
        == "not_met"
    )


LON, LAT = Transformer.from_crs(6609, 4326, always_xy=True).transform(EAST - 100, NORTH + 120)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"name,kind,latitude,longitude\nCafé,community,{LAT},{LON}\n", "utf-8-sig"),
        (
            "Wells of the village;;;\r\n\r\nName;Kind;LAT;Long\r\n;;;\r\n"
            + f"Café;Municipal;{LAT};{LON}\r\n".replace(".", ","),
            "cp1252",
        ),
        (f"name\tkind\tEasting\tNorthing\nCafé\tcommunity\t{EAST - 100:,}\t{NORTH + 120:,}\n", "utf-16"),
    ],
)
def test_wells_from_a_spreadsheet(tmp_path, text, encoding):
    (tmp_path / "wells.csv").write_bytes(text.encode(encoding))
    finding = by_id(
        review(
            tmp_path,
            SITE=SQUARE,
            PRACTICES=BASIN,
            LAND_USE="commercial",
            WELLS=tmp_path / "wells.csv",
            SOURCE_CRS="EPSG:6609",
        )
    )[WELLS]
    assert (finding["status"], finding["measured"], finding["features"][1]["name"]) == (
        "not_met",
        pytest.approx(200, abs=0.02),
        "Café",
    )


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("43,88.3", "row 4, lies far"),
        ("north,-88", "row 4, has the coordinates"),
        ("43,0,-88,3", "row 4, has more cells"),
    ],
)
def test_an_ambiguous_row_is_named(tmp_path, row, words):
    (tmp_path / "wells.csv").write_text(f"lat,lon\n43,-88.3\n43.01,-88.3\n{row}\n")
    with pytest.raises(Refused, match=words):
        run("infiltrationexclusions", ORDINANCE="wales-384", WELLS=tmp_path / "wells.csv")


def test_a_file_of_several_layers_is_never_read_by_its_first(tmp_path):
    both = submittal(tmp_path / "both.gpkg", ponds=SQUARE, site=box(0, 0, 10, 10))
    assert run("sitemetrics", SITE=both)["SITE_SQFT"] == 100
    with pytest.raises(Refused, match="holds the layers ponds and site"):
        run("protectiveareas", ORDINANCE="wales-384", LAKES=both)


def test_a_geojson_feature_that_gdal_would_drop_is_refused(tmp_path):
    path = save(tmp_path / "lakes.geojson", SQUARE, 4326)
    path.write_text(path.read_text().replace('"Feature"', '"feature "'))
    with pytest.raises(Refused, match="holds 1 shapes, but only 0 can be read"):
        run("protectiveareas", ORDINANCE="wales-384", LAKES=path)
