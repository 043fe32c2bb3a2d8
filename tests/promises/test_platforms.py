"""QGIS 4 and the macOS QGIS 3.40, of which no build runs here."""

import configparser
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import check_qt6
import environments
import pytest
from qgis.gui import QgsMessageBar

import stormwater_review
from stormwater_review.core.base.about import ROOT
from support import qgis

_HEADER = """from typing import Any
from qgis.core import Qgis, QgsField, QgsMapLayer, QgsProcessing, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QVariant
from qgis.PyQt.QtWidgets import QAction, QComboBox, QDialog, QLabel, QMessageBox
def planted(unknown: Any, layer: QgsMapLayer) -> None:
"""
_FAULTS = [
    "from PyQt5.QtCore import QObject",
    "from qgis.PyQt.QtCore import QRegExp",
    "from qgis.PyQt.QtWidgets import QUndoStack",
    "from qgis.PyQt.QtWebKit import QWebSettings",
    "from qgis.core import QgsComposition",
    "Qt.AlignLeft",
    "QMessageBox.Yes",
    "QgsMapLayer.VectorLayer",
    "QgsProcessing.TypeVectorPolygon",
    "QDialog().exec_()",
    "QLabel().fontMetrics().width('a')",
    "QLabel().setAlignment(1)",
    "QComboBox().activated[str]",
    "QgsField('a', QVariant.String)",
    "QVariant()",
    "int(Qt.CheckState.Checked)",
    "unknown.exec_()",
    "unknown.toTime_t()",
    "QgsProject.instance().fileInfo()",
    "layer.setAbstract('a')",
]
_SOUND = [
    "QAction().setShortcutContext(Qt.ShortcutContext.WidgetShortcut)",
    "QDateTime(QDate(2020, 1, 1).startOfDay())",
    "layer.featureCount()",
    "int(QgsVectorLayer().geometryType()) == Qgis.GeometryType.Polygon",
    "unknown.messageBar()",
]


def skip_unless_built(spec):
    try:
        return environments.build(spec)
    except subprocess.CalledProcessError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{spec.name} could not be built")


def test_the_check_for_qgis_4_finds_every_planted_fault_and_none_of_ours(tmp_path):
    skip_unless_built(check_qt6.SPEC)
    for name in check_qt6.CHECKED:
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "plugin" / "planted.py").write_text(_HEADER + "".join(f"    {each}\n" for each in _FAULTS + _SOUND))
    found = check_qt6.faults(tmp_path)
    assert [each for each in found if "planted.py" not in each] == []
    lines = {int(each.split(":")[1]) - _HEADER.count("\n") - 1 for each in found}
    assert {(_FAULTS + _SOUND)[line] for line in lines} == set(_FAULTS)


def test_qgis_4_is_let_in():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    assert metadata["general"]["qgisMaximumVersion"] == "4.99"


def test_on_python_3_9_the_plugin_loads_and_says_what_is_needed():
    python = environments.python_of(skip_unless_built(ROOT / "tools" / "environment-python39.yml"))
    script = "import stormwater_review as s; p = s.classFactory(None); p.initProcessing(); p.unload()"
    env = {**os.environ, "PYTHONPATH": os.environ["QGIS_PLUGINPATH"]}
    done = subprocess.run([python, "-B", "-c", script], env=env, capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("\n") == 1, done.stderr
    assert "has Python 3.9, and the plugin needs 3.11" in done.stderr and "QGIS 3.44" in done.stderr


def test_on_an_old_python_the_desktop_keeps_the_advice_in_view(monkeypatch):
    qgis()
    bar = QgsMessageBar()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 9, 5))
        stormwater_review.classFactory(SimpleNamespace(messageBar=lambda: bar)).initGui()
    assert "has Python 3.9" in bar.currentItem().text() and bar.currentItem().duration() == 0
