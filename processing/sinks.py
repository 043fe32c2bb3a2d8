"""Writes core's tables to Processing's destinations, styled. A file is written beside its place and swapped in."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ..core.about import STYLES
from ..core.errors import ReviewError
from ..core.report.outputs import Output
from ..core.report.spreadsheets import as_text
from ..core.report.vector_files import Stored, write_geopackage

_TYPES = {
    str: QMetaType.Type.QString,
    float: QMetaType.Type.Double,
    int: QMetaType.Type.LongLong,
    bool: QMetaType.Type.Bool,
}
Rows = Iterable[tuple[bytes | None, list[Any]]]


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: Path) -> None:
        super().__init__()
        self._style = style

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        layer.loadNamedStyle(str(self._style))
        layer.triggerRepaint()


# QGIS keeps only the C++ half of a post-processor alive.
_stylers: list[_Styler] = []


def style_on_loading(context: QgsProcessingContext, destination: str, style: str) -> None:
    path = STYLES / f"{style}.qml"
    if path.exists() and context.willLoadLayerOnCompletion(destination):
        _stylers[:] = [*_stylers[-50:], _Styler(path)]
        context.layerToLoadOnCompletionDetails(destination).setPostProcessor(_stylers[-1])


def fields_of(output: Output) -> QgsFields:
    fields = QgsFields()
    for name, kind in output.columns.items():
        fields.append(QgsField(name, _TYPES[kind]))
    return fields


def is_file(destination: str) -> bool:
    return bool(Path(destination).suffix) and ":" not in os.path.splitdrive(destination)[1].partition("/")[0]


class Sink:
    """One output layer. `scratch_for` gives the staging folder for a file's own folder."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, name: str, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> None:
        self._algorithm, self._name, self._parameters, self._context = algorithm, name, parameters, context
        wanted = parameters.get(name) is not None
        given = getattr(parameters.get(name), "sink", None)
        text = str(given.staticValue() if given else parameters.get(name))
        self.destination = (
            algorithm.parameterAsOutputLayer(parameters, name, context)
            if wanted and text != "TEMPORARY_OUTPUT"
            else text * wanted
        )
        self.path = Path(self.destination) if self.destination and is_file(self.destination) else None

    def write(self, layer: Stored, scratch_for: Callable[[Path], Path]) -> str:
        if self.path and self.path.suffix.lower() == ".gpkg":
            write_geopackage(scratch_for(self.path.parent) / self.path.name, [layer], self.path.stem)
            return self.destination
        kind = QgsWkbTypes.parseType(layer.output.geometry) if layer.output.geometry else Qgis.WkbType.NoGeometry
        return self.stream(layer.output, fields_of(layer.output), kind, layer.crs_wkt, layer.rows, scratch_for)

    def stream(
        self,
        output: Output,
        fields: QgsFields,
        kind: Qgis.WkbType,
        crs_wkt: str,
        rows: Rows,
        scratch_for: Callable[[Path], Path],
    ) -> str:
        crs, destination = QgsCoordinateReferenceSystem.fromWkt(crs_wkt), self.destination
        if self.path:
            staged = scratch_for(self.path.parent) / self.path.name
            sink = QgsProcessingUtils.createFeatureSink(str(staged), self._context, fields, kind, crs)[0]
            if output.symbols and self.path.suffix.lower() != ".csv":
                staged.with_suffix(".qml").write_bytes((STYLES / f"{output.name}.qml").read_bytes())
        else:
            sink, destination = self._algorithm.parameterAsSink(
                self._parameters, self._name, self._context, fields, kind, crs
            )
        is_csv = self.path is not None and self.path.suffix.lower() == ".csv"
        for wkb, values in rows:
            feature, geometry = QgsFeature(fields), QgsGeometry()
            feature.setAttributes([as_text(value) for value in values] if is_csv else values)
            if wkb:
                geometry.fromWkb(wkb)
                feature.setGeometry(geometry)
            if not sink.addFeature(feature):
                raise ReviewError(f"{output.title} could not be written: {sink.lastError()}")
        if not sink.flushBuffer() and sink.lastError():
            raise ReviewError(f"{output.title} could not be written: {sink.lastError()}")
        del sink  # closes the file
        style_on_loading(self._context, destination, output.name)
        return destination
