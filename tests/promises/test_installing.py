"""From the zip and from a clone, in a clean profile outside the checkout; and on the oldest QGIS."""

import configparser
import json
import os
import subprocess
import zipfile

import environments
import plugin_zip
import pytest

from stormwater_review.core.base.about import ROOT
from support import SAMPLE, by_id, qgis_process


@pytest.mark.parametrize("origin", ["zip", "clone"])
def test_the_demo_runs_in_a_clean_profile(tmp_path, origin):
    plugins = tmp_path / "config" / "profiles" / "default" / "python" / "plugins"
    name = "stormwater_review" if origin == "zip" else "any_folder_name"
    if origin == "zip":
        zipfile.ZipFile(plugin_zip.build(tmp_path)).extractall(plugins)
    else:
        subprocess.run(["git", "clone", "--quiet", ROOT, plugins / name], check=True)
    paths = [each for each in os.environ["PYTHONPATH"].split(os.pathsep) if each != os.environ["QGIS_PLUGINPATH"]]
    env = {
        **os.environ,
        "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path / "config"),
        "QGIS_PLUGINPATH": "",
        "PYTHONPATH": os.pathsep.join(paths),
    }
    assert qgis_process("reviewsite", env, tmp_path).returncode != 0  # not there until it is enabled
    subprocess.run(["qgis_process", "plugins", "enable", name], env=env, cwd=tmp_path, check=True, capture_output=True)
    done = qgis_process(
        "reviewsite",
        env,
        tmp_path,
        SUBMITTAL=plugins / name / "test_data" / SAMPLE.name,
        OUTPUT_FOLDER=tmp_path / "review",
    )
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in (tmp_path / "review").iterdir()) == [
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
    env = environments.variables(environments.build(environments.OLDEST))
    env |= {
        "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path / "config"),
        "PATH": env["PATH"].replace(os.environ["CONDA_PREFIX"], ""),
    }
    environments.enable_plugin(tmp_path / "config")
    done = qgis_process("reviewsite", env, SUBMITTAL=SAMPLE, OUTPUT_FOLDER=tmp_path / "review")
    assert done.returncode == 0, done.stderr
    document = json.loads((tmp_path / "review" / "findings.json").read_text())
    assert document["provenance"]["qgis"].startswith("3.40") and (tmp_path / "review" / "exhibit.pdf").exists()
    assert by_id(document)["384-11D(4)(b)[1]|highly susceptible wetland"]["status"] == "not_met"
    assert by_id(document)["384-11B(1)"]["missing"] == ["rasterio"] and "install" in " ".join(document["warnings"])
