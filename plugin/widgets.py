"""The parts from which dialogs and panels are put together."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from qgis.core import QgsCoordinateReferenceSystem, QgsProject
from qgis.gui import QgsFileWidget, QgsMessageBar, QgsProjectionSelectionWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

_USUAL_CRS = "EPSG:6609"
Part: TypeAlias = QWidget | QLayout


def paragraph(text: str = "", is_html: bool = True) -> QLabel:
    label = QLabel(text)
    label.setWordWrap(True)
    label.setTextFormat(Qt.TextFormat.RichText if is_html else Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def drop_down(options: Iterable[tuple[Any, str]], chosen: Any = None) -> QComboBox:
    """Each option is a value and its words. The first is shown if `chosen` is not among them."""
    box = QComboBox()
    for value, words in options:
        box.addItem(words, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box


def file_box(path: str = "", kinds: str = "", hint: str = "", mode: Any = None) -> QgsFileWidget:
    box = QgsFileWidget()
    box.setStorageMode(QgsFileWidget.StorageMode.GetFile if mode is None else mode)
    box.setFilter(kinds)
    box.setFilePath(path)
    box.lineEdit().setPlaceholderText(hint)
    return box


def crs_box() -> QgsProjectionSelectionWidget:
    box, own = QgsProjectionSelectionWidget(), QgsProject.instance().crs()
    box.setCrs(own if own.isValid() and not own.isGeographic() else QgsCoordinateReferenceSystem(_USUAL_CRS))
    return box


def _fill(layout: QBoxLayout, parts: Iterable[Part], stretched: Part | None) -> QBoxLayout:
    for part in parts:
        if isinstance(part, QLayout):
            layout.addLayout(part, int(part is stretched))
        else:
            layout.addWidget(part, int(part is stretched))
    return layout


def row(*parts: Part, stretched: Part | None = None) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, stretched)


def column(owner: QWidget, *parts: Part, stretched: Part | None = None) -> QBoxLayout:
    return _fill(QVBoxLayout(owner), parts, stretched)


def add_rows(form: QFormLayout, *rows: tuple[str | None, Part] | Part) -> QFormLayout:
    """A row with no label takes both columns, and one whose label is None takes the second."""
    for labelled in rows:
        form.addRow(*labelled if isinstance(labelled, tuple) else [labelled])
    return form


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    return area


def warn(messages: QgsMessageBar, error: Exception) -> None:
    messages.clearWidgets()
    messages.pushWarning("", str(error))


class Dialog(QDialog):
    """With Cancel, and an OK button that is named for its action. A subclass lays out `buttons`."""

    def __init__(self, parent: QWidget | None, title: str, action: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.ok, self.cancel = self.buttons.button(standard.Ok), self.buttons.button(standard.Cancel)
        self.ok.setText(action)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def lay_out_form(self, *rows: tuple[str | None, Part] | Part) -> None:
        self.setMinimumWidth(600)
        form = add_rows(QFormLayout(), *rows)
        column(self, form, self.buttons, stretched=form)
