"""Opens the exhibit in QGIS's layout designer, and keeps each edit in the project's folder."""

from collections.abc import Callable
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsProject, QgsRectangle
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QTimer

from ..core.errors import ReviewError
from ..core.report import names
from ..core.report.review_file import exhibit_plan
from ..processing import saved_layout
from ..processing.plain_layout import build_layout
from .project_layers import load_review

PLAIN = "Back to the plain layout"
_FOLDER = "stormwater_review_folder"
_PAUSE_MS = 400


class LayoutEditor(QObject):
    """It lives as long as its layout, which is in the QGIS project only while the designer is open."""

    def __init__(self, iface: Any, folder: Path, tell: Callable[[str], None]) -> None:
        project, self.plan = QgsProject.instance(), exhibit_plan(folder / names.GEOPACKAGE)
        layers = load_review(folder / names.GEOPACKAGE, self.plan["title"])
        layout, told, self.replaces_misfit = build_layout(project, self.plan, layers), list[str](), False
        saved_layout.mark_extents(layout)
        if (folder / names.LAYOUT).exists():
            try:
                layout, told = saved_layout.restore(layout, folder, self.plan, layers)
            except saved_layout.Misfit as error:
                told, self.replaces_misfit = [str(error).partition(" Choose Edit")[0]], True
        saved_layout.mark(layout, self.plan, layers)
        titles = (f"{layout.name()}{f' ({number})' * (number > 1)}" for number in count(1))
        layout.setName(next(title for title in titles if not project.layoutManager().layoutByName(title)))
        layout.setProperty(_FOLDER, str(folder))
        project.layoutManager().addLayout(layout)
        super().__init__(layout)
        self.layout, self.folder, self.tell = layout, folder, tell
        self.ids = {name: layer.id() for name, layer in layers.items()}
        self.designer = iface.openLayoutDesigner(layout)
        self.pause = QTimer(self)
        self.pause.setSingleShot(True)
        self.pause.setInterval(_PAUSE_MS)
        self.pause.timeout.connect(self._save)
        layout.undoStack().stack().indexChanged.connect(self._edited)
        iface.layoutDesignerWillBeClosed.connect(self._closing)
        self.is_open = True
        self.designer.actionsToolbar().addAction(PLAIN).triggered.connect(self._back_to_plain)
        for text in (f"Your edits are kept, and the next review's {names.EXHIBIT} uses them.", *told):
            self._say(text, Qgis.MessageLevel.Info)

    def _say(self, text: str, level: Qgis.MessageLevel) -> None:
        self.designer.messageBar().pushMessage(escape(text, quote=False), level, 0)

    def _edited(self) -> None:
        if self.is_open:
            self.pause.start()

    def _save(self) -> None:
        self.pause.stop()
        try:
            if not _overlap(exhibit_plan(self.folder / names.GEOPACKAGE)["site_bounds"], self.plan["site_bounds"]):
                raise ReviewError("its folder now holds another site")
            if self.replaces_misfit:
                saved_layout.put_away(self.folder)
                self.replaces_misfit = False
            saved_layout.save(self.layout, self.ids, self.folder)
        except (ReviewError, OSError) as error:
            self.tell(text := f"The layout could not be kept in {self.folder}: {error}")
            self._say(text, Qgis.MessageLevel.Critical)

    def _back_to_plain(self) -> None:
        if self.pause.isActive():
            self._save()
        try:
            saved_layout.put_away(self.folder)
        except OSError as error:
            self._say(str(error), Qgis.MessageLevel.Critical)
            return
        self.tell(f"The next review's exhibit has the plain layout. Any that you saved is in {names.EARLIER_LAYOUTS}.")
        self.designer.close()

    def _closing(self, designer: Any) -> None:
        if self.is_open and designer == self.designer:
            if self.pause.isActive():
                self._save()
            self.is_open, layout = False, self.layout
            layout.setProperty(_FOLDER, None)
            manager = QgsProject.instance().layoutManager()
            QTimer.singleShot(_PAUSE_MS, lambda: sip.isdeleted(layout) or manager.removeLayout(layout))


def _overlap(one: list[float], other: list[float]) -> bool:
    return QgsRectangle(*one).intersects(QgsRectangle(*other))


def edit_layout(iface: Any, folder: Path, tell: Callable[[str], None]) -> None:
    """One designer for a project, so that two cannot save over each other."""
    for layout in QgsProject.instance().layoutManager().printLayouts():
        if layout.property(_FOLDER) == str(folder):
            iface.openLayoutDesigner(layout)
            return
    LayoutEditor(iface, folder, tell)
