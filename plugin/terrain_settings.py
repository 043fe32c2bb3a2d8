"""The part of Settings that finds and installs the terrain tools."""

from html import escape

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFileDialog, QFormLayout, QHBoxLayout, QLabel, QProgressBar, QPushButton, QWidget

from ..core.errors import ReviewError
from ..core.inputs.formats.rasterio_loading import has_rasterio
from ..core.land.terrain.programs import find_whitebox
from ..processing import settings
from .jobs import Job

_MISSING = (
    "<b>rasterio is missing.</b> Watersheds, slopes and earthwork need it; the rest of a review runs without. "
    "<b>Install</b> downloads it, about 40 MB, into your QGIS profile. That needs no administrator."
)


def _label(text_format: Qt.TextFormat) -> QLabel:
    label = QLabel()
    label.setWordWrap(True)
    label.setTextFormat(text_format)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


class TerrainSettings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.program, self.busy = QgsFileWidget(), QProgressBar()
        self.status, self.outcome = _label(Qt.TextFormat.RichText), _label(Qt.TextFormat.PlainText)
        self.install, self.stop = QPushButton("Install"), QPushButton("Stop")
        self.from_folder, self.to_folder = QPushButton("Install from a folder…"), QPushButton("Save to a folder…")
        self.program.setFilePath(settings.recall(settings.WHITEBOX))
        self.program.lineEdit().setPlaceholderText("Optional. Found automatically if blank")
        self.busy.setRange(0, 0)
        form = QFormLayout(self)
        form.addRow(self.status)
        form.addRow(self._row(self.install, self.busy, self.stop))
        form.addRow(self.outcome)
        form.addRow("For a computer with no network", self._row(self.to_folder, self.from_folder))
        form.addRow("WhiteboxTools program", self.program)
        self.install.clicked.connect(lambda: self.start({}))
        self.from_folder.clicked.connect(lambda: self._ask_for("INSTALL_FROM", "Folder of the saved terrain tools"))
        self.to_folder.clicked.connect(lambda: self._ask_for("SAVE_TO", "Folder in which to save the terrain tools"))
        self.stop.clicked.connect(lambda: self.job and self.job.cancel())
        self.program.fileChanged.connect(self._check)
        self._check()

    @staticmethod
    def _row(*widgets: QWidget) -> QHBoxLayout:
        row = QHBoxLayout()
        for each in widgets:
            row.addWidget(each)
        row.addStretch()
        return row

    def _check(self) -> None:
        is_running, is_there = bool(self.job and self.job.running), has_rasterio()
        try:
            program = find_whitebox(self.program.filePath())
            engine = f"Flow is routed by {f'WhiteboxTools, at {program}' if program else 'the plugin itself'}."
        except ReviewError as error:
            engine = str(error)
        self.status.setText(
            f"<p>{'<b>rasterio is installed.</b>' if is_there else _MISSING}</p><p>{escape(engine)}</p>"
        )
        for button in (self.install, self.from_folder):
            button.setEnabled(not (is_running or is_there))
        self.to_folder.setEnabled(not is_running)
        self.busy.setVisible(is_running)
        self.stop.setVisible(is_running)

    def _ask_for(self, parameter: str, title: str) -> None:
        if folder := QFileDialog.getExistingDirectory(self, title):
            self.start({parameter: folder})

    def start(self, parameters: dict[str, str]) -> None:
        def finished(error: str | None) -> None:
            saved = parameters.get("SAVE_TO")
            self.outcome.setText(error or (f"Saved in {saved}." if saved else "Installed. QGIS needs no restart."))
            self._check()

        self.job = Job("installterraintools", parameters, finished)
        self.job.feedback.stepped.connect(self.outcome.setText)
        self._check()

    def abandon(self) -> None:
        if self.job:
            self.job.abandon()

    def save(self) -> None:
        settings.remember(settings.WHITEBOX, self.program.filePath())
