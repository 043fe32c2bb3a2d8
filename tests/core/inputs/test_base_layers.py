"""The village's layers under the applicant's. The site is a 500 ft square; a standard wetland keeps 50 ft clear."""

import json

import pytest
from shapely import LineString, Point, box

from support import SQUARE, Refused, dem, read, review, run, save, submittal

SITE = (SQUARE, {"land_use": "commercial"})
PAVING = (box(200, 100, 400, 400), {"status": "proposed", "surface": "parking"})
STANDARD = {"susceptibility": "standard"}
MAPPED = (box(-200, 100, 170, 400), STANDARD)


def base(folder, **layers):
    return [cell for name, each in layers.items() for cell in (name, str(save(folder / f"{name}.gpkg", each)))]


def reviewed(folder, village, **given):
    plan = submittal(folder / "theirs.gpkg", **{"SITE": SITE, "IMPERVIOUS": PAVING, **given.pop("layers", {})})
    parameters = {"ORDINANCE": "wales-384", "SKIP_EXHIBIT": True, "OUTPUT_FOLDER": folder / "review", **given}
    run("reviewsite", SUBMITTAL=plan, BASE_LAYERS=village, **parameters)
    return json.loads((folder / "review" / "findings.json").read_text())


def on_wetlands(document):
    found = [each for each in document["findings"] if each["id"].startswith("384-11D(4)(b)[1]|")]
    return [each for each in found if any(one["layer"] == "WETLANDS" for one in each["features"])]


@pytest.mark.parametrize(
    "given", [{}, {"NONE_PRESENT": ["WETLANDS"]}, {"layers": {"WETLANDS": (box(900, 0, 950, 50), STANDARD)}}]
)
def test_silence_hides_no_wetland(tmp_path, given):
    document = reviewed(tmp_path, base(tmp_path, WETLANDS=MAPPED), **given)
    assert [(each["status"], each["measured"]) for each in on_wetlands(document)] == [("not_met", 30)]
    assert "village" in [each["whose"] for each in document["provenance"]["inputs"] if each["layer"] == "WETLANDS"]
    assert any("does not show" in each for each in document["warnings"]) == bool(given)


@pytest.mark.parametrize(("edge_ft", "status"), [(170, "needs_decision"), (140, "met")])
def test_a_pass_by_shrinking_needs_a_decision(tmp_path, edge_ft, status):
    village = base(tmp_path, WETLANDS=(box(-200, 100, edge_ft, 400), STANDARD))
    document = reviewed(tmp_path, village, layers={"WETLANDS": (box(0, 100, 100, 400), STANDARD)})
    assert [(each["status"], each["measured"]) for each in on_wetlands(document)] == [(status, 100)]
    lost_sqft = (edge_ft - 100) * 300
    assert any(f"{lost_sqft:,} sq ft" in each and f"{edge_ft - 100} ft" in each for each in document["warnings"])
    assert read(tmp_path / "review" / "review.gpkg", "base_differences").area.sum() == pytest.approx(lost_sqft, 0.02)
    assert read(tmp_path / "review" / "plan.gpkg", "WETLANDS").area.sum() == pytest.approx(100 * 300)


@pytest.mark.parametrize("fields", [{"susceptibility": "less"}, {**STANDARD, "filled": "yes"}])
def test_a_pass_by_relabelling_needs_a_decision(tmp_path, fields):
    shape = box(70, 100, 170, 400)
    document = reviewed(tmp_path, base(tmp_path, WETLANDS=(shape, STANDARD)), layers={"WETLANDS": (shape, fields)})
    assert "needs_decision" in [each["status"] for each in on_wetlands(document)]


def test_a_source_may_name_its_provider(tmp_path):
    document = reviewed(tmp_path, ["wetlands", f"ogr://{save(tmp_path / 'w.gpkg', MAPPED)}"])
    assert [each["measured"] for each in on_wetlands(document)] == [30]


def test_a_wetland_cut_at_the_line_keeps_its_width(tmp_path):
    """A tenth of the whole 200 ft width, though only 40 ft of it lies next door."""
    less = {"susceptibility": "less"}
    village = base(tmp_path, WETLANDS=(box(-40, 0, 160, 500), less))
    reviewed(tmp_path, village, layers={"WETLANDS": (box(480, 480, 490, 490), less)})
    areas = read(tmp_path / "review" / "review.gpkg", "protective_areas")
    assert areas[areas.source_id == "base:1"].width_ft.tolist() == [pytest.approx(20)]


def test_inventories_add_up_and_soils_fill_gaps(tmp_path):
    well = (Point(50, 50), {"kind": "private"})
    village = base(
        tmp_path,
        WELLS=[well, (Point(450, 50), {"kind": "community"})],
        SOILS=(box(-500, -500, 1000, 1000), {"hsg": "b"}),
        STREAMS=(LineString([(450, -300), (450, 800)]), {"flow": "perennial"}),
    )
    stream = (LineString([(490, 0), (490, 500)]), {"flow": "perennial"})
    layers = {"WELLS": well, "SOILS": (box(0, 0, 100, 500), {"hsg": "d"}), "STREAMS": stream}
    warnings = " ".join(reviewed(tmp_path, village, layers=layers)["warnings"])
    assert sorted(read(tmp_path / "review" / "review.gpkg", "wells").kind) == ["community", "private"]
    assert "hsg is d, where the village has b" in warnings and "50,000 sq ft" in warnings and "40 ft" in warnings


def test_the_villages_paving_does_not_say_what_is_proposed(tmp_path):
    village = base(tmp_path, IMPERVIOUS=box(0, 0, 50, 50))
    plan = submittal(tmp_path / "theirs.gpkg", SITE=SITE)
    document = review(tmp_path, SUBMITTAL=plan, BASE_LAYERS=",".join(village))
    assert document["fact_ranges"]["impervious_added_sqft"]["high"] is None


def test_other_ground_is_warned_of(tmp_path):
    bounds = (-60, -60, 560, 560)
    theirs = dem(tmp_path / "theirs.tif", lambda x, y: 900 + x / 50 + 3, bounds, cell=10)
    ours = dem(tmp_path / "ours.tif", lambda x, y: 900 + x / 50, bounds, cell=10)
    document = reviewed(tmp_path, ["DEM", f"gdal://{ours}"], DEM=theirs)
    assert any("by up to 3.0 ft" in each for each in document["warnings"])


@pytest.mark.parametrize("cells", [["WETLANDS"], ["PRACTICES", "a.gpkg"], ["WETLANDS", ""]])
def test_a_wrong_table_is_refused(tmp_path, cells):
    with pytest.raises(Refused, match="BASE_LAYERS"):
        reviewed(tmp_path, cells)


def test_a_batch_keeps_the_countys_wetland(tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    submittal(inbox / "a.gpkg", SITE=SITE, IMPERVIOUS=PAVING, WETLANDS=(box(0, 100, 100, 400), STANDARD))
    county = save(tmp_path / "county.gpkg", MAPPED)
    given = {"ORDINANCE": "wales-384", "SKIP_EXHIBIT": True, "OUTPUT_FOLDER": tmp_path / "out"}
    run("reviewbatch", SUBMITTALS=inbox, WETLANDS=county, **given)
    document = json.loads((tmp_path / "out" / "a" / "findings.json").read_text())
    assert [each["status"] for each in on_wetlands(document)] == ["needs_decision"]
