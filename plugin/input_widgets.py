"""A widget for each of a review's inputs, made from its declaration."""

from typing import Any

from qgis.gui import QgsCheckableComboBox, QgsFileWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QLineEdit, QWidget

from ..core.inputs.options import SETTINGS
from ..core.inputs.spec import LAYERS, RASTERS, Kind
from .layer_choice import LayerChoice


def widget_for(name: str) -> QWidget:
    if name in LAYERS or name in RASTERS:
        return LayerChoice(name)
    spec = SETTINGS[name.lower()]
    if spec.kind is Kind.FILE:
        return QgsFileWidget()
    if spec.kind not in (Kind.CHOICE, Kind.LIST):
        return QLineEdit()
    box = QgsCheckableComboBox() if spec.kind is Kind.LIST else QComboBox()
    for value in (*[None] * (spec.kind is Kind.CHOICE), *(each for each in spec.values if each != "auto")):
        box.addItem((value or "not given").replace("_", " "), value)
    return box


def value_in(widget: QWidget) -> Any:
    if isinstance(widget, QgsCheckableComboBox):
        return widget.checkedItemsData()
    if isinstance(widget, QComboBox):
        return widget.currentData()
    return widget.filePath() if isinstance(widget, QgsFileWidget) else widget.text().strip()


def set_value(widget: QWidget, value: Any) -> None:
    if isinstance(widget, QgsCheckableComboBox):
        for index in range(widget.count()):
            checked = widget.itemData(index) in (value or ())
            widget.setItemCheckState(index, Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)
    elif isinstance(widget, QComboBox):
        widget.setCurrentIndex(max(widget.findData(value), 0))
    else:
        (widget.setFilePath if isinstance(widget, QgsFileWidget) else widget.setText)(value or "")


def hint(widget: QWidget, text: str) -> None:
    """What a blank will mean."""
    if isinstance(widget, QLineEdit):
        widget.setPlaceholderText(text)
    elif isinstance(widget, QgsCheckableComboBox):
        widget.setDefaultText(text.replace("not given", "none"))
    elif isinstance(widget, QComboBox):
        widget.setItemText(0, text)
