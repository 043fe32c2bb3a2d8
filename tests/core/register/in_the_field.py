"""An inspector's day in QGIS without the plugin. Arguments: the provider, the layers' source, and a folder."""

import json
import sys
from pathlib import Path

from qgis.core import QgsApplication, QgsProject, QgsVectorLayer, QgsVectorLayerUtils
from qgis.gui import QgsAttributeEditorContext, QgsAttributeForm, QgsEditorWidgetWrapper, QgsGui
from qgis.PyQt.QtCore import QByteArray, QDate
from qgis.PyQt.QtGui import QColor, QImage
from qgis.PyQt.QtWidgets import QLabel

provider, source, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
application = QgsApplication([], True)
application.initQgis()
QgsGui.editorWidgetRegistry().initEditors()
layers = {
    name: QgsVectorLayer(source.replace("TABLE", name), name, provider)
    for name in ("projects", "facilities", "outfalls", "events")
}
QgsProject.instance().addMapLayers(list(layers.values()))
events, seen = layers["events"], {}


def opened(feature, mode):
    form = QgsAttributeForm(events, feature)
    form.setMode(mode)
    form.setFeature(feature)
    form.resize(640, 760)
    form.show()
    application.processEvents()
    return form, {each.field().name(): each for each in form.findChildren(QgsEditorWidgetWrapper)}


def words(form):
    application.processEvents()
    return " ".join(each.text() for each in form.findChildren(QLabel) if each.isVisible())


def choose(box, text):
    box.widget().setCurrentIndex(box.widget().findText(text))


events.startEditing()
form, boxes = opened(QgsVectorLayerUtils.createFeature(events), QgsAttributeEditorContext.Mode.AddFeatureMode)
choose(boxes["event"], "Inspection by the municipality")
seen["needs a project"] = not boxes["project"].isValidConstraint() and boxes["project"].isBlockingCommit()
choose(boxes["project"], "Mill Pond")
seen["blocking"] = [name for name, box in boxes.items() if box.isBlockingCommit()]
seen["editable when new"] = boxes["project"].widget().isVisible()
seen["at first"] = words(form)
today = boxes["date"].value()
boxes["date"].widget().setDate(QDate.currentDate().addDays(1))
boxes["until"].widget().setDate(QDate.currentDate().addDays(-1))
seen["with doubtful dates"] = words(form)
form.grab().save(str(folder / "questioned.png"))
form.changeAttribute("date", today)
boxes["until"].widget().clear()
photo = QImage(400, 240, QImage.Format.Format_RGB32)
photo.fill(QColor("#a58963"))
photo.save(str(folder / "photo.jpg"))
form.changeAttribute("photo", QByteArray((folder / "photo.jpg").read_bytes()))
form.changeAttribute("note", "Silt fence <b> is down")
seen["saved"] = form.save() and events.commitChanges()

events.startEditing()
stored = max(events.getFeatures(), key=lambda each: each["fid"])
form, boxes = opened(stored, QgsAttributeEditorContext.Mode.SingleEditMode)
seen["when stored"], seen["editable when stored"] = words(form), boxes["project"].widget().isVisible()
picture = form.grab().toImage()
picture.save(str(folder / "stored.png"))
column = (picture.pixelColor(200, y) for y in range(picture.height()))
seen["photo's height"] = sum(abs(each.red() - 0xA5) + abs(each.blue() - 0x63) < 9 for each in column)
events.changeAttributeValue(stored.id(), events.fields().indexOf("note"), "All was well")
seen["changed"], seen["refusal"] = events.commitChanges(), " ".join(events.commitErrors())
events.rollBack()
events.startEditing()
seen["plugin"] = [name for name in sys.modules if "stormwater" in name]
print(json.dumps(seen), flush=True)
sys.stdin.read()  # holds the register open
