"""Through the real qgis_process."""

import hashlib
import json
import math
import os
import shutil
import signal
import subprocess
import time

import pytest
from shapely import LineString, Point, box

from stormwater_review.core.base.about import ROOT
from support import SAMPLE, SQUARE, assert_same_findings, dem, frame, qgis_process, read, sample_layers, save, submittal


def results(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["results"]


def test_closed_form_areas(tmp_path):
    site = submittal(
        tmp_path / "site.gpkg",
        STREAMS=(LineString([(0, 0), (1000, 0)]), {"flow": "perennial"}),
        LAKES=(box(0, 500, 300, 700), {"designation": "orw"}),
        WETLANDS=(box(0, 1000, 1000, 1200), {"susceptibility": "less"}),
        IMPERVIOUS=(box(100, 30, 300, 90), {"status": "proposed"}),
        WELLS=[(Point(0, 0), {"kind": "community"}), (Point(900, 0), {"kind": "private"})],
        KARST=Point(0, 3000),
    )
    results(
        qgis_process(
            "protectiveareas",
            ORDINANCE="wales-384",
            SUBMITTAL=site,
            OUTPUT=tmp_path / "areas.gpkg",
            ENCROACHMENTS=tmp_path / "paving.shp",
        )
    )
    bands = {"stream": 100_000 + math.pi * 50**2, "lake": 75_000 + math.pi * 75**2, "wetland": 48_000 + math.pi * 20**2}
    areas = read(tmp_path / "areas.gpkg").set_index("source")
    assert areas.area.to_dict() == pytest.approx(bands, rel=5e-4) and areas.area_sqft.to_dict() == pytest.approx(
        bands, rel=5e-4
    )
    assert read(tmp_path / "paving.shp").iloc[0][["area_sqft", "citation"]].tolist() == [4_000, "384-11D(4)(b)[1]"]
    results(
        qgis_process("infiltrationexclusions", ORDINANCE="wales-384", SUBMITTAL=site, OUTPUT=tmp_path / "zones.geojson")
    )
    circles = {"community_well": math.pi * 400**2, "private_well": math.pi * 100**2, "karst": math.pi * 1000**2}
    assert read(tmp_path / "zones.geojson").set_index("reason").area_sqft.to_dict() == pytest.approx(circles, rel=5e-4)


def test_one_site_in_four_systems(tmp_path):
    documents = []
    for crs in (6609, 3071, 4326, 3857):
        results(
            qgis_process(
                "reviewsite",
                SUBMITTAL=submittal(tmp_path / f"{crs}.gpkg", crs, **sample_layers()),
                OUTPUT_FOLDER=tmp_path / str(crs),
            )
        )
        documents.append(json.loads((tmp_path / str(crs) / "findings.json").read_text()))
        assert read(tmp_path / str(crs) / "review.gpkg", "protective_areas").crs.to_epsg() == crs
    for first in documents:
        for second in documents:
            assert_same_findings(first, second, 2e-4)


def test_applicability_and_metrics(tmp_path):
    site = submittal(tmp_path / "site.gpkg", SITE=SQUARE, DISTURBANCE=box(0, 0, 100, 30), LAKES=box(0, 180, 99, 300))
    found = results(
        qgis_process(
            "applicability",
            SUBMITTAL=site,
            ORDINANCE="village-105",
            EARTHWORK_CY=11,
            OUTPUT=tmp_path / "table.csv",
            OUTPUT_JSON=tmp_path / "out.json",
        )
    )
    assert (
        found["EROSION_CONTROL"] == "required"
        and json.loads((tmp_path / "out.json").read_text())["facts"]["water_distance_ft"] == 150
    )
    assert read(tmp_path / "table.csv").set_index("citation").status["105-4(a)(1)d"] == "triggered"
    assert results(qgis_process("sitemetrics", SUBMITTAL=site))["DISTURBED_SQFT"] == 3_000


def bad_inputs(folder):
    frame(SQUARE).set_crs(None, allow_override=True).to_file(folder / "bare.shp")
    (folder / "junk.gpkg").write_text("not a GeoPackage")
    (folder / "pack.toml").write_text('extends = "wales-384"\ncolour = 1')
    return {
        "has no coordinate system": {"WETLANDS": folder / "bare.shp"},
        "is a Point, but LAKES takes polygon": {"LAKES": save(folder / "point.gpkg", Point(0, 0))},
        "junk.gpkg) cannot be read": {"STREAMS": folder / "junk.gpkg"},
        "site is empty": {"SITE": save(folder / "empty.gpkg", [])},
        "does not cover the site": {"DEM": dem(folder / "far.tif", lambda x, y: x, (9000, 9000, 9090, 9090))},
        "colour is not a key": {"RULE_PACK": folder / "pack.toml"},
        "Choose an ORDINANCE": {"ORDINANCE": None},
    }


def test_bad_input_gives_a_plain_message_and_no_review(tmp_path):
    site = save(tmp_path / "site.gpkg", SQUARE)
    for words, given in bad_inputs(tmp_path).items():
        done = qgis_process(
            "reviewsite", **{"SITE": site, "ORDINANCE": "wales-384", **given}, OUTPUT_FOLDER=tmp_path / "review"
        )
        assert done.returncode != 0 and words in done.stdout + done.stderr, done.stderr
        assert "Traceback" not in done.stdout + done.stderr and not (tmp_path / "review").exists()


def test_inputs_and_earlier_results_are_never_harmed(tmp_path):
    def hashes():
        return {
            path.name: hashlib.sha256(path.read_bytes()).digest()
            for path in tmp_path.rglob("*")
            if path.is_file() and path.suffix != ".npz"
        }

    site = shutil.copy(SAMPLE, tmp_path / "site.gpkg")
    results(qgis_process("reviewsite", SUBMITTAL=site, OUTPUT_FOLDER=tmp_path / "review"))
    before = hashes()
    assert before["site.gpkg"] == hashlib.sha256(SAMPLE.read_bytes()).digest()
    assert qgis_process("reviewsite", SUBMITTAL=site, RAINFALL_IN=99, OUTPUT_FOLDER=tmp_path / "review").returncode != 0
    assert (
        "one of the inputs"
        in qgis_process("protectiveareas", ORDINANCE="wales-384", SUBMITTAL=site, OUTPUT=site).stderr
    )
    assert hashes() == before


def test_the_example_model_chains_the_algorithms(tmp_path):
    ground = dem(tmp_path / "dem.tif", lambda x, y: 900 + 0.5 * (abs(x) - 5).clip(0, 20), (-200, -200, 200, 700), 1)
    inputs = {
        "ordinance": "wales-384",
        "streams": save(tmp_path / "streams.gpkg", LineString([(0, 0), (0, 500)])),
        "impervious": save(tmp_path / "paving.gpkg", box(55, 100, 200, 200)),
    }
    results(
        qgis_process(
            ROOT / "models" / "paving_near_streams.model3", dem=ground, **inputs, encroachments=tmp_path / "found.gpkg"
        )
    )
    assert read(tmp_path / "found.gpkg").area_sqft.sum() == pytest.approx(
        20 * 100, abs=100
    )  # the bank's top is at 25 ft


@pytest.mark.usefixtures("whitebox")
def test_ctrl_c_stops_a_run_and_leaves_nothing(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    ground = dem(tmp_path / "dem.tif", lambda x, y: 900 + 0.02 * y + 0.001 * x, (0, 0, 2000, 2000), 1)
    inputs = [
        f"DEM={ground}",
        f"SITE={save(tmp_path / 'site.gpkg', box(50, 50, 1950, 1950))}",
        f"OUTPUT={tmp_path / 'shed.gpkg'}",
    ]
    with subprocess.Popen(
        ["qgis_process", "run", "stormwater:subwatersheds", "--", *inputs], env={**os.environ, "TMPDIR": str(scratch)}
    ) as process:
        while process.poll() is None and not any(scratch.glob("stormwater-*/log")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) != 0
    assert not any(scratch.glob("stormwater-*")) and not (tmp_path / "shed.gpkg").exists()
