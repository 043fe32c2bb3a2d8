"""The part of Settings that finds the terrain tools."""

from html import escape

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFormLayout, QLabel, QWidget

from ..core.errors import ReviewError
from ..core.inputs.formats.surface_files import rasterio_step
from ..core.terrain.programs import find_whitebox
from ..processing import settings


class TerrainSettings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.program, self.status = QgsFileWidget(), QLabel()
        self.program.setFilePath(settings.recall(settings.WHITEBOX))
        self.program.lineEdit().setPlaceholderText("Found automatically if blank")
        self.status.setWordWrap(True)
        self.status.setTextFormat(Qt.TextFormat.RichText)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        form = QFormLayout(self)
        form.addRow(self.status)
        form.addRow("WhiteboxTools program", self.program)
        self.program.fileChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        step = rasterio_step()
        try:
            whitebox = f"<b>WhiteboxTools: found.</b> {escape(str(find_whitebox(self.program.filePath())))}"
        except ReviewError as error:
            whitebox = f"<b>WhiteboxTools: not found.</b> {escape(str(error))}"
        rasterio = f"<b>rasterio: not found.</b> {escape(step)}" if step else "<b>rasterio: found.</b>"
        self.status.setText(
            "<p>Terrain work needs these two. Without them, the rest of a review still "
            f"runs.</p><p>{rasterio}</p><p>{whitebox}</p>"
        )

    def save(self) -> None:
        settings.remember(settings.WHITEBOX, self.program.filePath())
