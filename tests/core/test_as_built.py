"""A square of 500 ft drains to a box of a pond, so that volumes and curve numbers have closed forms."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from shapely import LineString, Point, box

from stormwater_review.core.base.about import ROOT
from stormwater_review.core.casefile.decisions import record_decision
from support import SQUARE, Refused, by_id, dem, read, review, run, save, submittal

LOT = (box(100, 100, 300, 300), {"name": "Lot", "status": "proposed", "surface": "parking"})
POND = {"name": "Pond", "kind": "detention", "top_ft": 908.0, "drains_to": "Out"}
ORIFICE = {"practice": "Pond", "name": "Low", "kind": "orifice", "invert_ft": 900.0, "diameter_in": 8.0}
WEIR = {"practice": "Pond", "name": "Weir", "kind": "sharp_weir", "invert_ft": 907.0, "length_ft": 10.0}
# Woods in good condition on C soil have a curve number of 70 (TR-55, table 2-2c), which confirms the plan's.
LAND = {"SOILS": (SQUARE, {"hsg": "C"}), "COVER_EXISTING": (SQUARE, {"cover": "woods"})}


def design(folder, sqft=20_000, devices=(ORIFICE, WEIR), level=lambda ft: ft, paving=(LOT,), x=330):
    folder.mkdir()
    tables = {
        "STAGE_AREAS": [{"practice": "Pond", "elevation_ft": level(ft), "area_sqft": sqft} for ft in (900, 908)],
        "OUTLET_DEVICES": [each | {"invert_ft": level(each["invert_ft"])} for each in devices],
    }
    given = {name: folder / f"{name}.csv" for name, rows in tables.items() if rows}
    for name, path in given.items():
        pd.DataFrame(tables[name]).to_csv(path, index=False)
    layers = {"PRACTICES": (box(x, 50, x + 100, 250), POND | {"top_ft": level(908.0)})}
    return given, layers | ({"IMPERVIOUS": list(paving)} if paving else {})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    tables, layers = design(folder / "design")
    sheds = [
        (SQUARE, {"name": "Before", "condition": "existing", "cn": 70, "tc_min": 15, "drains_to": "Out"}),
        (SQUARE, {"name": "After", "condition": "proposed", "cn": 77, "tc_min": 12, "drains_to": "Pond"}),
    ]
    stream = (LineString([(0, 480), (500, 480)]), {"flow": "perennial", "designation": "none", "width_ft": 4})
    facts = LAND | {"LAND_USE": "commercial", "DEVELOPMENT": "new", "NONE_PRESENT": ["LAKES", "WETLANDS"]}
    found = review(
        folder, SITE=SQUARE, DISTURBANCE=SQUARE, SUBWATERSHEDS=sheds, STREAMS=stream, **layers, **tables, **facts
    )
    run("issueletter", REVIEW=found["folder"], OUTCOME="approved", ADDRESSEE="Owner")
    return found["folder"]


@pytest.fixture
def check(project, tmp_path):
    def checked(**built):
        tables, layers = design(tmp_path / "survey", **built)
        survey = submittal(tmp_path / "survey.gpkg", **layers)
        results = run("checkasbuilt", REVIEW=project, SUBMITTAL=survey, OUTPUT_FOLDER=tmp_path / "out", **tables)
        document = json.loads((tmp_path / "out" / "as-built.json").read_text(encoding="utf-8"))
        return results | document | {each["id"]: each for each in document["checks"]}

    return checked


def statuses(found, kind):
    return {each["status"] for each in found["checks"] if each["kind"] == kind}


def test_built_as_approved_gives_the_approved_releases(check):
    found = check()
    assert (found["RESULT"], found["round"]) == ("met", 1)
    release = found["release|Out, 100-year"]
    assert release["as_built"] == pytest.approx(release["approved"], abs=0.005)


def test_a_larger_orifice_releases_too_much(check):
    found = check(devices=(ORIFICE | {"diameter_in": 30.0}, WEIR))
    assert (found["outlet|Pond, Low"]["as_built"], found["outlet|Pond, Low"]["status"]) == (30, "needs_decision")
    assert found["RESULT"] == "not_met"


def test_a_smaller_pond_holds_its_share(check):
    storage = check(sqft=16_000)["storage|Pond, 100-year level"]
    assert storage["as_built"] == pytest.approx(0.8 * storage["approved"], abs=1)
    assert storage["status"] == "needs_decision"


def test_added_paving_raises_the_curve_number_whatever_it_is_called(check):
    found = check(paving=(LOT, (box(0, 370, 100, 470), {"status": "existing"})))
    # The unpaved 84% has a curve number of (77 - 0.16 * 98) / 0.84 = 73, and 4% of the land is added.
    assert found["curve_numbers"] == [{"name": "After", "approved": 77, "as_built": 78}]
    assert found["paving|Patch 1"]["as_built"] == pytest.approx(10_000, abs=2)
    assert found["protective_area|Paving added"]["status"] == "needs_decision"
    assert "paving|Patch 1" in set(read(found["GEOPACKAGE"], "as_built")["id"])


@pytest.mark.parametrize(
    "built",
    [
        {"devices": ()},
        {"devices": (WEIR,)},
        {"devices": (ORIFICE,)},
        {"paving": ()},
        {"paving": ((box(100, 100, 300, 200), {}),)},
        {"level": lambda ft: ft * 0.3048},
        {"level": lambda ft: ft - 580.6},
    ],
)
def test_no_release_passes_on_what_the_survey_lacks(check, built):
    assert statuses(check(**built), "release") == {"not_checked"}


def test_a_comma_that_can_be_read_in_two_ways_gives_no_storage(project, tmp_path):
    tables, layers = design(tmp_path / "survey")
    tables["STAGE_AREAS"].write_text("practice;elevation_ft;area_sqft\nPond;900;800,5\nPond;908;950,125\n")
    survey = submittal(tmp_path / "survey.gpkg", **layers)
    with pytest.raises(Refused, match="row 3, has '950,125' for area_sqft, which could be read in two ways"):
        run("checkasbuilt", REVIEW=project, SUBMITTAL=survey, OUTPUT_FOLDER=tmp_path / "out", **tables)


def test_no_release_passes_on_a_kinder_coefficient(check):
    assert statuses(check(devices=(ORIFICE | {"coefficient": 0.5}, WEIR)), "release") == {"needs_decision"}


def test_no_release_passes_through_a_pond_that_is_paved_over(check):
    assert statuses(check(paving=(LOT, (box(340, 60, 360, 80), {}))), "release") == {"needs_decision"}


def test_the_approved_berm_never_stands_in(project, tmp_path):
    tables, layers = design(tmp_path / "survey")
    survey = submittal(tmp_path / "survey.gpkg", IMPERVIOUS=layers["IMPERVIOUS"])
    run("checkasbuilt", REVIEW=project / "rounds" / "1", SUBMITTAL=survey, OUTPUT_FOLDER=tmp_path, **tables)
    found = json.loads((tmp_path / "as-built.json").read_text(encoding="utf-8"))
    assert statuses(found, "release") == statuses(found, "berm") == statuses(found, "practice") == {"not_checked"}


def test_a_common_shift_is_named_as_a_datum(check):
    assert check(level=lambda ft: ft + 0.3)["survey|Datum"]["as_built"] == 0.3


def test_a_moved_practice_is_for_the_engineer(check):
    assert "20.0 ft" in check(x=350)["practice|Pond"]["explanation"]


def test_an_issued_round_takes_no_output(project):
    with pytest.raises(Refused, match="issued round"):
        run("checkasbuilt", REVIEW=project, SUBMITTAL=project / "plan.gpkg", OUTPUT_FOLDER=project / "rounds" / "1")


# Chapter 384 asks 5 ft over groundwater for parking runoff, openings 2 ft over high water, basements 1 ft over
# groundwater, and 50 ft from a basin over 1 ft deep to a building. The garden is approved at 20 ft from the store.
STORE = {"name": "Store", "status": "proposed", "surface": "roof", "lowest_opening_ft": 912.0}
GARDEN = {"name": "Garden", "kind": "infiltration", "source": "parking", "bottom_ft": 905.0, "top_ft": 907.0}
BORING = {"name": "B1", "groundwater_ft": 893.0, "bedrock_ft": 870.0, "rate_inhr": 0.6, "texture": "loam"}
FACTS = {"SITE": SQUARE, "DISTURBANCE": SQUARE, "LAND_USE": "commercial", "DEVELOPMENT": "new"}


def shop(folder, store=(), garden=(), boring=(), gap_ft=20, stages=True):
    tables, layers = design(folder, devices=(ORIFICE, WEIR, WEIR | {"practice": "Garden", "invert_ft": 906.0}))
    rows = [("Pond", 900, 20_000), ("Pond", 908, 20_000)] * stages + [("Garden", 905, 2000), ("Garden", 907, 2000)]
    pd.DataFrame(rows, columns=["practice", "elevation_ft", "area_sqft"]).to_csv(tables["STAGE_AREAS"], index=False)
    own = GARDEN | {"rate_inhr": 0.5, "drains_to": "Pond"} | dict(garden)
    return tables, {
        "PRACTICES": [layers["PRACTICES"], (box(330 + gap_ft, 320, 390 + gap_ft, 380), own)],
        "IMPERVIOUS": [LOT, (box(230, 320, 330, 400), STORE | dict(store))],
        "BORINGS": (Point(380, 350), BORING | dict(boring)),
    }


def approve(folder, stages=True, land=LAND, **more):
    tables, layers = shop(folder / "design", stages=stages)
    roof = box(230, 320, 330, 400)
    sheds = [
        (SQUARE, {"name": "Before", "condition": "existing", "cn": 70, "tc_min": 15, "drains_to": "Out"}),
        (SQUARE - roof, {"name": "After", "condition": "proposed", "cn": 77, "tc_min": 12, "drains_to": "Pond"}),
        (roof, {"name": "Roof", "condition": "proposed", "cn": 98, "tc_min": 6, "drains_to": "Garden"}),
    ]
    return review(folder, SUBWATERSHEDS=sheds, **layers, **tables, **FACTS, **land, **more)["folder"]


def surveyed(approved, folder, given=None, **built):
    tables, layers = shop(folder / "survey", **built)
    survey = submittal(folder / "survey.gpkg", **layers)
    tables |= given or {}
    results = run("checkasbuilt", REVIEW=approved, SUBMITTAL=survey, OUTPUT_FOLDER=folder / "out", **tables)
    found = results | json.loads((folder / "out" / "as-built.json").read_text(encoding="utf-8"))
    return found | {each["id"]: each for each in found["checks"]}


@pytest.fixture(scope="module")
def village(tmp_path_factory):
    """A surface and a village's layer, neither of which the copy of the plan holds."""
    folder = tmp_path_factory.mktemp("village")
    wells = save(folder / "wells.gpkg", (Point(-900, 0), {"kind": "private"}))
    water = dem(folder / "water.tif", lambda x, y: 890, (-100, -100, 600, 600), cell=20)
    return {"WATER_TABLE": water, "BASE_LAYERS": f"WELLS,{wells}"}


@pytest.fixture(scope="module")
def approved(tmp_path_factory, village):
    return approve(tmp_path_factory.mktemp("shop"), **village)


def test_what_was_open_at_approval_is_named_and_not_raised(approved, village, tmp_path):
    found = surveyed(
        approved, tmp_path, village, store={"status": "existing", "surface": None}, garden={"source": None}
    )
    assert found["RESULT"] == "met"
    assert {each["id"]: each["status"] for each in found["no_worse"]}["384-11D(6)(h)[2]|Garden"] == "not_met"


def test_the_result_is_no_pass_until_everything_approved_is_judged_again(approved, tmp_path):
    found = surveyed(approved, tmp_path)
    assert found["RESULT"] == "not_checked"
    assert "the village's WELLS in BASE_LAYERS" in found["survey|Approved findings"]["explanation"]
    wells = next(each for each in found["not_checked_again"] if each["id"] == "384-11D(3)(b)[5]|Garden")
    assert "the village's WELLS" in wells["note"]
    assert wells["title"] in (tmp_path / "out" / "as-built.html").read_text(encoding="utf-8")


def test_a_village_well_that_the_review_lacked_counts_as_built(approved, village, tmp_path):
    """Chapter 384 keeps infiltration 100 ft from a private well. This one is 40 ft from the garden."""
    wells = save(tmp_path / "wells.gpkg", (Point(450, 350), {"kind": "private"}))
    found = surveyed(approved, tmp_path, village | {"BASE_LAYERS": f"WELLS,{wells}"})
    assert [each["status"] for each in found["checks"] if each["citation"] == "384-11D(3)(b)[5]"] == ["not_met"]


def test_a_release_within_its_limit_only_as_stated_is_for_the_engineer(tmp_path):
    """With no soils, nothing confirms the existing curve number that sets the limit."""
    (tmp_path / "plan").mkdir()
    found = surveyed(approve(tmp_path / "plan", land={}), tmp_path)
    assert statuses(found, "release") == {"needs_decision"}
    assert "curve number of Before" in found["release|Out, 100-year"]["explanation"]


def test_an_exemption_that_the_engineer_granted_still_holds(tmp_path):
    """Under an acre, 384-7C(1)(d) lets the official lift the chapter. The lot is 18 ft from a stream's bank."""
    lot, protective = (box(100, 100, 280, 280), LOT[1]), "384-11D(4)(b)[1]|stream"
    stream = (LineString([(0, 300), (500, 300)]), {"flow": "perennial", "designation": "none", "width_ft": 4})
    plan = FACTS | {"DISTURBANCE": lot[0], "IMPERVIOUS": lot, "STREAMS": stream, "NONE_PRESENT": ["LAKES", "WETLANDS"]}
    first = by_id(review(tmp_path, **plan))
    assert first[protective]["status"] == "not_met"
    record_decision(tmp_path / "decisions.json", first["384-7C(1)(d)"], "accepted", "Little risk.", "")
    folder = review(tmp_path, **plan, DECISIONS=tmp_path / "decisions.json")["folder"]
    run("checkasbuilt", REVIEW=folder, SUBMITTAL=folder / "plan.gpkg", OUTPUT_FOLDER=tmp_path / "out")
    found = json.loads((tmp_path / "out" / "as-built.json").read_text(encoding="utf-8"))
    assert {each["id"]: each["status"] for each in found["no_worse"]}[protective] == "not_applicable"
    assert found["result"] == "met"


@pytest.mark.parametrize(("diameter_in", "status"), [(8.0, "not_checked"), (30.0, "not_met")])
def test_runoff_that_came_from_a_model_can_fail_a_release_but_not_pass_it(tmp_path, diameter_in, status):
    """The model's one subcatchment is the square, in its own units of feet and seconds."""
    words = f"""[HydroCAD] FileUnits=English
    [NODE] Number=After Type=Subcat Outflow=Pond [AREA] Area=250000 CN=77 [TC] Method=Direct Tc=720
    [NODE] Number=Pond Type=Pond Outflow=Out [STAGE] Elev=900 Area=20000 [STAGE] Elev=908 Area=20000
    [DEVICE] Type=Orifice Routing=Primary Invert=900 Diam={8 / 12} [NODE] Number=Out Type=Link"""
    (model := tmp_path / "site.hcp").write_bytes("\r\n".join(words.split()).encode())
    sheds = [
        (SQUARE, {"name": "Before", "condition": "existing", "cn": 70, "tc_min": 15, "drains_to": "Out"}),
        (SQUARE, {"name": "After", "condition": "proposed"}),
    ]
    tables, layers = design(tmp_path / "survey", devices=(ORIFICE | {"diameter_in": diameter_in},))
    folder = review(tmp_path, SUBWATERSHEDS=sheds, MODEL=model, **layers, **FACTS, **LAND)["folder"]
    survey = submittal(tmp_path / "survey.gpkg", **layers)
    run("checkasbuilt", REVIEW=folder, SUBMITTAL=survey, OUTPUT_FOLDER=tmp_path / "out", **tables)
    found = json.loads((tmp_path / "out" / "as-built.json").read_text(encoding="utf-8"))
    assert {each["id"]: each["status"] for each in found["checks"]}["release|Out, 100-year"] == status


def test_a_review_stored_by_an_earlier_release_is_judged_again(tmp_path):
    with zipfile.ZipFile(ROOT / "test_data" / "stored" / "release-0.2.zip") as archive:
        archive.extractall(old := tmp_path / "stored")
    given = {"SUBMITTAL": old / "plan.gpkg", "RULE_PACK": old / "pack.toml", "OUTPUT_FOLDER": tmp_path / "out"}
    run("checkasbuilt", REVIEW=old / "rounds" / "1", **given)
    assert json.loads((tmp_path / "out" / "as-built.json").read_text(encoding="utf-8"))["no_worse"]


@pytest.mark.parametrize(
    ("built", "citation", "status", "as_built"),
    [
        ({"garden": {"bottom_ft": 897.0}}, "384-11D(3)(d)", "not_met", 4),
        ({"boring": {"groundwater_ft": 904.5}}, "384-11D(3)(d)", "not_met", 0.5),
        ({"boring": {"rate_inhr": 0.05}}, "384-12D", "needs_decision", 0.5),
        ({"store": {"basement_ft": 892.0, "status": "existing"}}, "384-11D(6)(e)", "not_met", -1),
        ({"gap_ft": 17}, "384-11D(6)(h)[2]", "not_met", 17),
        ({"garden": {"bottom_ft": None}}, "384-11D(3)(d)", "not_checked", None),
    ],
)
def test_a_standard_is_judged_as_built(approved, village, tmp_path, built, citation, status, as_built):
    found = surveyed(approved, tmp_path, village, **built)
    own = [(each["status"], each["as_built"]) for each in found["checks"] if each["citation"] == citation]
    assert (found["RESULT"], own) == (status, [(status, as_built)])


def test_an_opening_under_the_weirs_is_not_met(approved, tmp_path):
    found = surveyed(approved, tmp_path, store={"lowest_opening_ft": 902.0})
    assert found["standard|Buildings above high water: Garden"]["status"] == "not_met"


def test_a_failure_that_is_less_is_not_raised(approved, village, tmp_path):
    assert surveyed(approved, tmp_path, village, gap_ft=23)["RESULT"] == "met"


def test_any_changed_field_is_for_the_engineer(approved, tmp_path):
    found = surveyed(approved, tmp_path, store={"surface": "parking"}, garden={"bottom_ft": 904.5})
    assert found["design|Store"]["explanation"] == "Its surface is parking; approved, roof."
    assert found["design|Garden"]["explanation"] == "Its bottom_ft is 904.5; approved, 905."
    assert found["RESULT"] == "needs_decision"


def test_storage_that_came_from_a_surface_is_not_checked(tmp_path):
    def graded(x, y):
        return np.where((abs(x - 380) < 50) & (abs(y - 150) < 100), 900, 908)

    (tmp_path / "plan").mkdir()
    surface = dem(tmp_path / "graded.tif", graded, (-20, -20, 520, 520), cell=5)
    found = surveyed(approve(tmp_path / "plan", stages=False, PROPOSED_DEM=surface), tmp_path)
    assert found["storage|Pond"]["status"] == "not_checked"
    assert "surface or a model" in found["storage|Pond"]["explanation"]
    assert found["RESULT"] != "met"
