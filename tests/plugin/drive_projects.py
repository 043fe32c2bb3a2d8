"""Runs inside the QGIS desktop, by `qgis --code`: two applicants in one village, and a project that is moved."""

from driving import FOLDER, files_read, iface, layer_groups, message, open_files, press_ok, project, reviewed, run
from qgis.core import Qgis, QgsSettings, QgsVectorLayer


def county(name):
    return project.addMapLayer(QgsVectorLayer(f"{FOLDER / 'county.gpkg'}|layername={name}", name))


def take_in(desk, action, path):
    open_files(desk, action, path)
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
    take_in(desk, "Open applicant's files", FOLDER / "work" / "round-1" / "plan.gpkg")
    dialog = desk.dialog
    assert dialog.village.currentData() == "Wales" and "Wetlands" in dialog.widgets["WETLANDS"].currentText()
    dialog.folder.setFilePath(str(FOLDER / "work" / "review"))
    for name, text in (("PROJECT_NAME", "First"), ("ADDRESSEE", "A Firm"), ("RECEIVED_DATE", "2026-12-14")):
        dialog.widgets[name].setText(text)
    press_ok(desk, "first")
    reviewed(desk)
    assert desk.parameters["ENGINEER"] == "A. Engineer" and "LAKES" not in files_read(desk)
    assert desk.document["facts"]["disturbed_sqft"] == 270 * 280
    assert project.write(str(FOLDER / "work" / "desk.qgz"))


def move_and_resubmit(desk):
    project.clear()
    moved = (FOLDER / "work").rename(FOLDER / "moved")
    assert desk.document is None and project.read(str(moved / "desk.qgz"))
    assert desk.document["site"] == "First" and desk.folder == moved / "review" and desk.panel.isVisible(), message()
    desk.panel.again.click()
    reviewed(desk)
    assert layer_groups() == ["Applicant: round-1/plan.gpkg", "Review: First"], layer_groups()
    desk.actions["Review site"].trigger()
    assert desk.dialog.widgets["RECEIVED_DATE"].text() == "2026-12-14"
    desk.dialog.reject()

    take_in(desk, "Open resubmittal", moved / "round-2" / "plan.gpkg")
    dialog = desk.dialog
    assert dialog.widgets["ADDRESSEE"].text() == "A Firm" and "last round also had: wetlands" in dialog.found.text()
    press_ok(desk)
    assert dialog.isVisible()  # it wants the new date
    dialog.widgets["RECEIVED_DATE"].setText("2027-01-11")
    press_ok(desk, "resubmittal")
    reviewed(desk)
    assert desk.folder == moved / "review" and desk.document["facts"]["disturbed_sqft"] == 190 * 280
    assert layer_groups() == ["Applicant: round-2/plan.gpkg", "Review: First"], layer_groups()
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
    reviewed(desk)
    folder = desk.folder
    assert not {"MAPPING", "SUBMITTAL"} & desk.parameters.keys() and folder != FOLDER / "moved" / "review"
    assert "county.gpkg" in files_read(desk)["WETLANDS"]
    assert project.write() and project.read(project.fileName())
    desk.panel.again.click()
    reviewed(desk)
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
    assert layer_groups() == ["Applicant: round-2/plan.gpkg", "Review: First"], message()
    desk.panel.again.click()
    reviewed(desk)
    assert desk.parameters["RECEIVED_DATE"] == "2027-01-11"


run(add_a_village, first_round, move_and_resubmit, another_site, open_a_folder)
