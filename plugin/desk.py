"""The menu, the toolbar and what they do."""

import shutil
import traceback
from collections.abc import Callable
from functools import partial
from html import escape
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsMessageLog,
    QgsProject,
    QgsUnitTypes,
)
from qgis.gui import QgsRubberBand
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QColor, QIcon
from qgis.PyQt.QtWidgets import QApplication, QDialog

from ..core.base import about
from ..core.casefile.records import Document
from ..core.errors import ReviewError
from ..core.report import names
from ..core.report.findings_file import read_document
from ..core.report.wording import attention
from .engineers_actions import EngineersActions
from .findings_panel import FindingsPanel
from .jobs import Job
from .open_projects import OpenProjects

if TYPE_CHECKING:
    from .choices import Choices
    from .office import Office

TITLE = "Stormwater Review"
_LEAST_VIEW_FT = 250


class Desk:
    """Dialogs and layers are imported when first used, so that QGIS starts no slower."""

    def __init__(self, iface: Any) -> None:
        self.iface, self.panel = iface, FindingsPanel(iface.mainWindow())
        self.dialog: Any = None
        self.job: Job | None = None
        self.office: Office | None = None
        self.document: Document | None = None
        self._parameters: dict[str, Any] = {}
        self.highlight = QgsRubberBand(iface.mapCanvas(), Qgis.GeometryType.Polygon)
        self.highlight.setStrokeColor(QColor("#000000"))
        self.highlight.setFillColor(QColor(240, 228, 66, 130))
        self.highlight.setWidth(3)
        self.menu, self.toolbar = iface.pluginMenu().addMenu(TITLE), iface.addToolBar(TITLE)
        self.toolbar.setObjectName("StormwaterReviewToolbar")
        self.projects = OpenProjects(self)
        self.actions = {}
        for text, icon, work in (
            ("Open applicant's files…", "applicant", self.projects.open_applicants_files),
            ("Open resubmittal…", "resubmittal", self.projects.open_resubmittal),
            ("Open review…", "folder", self.projects.open_review),
            ("Open sample site", "sample", self.open_sample),
            ("New submittal…", "submittal", self.new_submittal),
            ("Paste rows", "paste", self.paste_rows),
            ("Review site…", "review", self.projects.ask_for_review),
            ("Permits and inspections", "register", self.show_register),
            ("Settings…", "settings", self.show_settings),
            ("Help", "help", self.show_help),
        ):
            action = self.actions[text.rstrip("…")] = self.menu.addAction(
                QIcon(str(about.ROOT / "plugin" / "icons" / f"{icon}.svg")), text
            )
            action.triggered.connect(self._plainly(work))
            self.toolbar.addAction(action)
        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.panel.hide()
        self.engineer = EngineersActions(self)
        QgsProject.instance().aboutToBeCleared.connect(self._forget)
        self.projects.watch_project()

    def _forget(self) -> None:
        if self.job:
            self.job.abandon()
        if self.office:
            self.office.close()
            self.office = None
        if self.dialog:
            sip.delete(self.dialog)
        self.dialog, self.job, self.document, self._parameters = None, None, None, {}
        self.projects.forget()
        self.panel.show_review(None)

    def close(self) -> None:
        QgsProject.instance().aboutToBeCleared.disconnect(self._forget)
        self.projects.stop_watching()
        self._forget()
        self.iface.mapCanvas().scene().removeItem(self.highlight)
        self.iface.removeDockWidget(self.panel)
        self.iface.pluginMenu().removeAction(self.menu.menuAction())
        self.iface.mainWindow().removeToolBar(self.toolbar)
        for item in (self.highlight, self.panel, self.toolbar, self.menu):
            sip.delete(item)

    def tell(self, text: str, level: Qgis.MessageLevel = Qgis.MessageLevel.Info) -> None:
        self.iface.messageBar().pushMessage(
            TITLE, escape(text, quote=False), level, 0 if level == Qgis.MessageLevel.Critical else 8
        )

    def _plainly(self, work: Callable[[], object]) -> Callable[..., None]:
        """Errors go to the message bar in words, never to a Python error dialog."""

        def run(*_: object) -> None:
            try:
                work()
            except Exception as error:  # noqa: BLE001
                self._complain(str(error) if isinstance(error, ReviewError | OSError) else traceback.format_exc())

        return run

    def _complain(self, text: str) -> None:
        if "Traceback (most recent call last)" in text:
            QgsMessageLog.logMessage(text, TITLE, Qgis.MessageLevel.Critical, notifyUser=False)
            text = (
                f"Something unexpected went wrong ({text.strip().splitlines()[-1]}). The details are in the "
                "Log Messages panel."
            )
        self.tell(text, Qgis.MessageLevel.Info if text.startswith("Cancelled") else Qgis.MessageLevel.Critical)

    def _ask(self, dialog: QDialog, then: Callable[[], object] | None = None) -> None:
        if self.dialog:
            self.dialog.deleteLater()
        self.dialog = dialog
        if then:
            dialog.accepted.connect(self._plainly(then))
        dialog.open()

    def _start(
        self,
        algorithm: str,
        parameters: dict[str, Any],
        then: Callable[[], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        if self.job and self.job.running:
            raise ReviewError("A review is still running. Wait for it, or cancel it in the findings panel.")

        def finished(error: str | None) -> None:
            self.panel.set_busy(False)
            self._plainly(then if error is None else partial(failed or self._complain, error))()

        self.job = Job(algorithm, parameters, finished)
        self.job.feedback.progressChanged.connect(self.panel.show_progress)
        self.job.feedback.stepped.connect(self.panel.progress.setFormat)
        self.panel.set_busy(True)

    def _load_submittal(self, path: Path, advice: str) -> None:
        from .project_layers import load_submittal

        project = QgsProject.instance()
        was_empty, site = not project.mapLayers(), load_submittal(path)
        if was_empty:
            project.setCrs(site.crs())
        self.iface.setActiveLayer(site)
        if site.featureCount():
            # After QGIS has zoomed to the first layers of a project.
            QTimer.singleShot(50, self._plainly(partial(self._zoom, QgsGeometry.fromRect(site.extent()), site)))
        self.tell(advice)

    def open_sample(self) -> None:
        """A copy, so that it can be edited freely."""
        from .site_folders import documents_folder

        documents_folder().mkdir(parents=True, exist_ok=True)
        copies = (documents_folder() / f"sample_site{f'_{number}' * (number > 1)}.gpkg" for number in count(1))
        path = next(each for each in copies if not each.exists())
        shutil.copyfile(about.ROOT / "test_data" / "sample_site.gpkg", path)
        self._load_submittal(path, "The sample site is open. Now choose Review site.")

    def new_submittal(self) -> None:
        from .dialogs import NewSubmittalDialog

        def create() -> None:
            if not dialog.file.filePath():
                raise ReviewError("Choose a file name for the submittal.")
            path = Path(dialog.file.filePath().removesuffix(".gpkg") + ".gpkg")
            if path.exists():
                raise ReviewError(f"{path.name} already exists, and may hold someone's work. Choose another name.")
            advice = "Draw the site and the plan in these layers, then choose Review site."
            self._start(
                "newsubmittal",
                {"CRS": dialog.crs.crs(), "OUTPUT": str(path)},
                partial(self._load_submittal, path, advice),
            )

        self._ask(dialog := NewSubmittalDialog(self.iface.mainWindow()), create)

    def paste_rows(self) -> None:
        from .table_paste import paste_rows

        layer = self.iface.activeLayer()
        added = paste_rows(layer, QApplication.clipboard().text())
        self.tell(f"Added {added} row{'s' * (added != 1)} to {layer.name()}.", Qgis.MessageLevel.Success)

    def review(
        self, parameters: dict[str, Any], then: Callable[[], object] | None = None, choices: "Choices | None" = None
    ) -> None:
        """Without new choices, it is the open review that is run again."""
        from .project_layers import load_review

        parameters = self.projects.ready(parameters, choices)
        folder = Path(parameters["OUTPUT_FOLDER"])
        try:
            earlier = read_document(folder / names.FINDINGS)
        except ReviewError:
            earlier = None

        def show() -> None:
            self._parameters, self.document = parameters, read_document(folder / names.FINDINGS)
            load_review(folder / names.GEOPACKAGE, self.document["site"])
            self.projects.reviewed(self.document, choices)
            self.panel.show_review(self.document, earlier)
            self.tell(f"Reviewed. {len(attention(self.document))} findings need attention.", Qgis.MessageLevel.Success)
            if then:
                then()

        self._start("reviewsite", parameters, show)
        self.panel.setUserVisible(True)

    @property
    def _folder(self) -> Path:
        return Path(self._parameters["OUTPUT_FOLDER"])

    def _zoom(self, shape: QgsGeometry, layer: Any) -> None:
        canvas, box = self.iface.mapCanvas(), shape.boundingBox()
        to_canvas = QgsCoordinateTransform(layer.crs(), QgsProject.instance().crs(), QgsProject.instance())
        least = _LEAST_VIEW_FT * QgsUnitTypes.fromUnitToUnitFactor(Qgis.DistanceUnit.Feet, layer.crs().mapUnits())
        box.grow(max(0.2 * max(box.width(), box.height()), (least - max(box.width(), box.height())) / 2))
        canvas.setExtent(to_canvas.transformBoundingBox(box))
        canvas.refresh()

    def edit_layout(self) -> None:
        from .layout_editor import edit_layout

        edit_layout(self.iface, self._folder, self.tell)

    def show_register(self) -> None:
        from .office import Office

        self.office = self.office or Office(self)
        self.office.show()

    def show_settings(self) -> None:
        from .settings_dialog import SettingsDialog

        def take() -> None:
            self.projects.take_settings()
            if self.office:
                self.office.refresh_soon()

        self._ask(SettingsDialog(self.iface.mainWindow()), take)

    def show_help(self) -> None:
        from .dialogs import HelpDialog

        self._ask(HelpDialog(self.iface.mainWindow()))
