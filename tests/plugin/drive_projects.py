"""Runs inside the QGIS desktop, by `qgis --code`: two applicants in one village, and a project that is moved."""

import os
import traceback
from pathlib import Path

import qgis.utils
from qgis.core import Qgis, QgsProject, QgsSettings, QgsVectorLayer
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDialogButtonBox

FOLDER, iface, project = Path(os.environ["DRIVE_FOLDER"]), qgis.utils.iface, QgsProject.instance()
python_errors = []


def message():
    return " ".join(item.text() for item in iface.messageBar().items())


def press_ok(desk, name=None):
    if name:
        QTest.qWait(200)
        desk.dialog.grab().save(str(FOLDER / f"{name}.png"))
    iface.messageBar().clearWidgets()
    desk.dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()


def finish(desk):
    assert desk.job and desk.job.running, message()
    iface.messageBar().clearWidgets()
    while desk.job.running:
        QTest.qWait(100)
    assert "Reviewed." in message(), message()


def files_read(desk):
    return {each["layer"]: str(each) for each in desk.document["provenance"]["inputs"]}


def groups():
    return sorted(each.name() for each in project.layerTreeRoot().findGroups())


def county(name):
    return project.addMapLayer(QgsVectorLayer(f"{FOLDER / 'county.gpkg'}|layername={name}", name))


def open_files(desk, action, path):
    desk.actions[action].trigger()
    desk.dialog.path.setText(str(path))
    press_ok(desk, "files")
    press_ok(desk)
    assert desk.dialog.windowTitle() == "Review site", message()


def add_a_village(desk):
    from stormwater_review.plugin.choices import without_password

    assert "secret" not in without_password("postgres://user='a' password='the secret' https://a:secret@host/")
    old = f"{FOLDER / 'work' / 'round-1' / 'plan.gpkg'}|layername=Wetlands"
    QgsSettings().setValue("stormwater_review/layers/LAKES", old)
    inventory = county("inventory")
    desk.actions["Settings"].trigger()
    desk.dialog.engineer.setText("A. Engineer")
    desk.dialog.add.click()
    (form,) = desk.dialog.forms
    form.name.setText("Wales")
    form.ordinance.choose("wales-384", "")
    assert not any(each.sources() for each in form.layers.values()) and form.layers["LAKES"].findData([old]) > 0
    assert form.layers["WETLANDS"].choose([inventory.id()])
    form.holidays.setText("Christmas")
    press_ok(desk)
    assert desk.dialog.isVisible()
    form.holidays.setText("2026-12-25")
    desk.dialog.messages.clearWidgets()
    press_ok(desk, "settings")
    project.clear()


def first_round(desk):
    open_files(desk, "Open applicant's files", FOLDER / "work" / "round-1" / "plan.gpkg")
    dialog = desk.dialog
    assert dialog.village.currentData() == "Wales" and "Wetlands" in dialog.widgets["WETLANDS"].currentText()
    dialog.folder.setFilePath(str(FOLDER / "work" / "review"))
    for name, text in (("PROJECT_NAME", "First"), ("ADDRESSEE", "A Firm"), ("RECEIVED_DATE", "2026-12-14")):
        dialog.widgets[name].setText(text)
    press_ok(desk, "first")
    finish(desk)
    assert desk._parameters["ENGINEER"] == "A. Engineer" and "LAKES" not in files_read(desk)
    assert desk.document["facts"]["disturbed_sqft"] == 270 * 280
    assert project.write(str(FOLDER / "work" / "desk.qgz"))


def move_and_resubmit(desk):
    project.clear()
    moved = (FOLDER / "work").rename(FOLDER / "moved")
    assert desk.document is None and project.read(str(moved / "desk.qgz"))
    assert desk.document["site"] == "First" and desk._folder == moved / "review" and desk.panel.isVisible(), message()
    desk.panel.again.click()
    finish(desk)
    assert groups() == ["Applicant: round-1/plan.gpkg", "Review: First"], groups()
    desk.actions["Review site"].trigger()
    assert desk.dialog.widgets["RECEIVED_DATE"].text() == "2026-12-14"
    desk.dialog.reject()

    open_files(desk, "Open resubmittal", moved / "round-2" / "plan.gpkg")
    dialog = desk.dialog
    assert dialog.widgets["ADDRESSEE"].text() == "A Firm" and "last round also had: wetlands" in dialog.found.text()
    press_ok(desk)
    assert dialog.isVisible()  # it wants the new date
    dialog.widgets["RECEIVED_DATE"].setText("2027-01-11")
    press_ok(desk, "resubmittal")
    finish(desk)
    assert desk._folder == moved / "review" and desk.document["facts"]["disturbed_sqft"] == 190 * 280
    assert groups() == ["Applicant: round-2/plan.gpkg", "Review: First"], groups()
    iface.mainWindow().grab().save(str(FOLDER / "desk.png"))


def another_site(desk):
    lots = county("lots")
    project.addMapLayer(QgsVectorLayer(f"{FOLDER / 'moved' / 'round-1' / 'plan.gpkg'}|layername=Wetlands", "Wetlands"))
    lots.selectByIds([2])
    iface.setActiveLayer(lots)
    desk.actions["Review site"].trigger()
    dialog = desk.dialog
    assert not any(each.sources() for each in dialog.choices) and not dialog.widgets["ADDRESSEE"].text()
    dialog.widgets["PROJECT_NAME"].setText("Second")
    press_ok(desk, "parcel")
    finish(desk)
    folder = desk._folder
    assert not {"MAPPING", "SUBMITTAL"} & desk._parameters.keys() and folder != FOLDER / "moved" / "review"
    assert "county.gpkg" in files_read(desk)["WETLANDS"]
    assert project.write() and project.read(project.fileName())
    desk.panel.again.click()
    finish(desk)
    assert desk.document["facts"]["site_sqft"] == 60_000
    iface.setActiveLayer(project.mapLayersByName("lots")[0])
    desk.actions["Review site"].trigger()
    assert desk.dialog.selected.isChecked() and desk.dialog.widgets["PROJECT_NAME"].text() == "Second"
    desk.dialog.reject()
    project.clear()
    folder.rename(folder.with_name("elsewhere"))
    assert project.read(str(FOLDER / "moved" / "desk.qgz"), Qgis.ProjectReadFlag.DontResolveLayers)
    assert desk.document is None and "is missing" in message(), message()


def open_a_folder(desk):
    project.clear()
    desk.actions["Open review"].trigger()
    desk.dialog.path.setText(str(FOLDER / "moved" / "review"))
    press_ok(desk, "open-review")
    assert groups() == ["Applicant: round-2/plan.gpkg", "Review: First"], message()
    desk.panel.again.click()
    finish(desk)
    assert desk._parameters["RECEIVED_DATE"] == "2027-01-11"


def main():
    qgis.utils.showException = lambda *error, **_: python_errors.append("".join(traceback.format_exception(*error[:3])))
    outcome = "passed"
    try:
        iface.mainWindow().setGeometry(0, 0, 1500, 900)
        for story in (add_a_village, first_round, move_and_resubmit, another_site, open_a_folder):
            story(qgis.utils.plugins["stormwater_review"].desk)
        assert not python_errors
    except Exception:  # noqa: BLE001 - the test outside reads it
        outcome = traceback.format_exc() + message() + "".join(python_errors)
        iface.mainWindow().grab().save(str(FOLDER / "failure.png"))
    (FOLDER / "outcome.txt").write_text(outcome)
    os._exit(0)


QTimer.singleShot(500, main)
