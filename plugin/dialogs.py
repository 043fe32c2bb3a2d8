"""The small dialogs: a new submittal, a decision and help."""

from html import escape

from qgis.core import QgsCoordinateReferenceSystem, QgsProject
from qgis.gui import QgsFileWidget, QgsProjectionSelectionWidget
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from ..core.base import about
from ..core.casefile.decisions import VERDICTS
from ..core.casefile.records import FindingEntry
from ..core.report.wording import status_words
from ..processing import settings
from .site_folders import documents_folder

_USUAL_CRS = "EPSG:6609"


def _paragraph(text: str = "") -> QLabel:
    label = QLabel(text)
    label.setWordWrap(True)
    label.setTextFormat(Qt.TextFormat.RichText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


class _Form(QDialog):
    def __init__(self, parent: QWidget | None, title: str, action: str, rows: list[tuple[str, QWidget]]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(600)
        form, buttons = (
            QFormLayout(),
            QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel),
        )
        for label, widget in rows:
            if label:
                form.addRow(label, widget)
            else:
                form.addRow(widget)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(action)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(form, 1)
        layout.addWidget(buttons)


class NewSubmittalDialog(_Form):
    def __init__(self, parent: QWidget | None) -> None:
        file, crs, own = QgsFileWidget(), QgsProjectionSelectionWidget(), QgsProject.instance().crs()
        file.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        file.setFilter("GeoPackage (*.gpkg)")
        file.setFilePath(str(documents_folder() / "submittal.gpkg"))
        crs.setCrs(own if own.isValid() and not own.isGeographic() else QgsCoordinateReferenceSystem(_USUAL_CRS))
        note = _paragraph(
            "One file with every layer that a review reads, to draw in or to hand to an applicant. A "
            "layer left empty is reported as not checked, until you say that there are none."
        )
        super().__init__(parent, "New submittal", "Create", [("", note), ("Save as", file), ("Coordinate system", crs)])
        self.file, self.crs = file, crs


class DecisionDialog(_Form):
    def __init__(self, parent: QWidget | None, finding: FindingEntry) -> None:
        verdict, reason, engineer = QComboBox(), QPlainTextEdit(), QLineEdit(settings.recall(settings.ENGINEER))
        for name, words in VERDICTS.items():
            verdict.addItem(words, name)
        if earlier := finding["decision"]:
            verdict.setCurrentIndex(verdict.findData(earlier["verdict"]))
            reason.setPlainText(earlier["reason"])
        what = _paragraph(
            f"<b>{escape(finding['title'])}</b> (§ {escape(finding['citation'])})<br>{escape(finding['explanation'])}"
            f"<p>The computed status, <b>{status_words(finding).lower()}</b>, stays as it is. Your decision is "
            "printed beside it, as yours.</p>"
        )
        super().__init__(
            parent,
            "Record a decision",
            "Record",
            [("", what), ("Decision", verdict), ("Reason", reason), ("Engineer", engineer)],
        )
        self.verdict, self.reason, self.engineer = verdict, reason, engineer
        reason.textChanged.connect(self._need_a_reason)
        self._need_a_reason()

    def _need_a_reason(self) -> None:
        self.ok.setEnabled(bool(self.reason.toPlainText().strip()))


class HelpDialog(QDialog):
    """The manual that ships with the plugin, so that it needs no network."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Stormwater Review {about.version()}")
        self.resize(980, 720)
        self.browser = QTextBrowser()
        self.browser.setSource(QUrl.fromLocalFile(str(about.ROOT / "docs" / "first-review.md")))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton("Back", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(self.browser.backward)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.browser)
        layout.addWidget(buttons)
