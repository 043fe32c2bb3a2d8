import csv

import geopandas as gpd
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator
from shapely import box

from stormwater_review.core.drainage.cover_names import find_cover
from stormwater_review.core.hydrology import published
from stormwater_review.core.hydrology.curve_numbers import curve_number
from stormwater_review.core.hydrology.hydrographs import Hydrograph, cumulative_share, hydrograph, storage_estimate_cuft
from stormwater_review.core.hydrology.soil_loss import slope_length_factor
from support import ACRE, SAMPLE, Refused, by_id, dem, read, review, run, shared, submittal

FIELD = box(0, 0, 1000, 435.6)


def reference(name):
    with shared("reference", f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_tr55_curve_numbers():
    for row in reference("curve-numbers"):
        cover = find_cover(f"{row['cover']}, {'' if '%' in row['treatment'] else row['treatment']}, {row['condition']}")
        assert [curve_number(cover, group)[0] for group in "abcd"] == [float(row[group]) for group in "abcd"]


@pytest.mark.parametrize("name", ["mse3", "mse4", "type_ii"])
def test_rain_is_interpolated_as_scipy_would(name):
    table, hours = (
        [published.column("rainfall_distributions", each) for each in ("hour", name)],
        np.linspace(0.1, 23.9, 5000),
    )
    if name == "type_ii":
        hours = hours[(hours < 11.6) | (hours > 12.1)]
    assert cumulative_share(name, hours) == pytest.approx(PchipInterpolator(*table)(hours), abs=1e-9)


def test_type_ii_rain_keeps_its_table_and_its_sharp_peak():
    table_hours, shares = (published.column("rainfall_distributions", each) for each in ("hour", "type_ii"))
    assert cumulative_share("type_ii", table_hours) == pytest.approx(shares, abs=1e-9)
    hours = np.linspace(11.5, 12.5, 10_001)
    intensities = np.gradient(cumulative_share("type_ii", hours), hours)
    assert intensities.min() > 0 and hours[intensities.argmax()] == pytest.approx(11.9, abs=0.01)


@given(
    st.floats(0.5, 12),
    st.sampled_from(["mse3", "mse4", "type_ii"]),
    st.floats(30, 100),
    st.floats(1, 600),
    st.floats(0.1, 2000),
)
def test_a_hydrograph_holds_all_of_the_runoff(rain, distribution, cn, tc_min, acres):
    retention = 1000 / cn - 10
    depth = max(rain - 0.2 * retention, 0) ** 2 / (rain + 0.8 * retention)
    flow = hydrograph(rain, distribution, cn, tc_min, acres * ACRE)
    assert np.trapezoid(flow.flow_cfs, flow.hours * 3600) == pytest.approx(
        depth / 12 * acres * ACRE, rel=0.005, abs=0.01
    )


def test_storage_for_a_steady_inflow():
    # dS/dt = I - q sqrt(S / V) is full at t = (2V / q) (-1 - (I / q) ln(1 - q / I)).
    steady = Hydrograph(60, np.full(600, 10.0))
    assert storage_estimate_cuft(steady, 4) == pytest.approx(36_000 * 4 / 2 / (-1 - 2.5 * np.log(0.6)), rel=0.01)
    assert storage_estimate_cuft(steady, 11) == 0


def runoff(tmp_path, parameters=None, shed=None, **layers):
    (tmp_path / "site.gpkg").unlink(missing_ok=True)
    site = submittal(
        tmp_path / "site.gpkg",
        SUBWATERSHEDS=(FIELD, {"name": "A", **({"tc_min": 20} if shed is None else shed)}),
        **layers,
    )
    results = run("runoff", ORDINANCE="wales-384", SUBMITTAL=site, OUTPUT=tmp_path / "runoff.gpkg", **parameters or {})
    return read(tmp_path / "runoff.gpkg").set_index(["condition", "storm"]).sort_index(), results["warnings"]


def test_tr55_example_2_2(tmp_path):
    covers = [
        (box(west, 0, east, 500), {"cn": cn}) for west, east, cn in ((0, 300, 70), (300, 700, 80), (700, 1000, 74))
    ]
    row = runoff(tmp_path, {"RAINFALL_IN": 6}, COVER_EXISTING=covers)[0].loc["existing", "6 in"]
    assert (row.cn_weighted, row.cn, round(row.runoff_in, 2)) == (75.2, 75, 3.28)


@pytest.mark.parametrize(
    ("cover", "soil", "before", "after"),
    [
        ("woods, poor", {"hsg": "B"}, 55, 66),
        ("Pasture (fair)", {"hsg": "C"}, 74, 79),
        *[
            ("row crops, straight row, good", {"hsg": group}, cap, table)
            for group, cap, table in (("A", 55, 67), ("B", 69, 78), ("C", 78, 85), ("D", 83, 89))
        ],
        ("close-seeded legumes, terraced, good", {"hsg": "A"}, 51, 51),
        ("meadow", {"hsg": "B/D"}, 78, 78),
        ("meadow", {"hsg": "B/D", "drained": "yes"}, 58, 58),
        ("41", {"hsg": "B"}, 55, 60),
    ],
)
def test_good_condition_and_cropland_caps_apply_before_development(tmp_path, cover, soil, before, after):
    rows = runoff(
        tmp_path,
        SOILS=(FIELD, soil),
        COVER_EXISTING=(FIELD, {"cover": cover}),
        COVER_PROPOSED=(FIELD, {"cover": cover}),
    )[0]
    assert (rows.cn["existing", "2-year"], rows.cn["proposed", "2-year"]) == (before, after)


def test_nlcd_as_cover(tmp_path):
    nlcd = dem(tmp_path / "nlcd.tif", lambda x, y: np.where(x < 500, 42, 71), (-100, -100, 1100, 600), 100, unit=None)
    assert (
        runoff(tmp_path, {"NLCD": nlcd}, SOILS=(FIELD, {"hsg": "B"}))[0].cn_weighted["existing", "2-year"]
        == (55 + 58) / 2
    )


def test_release_rates_pair_the_storms_and_overrides_are_marked(tmp_path):
    rows = runoff(tmp_path, shed={"cn_existing": 70, "cn_proposed": 88, "tc_min": 15})[0]
    for storm, existing in (("1-year", "1-year"), ("10-year", "2-year"), ("100-year", "10-year")):
        assert (
            rows.allowed_cfs["proposed", storm]
            == rows.peak_cfs["existing", existing]
            < rows.peak_cfs["proposed", storm]
        )
    assert sorted(set(rows.rain_in)) == [2.40, 2.70, 3.81, 6.18]
    assert set(rows.cn_source) == set(rows.tc_source) == {"engineer's"}


def test_time_of_concentration_down_a_plane(tmp_path):
    ground = dem(tmp_path / "dem.tif", lambda x, y: 900 - 0.01 * x, (-30, -30, 1030, 465), 2)
    rows = runoff(
        tmp_path, {"DEM": ground}, shed={}, SOILS=(FIELD, {"hsg": "B"}), COVER_EXISTING=(FIELD, {"cover": "meadow"})
    )[0]
    expected = 60 * 0.007 * (0.24 * 100) ** 0.8 / (2.7**0.5 * 0.01**0.4) + 900 / 1.61345 / 60
    assert rows.tc_min["existing", "2-year"] == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(
    ("layers", "words"),
    [
        ({"SOILS": (box(0, 0, 800, 500), {"hsg": "B"})}, "A, existing: 2.00 acres have no soil mapped"),
        ({"SOILS": (FIELD, {"hsg": None})}, "10.00 acres have soil with no hydrologic group"),
        ({"COVER_EXISTING": (box(0, 0, 900, 500), {"cover": "meadow"})}, "1.00 acres have no cover"),
        ({"COVER_EXISTING": (FIELD, {"cover": "jungle"})}, "10.00 acres have the cover 'jungle'"),
        ({"COVER_EXISTING": (FIELD, {"cn": 140})}, r"\(10.00 acres\) has the curve number 140"),
    ],
)
def test_no_default_is_invented(tmp_path, layers, words):
    with pytest.raises(Refused, match=words):
        runoff(tmp_path, **{"SOILS": (FIELD, {"hsg": "B"}), "COVER_EXISTING": (FIELD, {"cover": "meadow"}), **layers})


def test_ssurgo_as_downloaded(tmp_path):
    soils = shared("data", "nc-soils", "mapunits.shp")
    whole = gpd.GeoSeries([gpd.read_file(soils).union_all()], crs=26917)
    gpd.GeoDataFrame({"cover": ["woods"]}, geometry=whole).to_file(tmp_path / "site.gpkg", layer="COVER_EXISTING")
    gpd.GeoDataFrame({"cn_proposed": [70]}, geometry=whole).to_file(tmp_path / "site.gpkg", layer="SUBWATERSHEDS")
    results = run(
        "runoff",
        ORDINANCE="wales-384",
        SUBMITTAL=tmp_path / "site.gpkg",
        SOILS=soils,
        CURVE_NUMBERS=tmp_path / "parts.gpkg",
    )
    parts = read(tmp_path / "parts.gpkg").query("condition == 'existing'").fillna({"hsg": "none"})
    acres = (parts.area / 4046.856).groupby(parts.hsg).sum().to_dict()
    assert acres == pytest.approx({"A": 1684.9, "B": 3798.9, "D": 270.0, "none": 665.2}, abs=0.06)
    assert "acres have soil with no hydrologic group" in results["warnings"]


def test_the_two_year_volume_of_note_2(tmp_path):
    document = review(
        tmp_path,
        SITE=FIELD,
        LAND_USE="residential",
        DISTURBANCE=FIELD,
        COVER_PROPOSED=(FIELD, {"cn": 80}),
        NONE_PRESENT=["IMPERVIOUS"],
    )
    assert by_id(document)["384-11D(3) note 2"]["limit"] == pytest.approx(0.25 * (2.2**2 / 4.7) / 12 * 10 * ACRE, abs=1)


@pytest.mark.parametrize(
    ("length", "percent", "printed"),
    [(100, 2, 0.201), (200, 4, 0.528), (200, 6, 0.952), (100, 10, 1.37), (400, 8, 1.98)],
)
def test_handbook_537_slope_factors(length, percent, printed):
    assert slope_length_factor(length, percent / 100) == pytest.approx(printed, rel=0.01)


@pytest.mark.parametrize(("r", "screening"), [(17, "not over"), (18, "over")])
def test_soil_loss_on_both_sides_of_five_tons(tmp_path, r, screening):
    square = box(0, 0, 200, 200)
    site = submittal(tmp_path / "site.gpkg", DISTURBANCE=square, SOILS=(FIELD, {"k_factor": 0.3}))
    run(
        "soilloss",
        ORDINANCE="wales-384",
        SUBMITTAL=site,
        DEM=dem(tmp_path / "dem.tif", lambda x, y: 900 + 0.06 * x, (-20, -20, 220, 220), 1),
        R_FACTOR=r,
        OUTPUT=tmp_path / "loss.gpkg",
    )
    (row,) = read(tmp_path / "loss.gpkg").itertuples()
    assert row.tons_ac_yr == pytest.approx(r * 0.3 * 0.952, rel=0.01)
    assert (row.screening, row.c, row.p) == (screening, 1, 1) and "does not replace" in row.note


def test_runoff_takes_what_subwatersheds_gives(tmp_path):
    run("subwatersheds", SUBMITTAL=SAMPLE, OUTPUT=tmp_path / "sheds.gpkg")
    run(
        "runoff",
        ORDINANCE="wales-384",
        SUBMITTAL=SAMPLE,
        SUBWATERSHEDS=tmp_path / "sheds.gpkg",
        OUTPUT=tmp_path / "runoff.gpkg",
    )
    rows = read(tmp_path / "runoff.gpkg").query("condition == 'proposed' and storm == '100-year'").set_index("name")
    assert rows.allowed_cfs.notna().to_dict() == {"Discharge 1": True, "Discharge 2": True, "Kettle 1": False}
