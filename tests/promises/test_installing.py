"""From the zip and from a clone, in a clean profile outside the checkout; and on the oldest QGIS."""

import configparser
import json
import os
import subprocess
import zipfile

import docx
import environments
import ezdxf
import openpyxl
import plugin_zip
import pytest

from stormwater_review.core.base.about import ROOT
from support import EAST, NORTH, SAMPLE, by_id, qgis_process


def stock_qgis(folder):
    """QGIS 3.40 with a fresh profile, in a Python that has only what QGIS ships."""
    env = environments.with_profile(environments.variables(environments.build(environments.OLDEST)), folder / "config")
    env["PATH"] = env["PATH"].replace(os.environ["CONDA_PREFIX"], "")
    for module in ("docx", "openpyxl", "ezdxf", "rasterio"):
        tried = subprocess.run(["python", "-c", f"import {module}"], env=env, capture_output=True, text=True)
        assert f"No module named '{module}'" in tried.stderr
    return env


@pytest.mark.parametrize("origin", ["zip", "clone"])
def test_a_review_with_its_letter_in_a_fresh_profile(tmp_path, origin):
    plugins, env = tmp_path / "config" / "profiles" / "default" / "python" / "plugins", stock_qgis(tmp_path)
    name = "stormwater_review" if origin == "zip" else "any_folder_name"
    if origin == "zip":
        zipfile.ZipFile(plugin_zip.build(tmp_path)).extractall(plugins)
    else:
        subprocess.run(["git", "clone", "--quiet", ROOT, plugins / name], check=True)
    drawing = ezdxf.new(units=2)
    drawing.modelspace().add_circle((EAST, NORTH), 100, {"layer": "SITE"})
    drawing.saveas(tmp_path / "plan.dxf")
    book = openpyxl.Workbook()
    for row in (["practice", "elevation_ft", "area_sqft"], ["Pond", 900, 4000], ["Pond", 905, 9000]):
        book.active.append(row)
    book.save(tmp_path / "stages.xlsx")
    drawn = {"SITE": tmp_path / "plan.dxf", "SOURCE_CRS": "EPSG:6609"}
    assert qgis_process("reviewsite", env, tmp_path).returncode != 0  # not there until it is enabled
    subprocess.run(["qgis_process", "plugins", "enable", name], env=env, cwd=tmp_path, check=True, capture_output=True)
    if origin == "clone":
        said = qgis_process("sitemetrics", env, tmp_path, **drawn).stderr
        assert "package ezdxf" in said and "press Install" in said and "Traceback" not in said
        done = qgis_process("installterraintools", env, tmp_path)
        if "could not be reached" in done.stderr and not os.environ.get("CI"):
            pytest.skip("pip's index cannot be reached")
        assert done.returncode == 0, done.stderr
    given = {"STAGE_AREAS": tmp_path / "stages.xlsx", "ORDINANCE": "wales-384", "SKIP_EXHIBIT": True}
    done = qgis_process("reviewsite", env, tmp_path, **drawn, **given, OUTPUT_FOLDER=tmp_path / "drawn")
    assert done.returncode == 0, done.stderr
    sample = plugins / name / "test_data" / SAMPLE.name
    done = qgis_process("reviewsite", env, tmp_path, SUBMITTAL=sample, OUTPUT_FOLDER=tmp_path / "review")
    assert done.returncode == 0, done.stderr
    assert any("384-11" in each.text for each in docx.Document(tmp_path / "review" / "letter.docx").paragraphs)
    assert sorted(path.name for path in (tmp_path / "review").iterdir()) == [
        ".findings.json.written",
        ".lock",
        "constraints.dxf",
        "exhibit.pdf",
        "findings.json",
        "letter.docx",
        "plan.gpkg",
        "report.html",
        "review.gpkg",
    ]


def test_the_zip_keeps_the_repositorys_rules(tmp_path):
    path = plugin_zip.build(tmp_path)
    with zipfile.ZipFile(path) as archive:
        names, metadata = archive.namelist(), configparser.ConfigParser()
        metadata.read_string(archive.read("stormwater_review/metadata.txt").decode())
    licensed = {name.split("/")[2].partition(".dist-info")[0] for name in names if "-info/" in name and "LICEN" in name}
    assert licensed == {pin.replace("-", "_").replace("==", "-") for pin in plugin_zip.LIBRARIES.pins.split()}
    assert "stormwater_review/test_data/sample_register.gpkg" in names
    assert path.stat().st_size < 25e6 and {name.partition("/")[0] for name in names} == {"stormwater_review"}
    assert {f"stormwater_review/{name}" for name in ("LICENSE", "__init__.py", metadata["general"]["icon"])} <= set(
        names
    )
    assert [
        name
        for name in names
        if "/." in name or "__pycache__" in name or name.endswith((".exe", ".so", ".dll", ".pyc"))
    ] == []
    assert all(
        metadata["general"][key]
        for key in (
            "name",
            "description",
            "about",
            "version",
            "qgisMinimumVersion",
            "author",
            "email",
            "repository",
            "tracker",
        )
    )


def test_qgis_3_40_without_the_terrain_tools(tmp_path):
    env = stock_qgis(tmp_path)
    plugin_zip.install(tmp_path / "config")
    done = qgis_process("reviewsite", env, SUBMITTAL=SAMPLE, OUTPUT_FOLDER=tmp_path / "review")
    assert done.returncode == 0, done.stderr
    document = json.loads((tmp_path / "review" / "findings.json").read_text())
    assert document["provenance"]["qgis"].startswith("3.40") and (tmp_path / "review" / "exhibit.pdf").exists()
    assert by_id(document)["384-11D(4)(b)[1]|highly susceptible wetland"]["status"] == "not_met"
    assert by_id(document)["384-11B(1)"]["missing"] == ["rasterio"] and "install" in " ".join(document["warnings"])
