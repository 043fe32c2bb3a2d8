"""Takes a comment's place from the map: a click for a spot, or a drag round an area."""

from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransform, QgsGeometry, QgsPointXY, QgsProject
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QKeyEvent

from ..core.casefile.records import Outline

WGS_84 = "EPSG:4326"
_SPOT_PIXELS = 8
_DEGREE_DECIMALS = 7


class PlaceTool(QgsMapTool):
    """It ends, and gives the canvas its tool back, after one place, a right click or Esc."""

    # The outline, or None.
    ended = pyqtSignal(object)

    def __init__(self, canvas: QgsMapCanvas, band: QgsRubberBand) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._band = band
        self._before: QgsMapTool | None = None
        self._points: list[QgsPointXY] = []
        self._outline: Outline | None = None

    def start(self) -> None:
        self._before, self._points, self._outline = self.canvas().mapTool(), [], None
        self.canvas().setMapTool(self)
        self.canvas().setFocus()

    def _shape(self) -> QgsGeometry:
        """The ring is buffered and filled, so that a line that crosses itself still gives one valid polygon."""
        pixel, ring = self.canvas().mapUnitsPerPixel(), QgsGeometry.fromPolylineXY([*self._points, self._points[0]])
        box = ring.boundingBox()
        if max(box.width(), box.height()) < _SPOT_PIXELS * pixel:
            return QgsGeometry.fromPointXY(self._points[0]).buffer(_SPOT_PIXELS * pixel, 4)
        return ring.simplify(pixel).buffer(pixel, 1).removeInteriorRings()

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        self._points = [event.mapPoint()] if event.button() == Qt.MouseButton.LeftButton else []

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self._points:
            self._points.append(event.mapPoint())
            self._band.setToGeometry(self._shape(), None)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if self._points:
            self._points.append(event.mapPoint())
            shape, crs = self._shape(), self.canvas().mapSettings().destinationCrs()
            self._band.setToGeometry(shape, None)
            shape.transform(QgsCoordinateTransform(crs, QgsCoordinateReferenceSystem(WGS_84), QgsProject.instance()))
            self._outline = Outline(shape.asWkt(_DEGREE_DECIMALS).upper())
        self._end()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end()

    def _end(self) -> None:
        if self._before:
            self.canvas().setMapTool(self._before)
        else:
            self.canvas().unsetMapTool(self)

    def deactivate(self) -> None:
        """Also when the user takes another tool."""
        super().deactivate()
        self.ended.emit(self._outline)
