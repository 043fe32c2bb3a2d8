"""Features as QGIS shows them: filters, selections, unsaved edits, memory layers and databases."""

import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsProcessingFeatureSource, QgsRectangle
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, QTime, QVariant

from ..core.base.arrays import objects
from ..core.inputs.formats.census import Boxes
from ..core.inputs.formats.gdal_sources import GdalSource
from ..core.inputs.formats.memory import MemorySource
from ..core.inputs.sources import Bounds, Records, Remark, Source, joined, refuse_doubted_empty

_READ_WHOLE_UP_TO = 5_000
# Files that can be cut short, be one page, or hold domains.
_SAY_OF_THEMSELVES = (".shp", ".gpkg", ".gdb", ".json", ".geojson", ".gml")


def plain(value: Any) -> Any:
    """A Qt value as Python's own."""
    if isinstance(value, QVariant):
        return None if value.isNull() else value.value()
    if isinstance(value, QDateTime | QDate | QTime):
        convert = (
            "toPyDateTime" if isinstance(value, QDateTime) else "toPyDate" if isinstance(value, QDate) else "toPyTime"
        )
        return getattr(value, convert)() if value.isValid() else None
    return bytes(value) if isinstance(value, QByteArray) else value


class QgisSource:
    def __init__(self, features: QgsProcessingFeatureSource, name: str, crs_wkt: str, path: Path | None) -> None:
        self.features, self.name, self.crs_wkt, self.path, self.layer_name = features, name, crs_wkt, path, ""
        self.field_names = features.fields().names()
        self.remarks: list[Remark] = []
        self.domains: dict[str, dict[str, str]] = {}
        self._count, box = features.featureCount(), features.sourceExtent()
        self._extent = None if box.isNull() else (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())
        self._boxes: Boxes | None = None
        self._lock = threading.Lock()

    def settled(self, layer: str | int) -> Source:
        """`layer` is which one of the file it is, if it is in one.

        A small layer is read at once, since QGIS only estimates the count and extent of a filtered one."""
        if self.path and self.path.suffix.lower() in _SAY_OF_THEMSELVES:
            stored = GdalSource(str(self.path), layer, self.name)
            self.remarks, self.domains = [each for each in stored.remarks if each.is_doubt], stored.domains
        if self._count <= _READ_WHOLE_UP_TO:
            held = MemorySource.holding(self)
            refuse_doubted_empty(held)
            return held
        if self.path:  # QGIS takes a file's word for its count, extent and index
            self._boxes = Boxes.of(self.batches([]))
            self._count, self._extent = len(self._boxes.ids), self._boxes.extent()
        return self

    def count(self) -> int:
        return self._count

    def extent(self) -> Bounds | None:
        return self._extent

    def batches(self, fields: Sequence[str], bounds: Bounds | None = None, size: int = 20_000) -> Iterator[Records]:
        request, found = QgsFeatureRequest(), []
        if bounds:
            request.setFilterRect(QgsRectangle(*bounds))
        for batch in self._fetch(request, fields, size):
            found.append(batch.ids)
            yield batch
        if bounds and self._boxes and len(missed := self._boxes.missed(bounds, found)):
            for batch in self._fetch(QgsFeatureRequest().setFilterFids(missed.tolist()), fields, size):
                yield batch.take(np.isin(batch.ids, missed))  # a filter expression displaces the ids

    def _fetch(self, request: QgsFeatureRequest, fields: Sequence[str], size: int) -> Iterator[Records]:
        indices = [self.field_names.index(name) for name in fields]
        request.setSubsetOfAttributes(indices)
        features = self.features.getFeatures(request, Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks)
        while rows := [
            (each.id(), bytes(each.geometry().asWkb()), each.attributes()) for each in islice(features, size)
        ]:
            columns = {name: objects([plain(row[2][index]) for row in rows]) for name, index in zip(fields, indices)}
            yield Records(
                np.array([row[0] for row in rows], dtype=np.int64), objects([row[1] or None for row in rows]), columns
            )

    def read(self, fields: Sequence[str], bounds: Bounds | None = None) -> Records:
        with self._lock:
            return joined(list(self.batches(fields, bounds)), fields)
