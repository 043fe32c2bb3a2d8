"""The plugin object that QGIS loads. Headless, it only registers the provider."""

from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication

from ..processing.provider import StormwaterProvider

if TYPE_CHECKING:
    from .desk import Desk


class StormwaterReviewPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: StormwaterProvider | None = None
        self.desk: Desk | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = StormwaterProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from .desk import Desk

        self.initProcessing()
        self.desk = Desk(self._iface)

    def unload(self) -> None:
        if self.desk is not None:
            self.desk.close()
            self.desk = None
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider("stormwater")
            self._provider = None
