"""Layers on another datum than the rest. PROJ gives the NAD27 numbers."""

import geopandas as gpd
import pandas as pd
import pytest
from shapely import Point, box

from support import EAST, NORTH, SQUARE, frame, read, review, run, save

SETBACK, SEPARATION = "384-11D(3)(b)[5]", "384-11D(3)(d)"
BASIN = box(0, 0, 40, 40), {"name": "A", "kind": "infiltration", "source": "parking", "bottom_ft": 900}
WELL = Point(-200, 20), {"kind": "community"}
DISTANT_WELL = Point(2_000, 20), {"kind": "community"}
MILE = 5_280


def labelled(features, numbers, label):
    return frame(features, numbers).set_crs(label, allow_override=True)


def statuses(document, citation):
    return {finding["status"] for finding in document["findings"] if finding["citation"].startswith(citation)}


def reviewed(folder, **layers):
    for name, rows in layers.items():
        rows.to_file(folder / f"{name}.gpkg")
    return review(folder, **{name: folder / f"{name}.gpkg" for name in layers})


@pytest.mark.parametrize(
    ("plan_crs", "wells_crs"),
    [
        ((6609, 6609), (32054, 6609)),
        ((6609, 6609), (6609, 32054)),
        ((32054, 6609), (6609, 6609)),
        ((32054, 2289), (4326, 4326)),
        ((3071, 3071), (32054, 6609)),
    ],
)
def test_numbers_under_the_other_datums_label_earn_no_pass(tmp_path, plan_crs, wells_crs):
    plan = {"SITE": labelled(SQUARE, *plan_crs), "PRACTICES": labelled(BASIN, *plan_crs)}
    document = reviewed(tmp_path, **plan, WELLS=labelled(WELL, *wells_crs))
    assert statuses(document, SETBACK) == {"not_checked"} and "NAD27" in " ".join(document["warnings"])


def test_one_merged_feature_in_nad27_earns_no_pass(tmp_path):
    wells = gpd.GeoDataFrame(pd.concat([frame(DISTANT_WELL), labelled(WELL, 32054, 6609)]))
    document = reviewed(tmp_path, SITE=frame(SQUARE), PRACTICES=frame(BASIN), WELLS=wells)
    assert statuses(document, SETBACK) == {"not_checked"}


@pytest.mark.parametrize(
    "places", [[(0, 6)], [(3, 0)], [(east, north) for east in range(-8, 9, 2) for north in (0, 3)]]
)
def test_wells_that_are_merely_far_off_are_not_doubted(tmp_path, places):
    wells = frame([(Point(east * MILE + 900, north * MILE), WELL[1]) for east, north in places])
    document = reviewed(tmp_path, SITE=frame(SQUARE), PRACTICES=frame(BASIN), WELLS=wells)
    assert statuses(document, SETBACK) == {"met"} and "NAD27" not in " ".join(document["warnings"])


def test_no_parcel_is_clear_beside_a_town_of_wells_in_nad27(tmp_path):
    town = [(Point(east * MILE, north * MILE), WELL[1]) for east in range(-2, 3) for north in range(-2, 3)]
    labelled(town, 32054, 6609).to_file(tmp_path / "wells.gpkg")
    given = {"PARCELS": save(tmp_path / "lot.gpkg", SQUARE), "WELLS": tmp_path / "wells.gpkg"}
    none = ["STREAMS", "LAKES", "WETLANDS", "KARST"]
    done = run("screenparcels", ORDINANCE="wales-384", **given, NONE_PRESENT=none, OUTPUT=tmp_path / "out.gpkg")
    assert read(tmp_path / "out.gpkg").screening[0] == "not_checked" and "NAD27" in done["warnings"]


@pytest.mark.parametrize(
    ("groundwater", "level", "bottom", "status"),
    [
        ("Groundwater (ft NGVD-29)", 899, "bottom_ft", "not_met"),
        ("Groundwater elevation (NGVD 1929, ft)", 899, "bottom_ft", "not_met"),
        ("Groundwater (m above NGVD)", 899 * 0.3048, "bottom_ft", "not_met"),
        ("groundwater_ft_ngvd29", 880, "bottom_ft_ngvd29", "met"),
        ("groundwater_ft_ngvd29", 894.9, "bottom_ft_navd88", "not_checked"),
    ],
)
def test_a_heading_may_name_its_vertical_datum(tmp_path, groundwater, level, bottom, status):
    (borings := tmp_path / "borings.csv").write_text(
        f'x,y,"{groundwater}",bedrock_ft,texture\n{EAST + 20},{NORTH + 20},{level},870,loam\n'
    )
    basin = BASIN[0], {bottom if name == "bottom_ft" else name: value for name, value in BASIN[1].items()}
    document = review(tmp_path, SITE=SQUARE, PRACTICES=basin, BORINGS=borings, SOURCE_CRS="EPSG:6609")
    assert statuses(document, SEPARATION) == {status} and "NGVD29" in " ".join(document["warnings"])
