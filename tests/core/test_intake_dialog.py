"""The intake dialog, driven as an engineer would, offscreen and in a profile of its own."""

import os
import subprocess
import sys
from pathlib import Path

from shapely import box

from support import submittal

SCRIPT = """
import sys
from pathlib import Path
from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from stormwater_review.core.inputs.mappings import load_mappings
from stormwater_review.plugin.intake_dialog import IntakeDialog

folder = Path(sys.argv[1])
application = QgsApplication([], True, str(folder / "profile"))
application.initQgis()


def row(dialog, *names):
    item = dialog.tree.invisibleRootItem()
    for name in names:
        item = next(each for each in map(item.child, range(item.childCount())) if each.text(0).startswith(name))
    return item


def choose(dialog, text, *names, column=1):
    box = dialog.tree.itemWidget(row(dialog, *names), column)
    assert box.findText(text) >= 0, text
    box.setCurrentIndex(box.findText(text))
    application.processEvents()


first = IntakeDialog(None, folder / "a.gpkg")
first.show()
assert first.firm.currentText() == "" and "Not read: Zed" in first.status.text()
choose(first, "Practices", "Zed")
choose(first, "Kind", "Zed", "K ")
choose(first, "detention", "Zed", "K ", "WP")
choose(first, "Greatest water depth (ft)", "Zed", "D ")
choose(first, "m", "Zed", "D ", column=2)
row(first, "Zed", "K ", "old").setCheckState(0, Qt.CheckState.Unchecked)
first.firm.setEditText("Smith & Sons / <b>")
first.ok.click()
assert first.layers == {"Property": "SITE", "Zed": "PRACTICES"}
assert first.mapping_path.is_relative_to(folder / "profile")
text, zed = first.mapping_path.read_text(), load_mappings(first.mapping_path).layers["Zed"]
assert (zed.fields, zed.units) == ({"K": "kind", "D": "depth_ft"}, {"D": "m"})
assert (zed.values["K"]["WP"], zed.keep) == ("detention", {"K": {"WP": True, "old": False}})

second = IntakeDialog(None, folder / "b.gpkg")
assert second.firm.currentText() == "Smith & Sons / <b>"
second.ok.click()
assert load_mappings(second.mapping_path).layers["Zed"] == zed

third = IntakeDialog(None, folder / "b.gpkg")
choose(third, "Lakes", "Zed")
third.ok.click()
assert third.layers["Zed"] == "LAKES" and first.mapping_path.read_text() == text
print("driven")
"""


def test_choices_are_kept_for_the_firm_and_each_plan_has_its_own_copy(tmp_path):
    ponds = [(box(0, 0, 50, 50), {"K": "WP", "D": 2}), (box(60, 0, 90, 50), {"K": "old", "D": 1})]
    for name in "ab":
        submittal(tmp_path / f"{name}.gpkg", Property=box(0, 0, 400, 400), Zed=ponds)
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path / "profile")}
    done = subprocess.run(
        [sys.executable, "-u", "-c", SCRIPT, tmp_path], env=environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert "driven" in done.stdout, done.stderr
    assert len(list(Path(tmp_path, "profile").rglob("firms/*.toml"))) == 1
