"""The small dialogs: a new submittal, a decision and help."""

from html import escape

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QTextBrowser, QWidget

from ..core.base import about
from ..core.casefile.decisions import VERDICTS
from ..core.casefile.records import FindingEntry
from ..core.report.wording import status_words
from ..processing import settings
from .site_folders import documents_folder
from .widgets import Dialog, column, crs_box, drop_down, file_box, paragraph


class NewSubmittalDialog(Dialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent, "New submittal", "Create")
        path = str(documents_folder() / "submittal.gpkg")
        self.file, self.crs = file_box(path, "GeoPackage (*.gpkg)", mode=QgsFileWidget.StorageMode.SaveFile), crs_box()
        note = paragraph(
            "One file with every layer that a review reads, to draw in or to hand to an applicant. A "
            "layer left empty is reported as not checked, until you say that there are none."
        )
        self.lay_out_form(note, ("Save as", self.file), ("Coordinate system", self.crs))


class DecisionDialog(Dialog):
    def __init__(self, parent: QWidget | None, finding: FindingEntry) -> None:
        super().__init__(parent, "Record a decision", "Record")
        earlier = finding["decision"]
        self.verdict = drop_down(VERDICTS.items(), earlier["verdict"] if earlier else None)
        self.reason = QPlainTextEdit(earlier["reason"] if earlier else "")
        self.engineer = QLineEdit(settings.recall(settings.ENGINEER))
        what = paragraph(
            f"<b>{escape(finding['title'])}</b> (§ {escape(finding['citation'])})<br>{escape(finding['explanation'])}"
            f"<p>The computed status, <b>{status_words(finding).lower()}</b>, stays as it is. Your decision is "
            "printed beside it, as yours.</p>"
        )
        self.lay_out_form(what, ("Decision", self.verdict), ("Reason", self.reason), ("Engineer", self.engineer))
        self.reason.textChanged.connect(self._need_a_reason)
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
        column(self, self.browser, buttons)
