"""A square of 500 ft drains to a box of a pond, so that volumes and curve numbers have closed forms."""

import json

import pandas as pd
import pytest
from shapely import LineString, box

from support import SQUARE, Refused, read, review, run, submittal

LOT = (box(100, 100, 300, 300), {"name": "Lot", "status": "proposed", "surface": "parking"})
POND = {"name": "Pond", "kind": "detention", "top_ft": 908.0, "drains_to": "Out"}
ORIFICE = {"practice": "Pond", "name": "Low", "kind": "orifice", "invert_ft": 900.0, "diameter_in": 8.0}
WEIR = {"practice": "Pond", "name": "Weir", "kind": "sharp_weir", "invert_ft": 907.0, "length_ft": 10.0}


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
    facts = {"LAND_USE": "commercial", "DEVELOPMENT": "new", "NONE_PRESENT": ["LAKES", "WETLANDS"]}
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
    found = run("checkasbuilt", REVIEW=project, SUBMITTAL=survey, OUTPUT_FOLDER=tmp_path / "out", **tables)
    assert found["RESULT"] == "not_checked" and "'950,125' is not clear" in found["warnings"]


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
