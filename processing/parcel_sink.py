"""Writes parcels or pipes with their own fields: through Arrow from file to GeoPackage, else one by one."""

import importlib.util
from collections.abc import Iterator
from itertools import islice
from typing import Any, Protocol

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsField, QgsFields, QgsGeometry, QgsVectorLayer, QgsWkbTypes

from ..core.base.progress import stop_if_cancelled
from ..core.errors import ReviewError
from ..core.inputs.formats.gdal_sources import GdalSource
from ..core.inputs.formats.wkb import storable
from ..core.inputs.sources import Source
from ..core.results import LINE, OUTPUTS, Output
from ..core.workflows.county.screening import Screening, own_names
from .run import Run
from .sinks import fields_of

_BATCH = 10_000


class Findings(Protocol):
    """Our values for the features of a source."""

    @property
    def source(self) -> Source: ...

    def columns(self, ids: np.ndarray) -> dict[str, np.ndarray]: ...


def _wkb(geometry: QgsGeometry, kind: Qgis.WkbType) -> bytes | None:
    shapes = geometry.coerceToType(kind) if geometry.type() == QgsWkbTypes.geometryType(kind) else []
    return bytes((shapes[0] if len(shapes) == 1 else geometry).asWkb()) if shapes else None


def _as_screened(run: Run, layer_name: str, screening: Findings) -> Any:
    """QGIS would open a zip, a KML or a shapefile of no stated encoding in its own way, and see other rows or text."""
    source = screening.source
    if isinstance(source, GdalSource) and (source.encoding or source.location.startswith("/vsi")):
        layer = QgsVectorLayer(f"{source.location}|layername={source.layer_name}", "parcels", "ogr")
        if source.encoding:
            layer.setProviderEncoding("windows-1252")
        return layer if layer.isValid() else None
    return run.source(layer_name)


def write_parcels(run: Run, screening: Screening) -> dict[str, Any]:
    return write_with_own_fields(run, "OUTPUT", "PARCELS", screening, OUTPUTS["parcels"])


def write_with_own_fields(
    run: Run, sink_name: str, layer_name: str, screening: Findings, output: Output, only: list[int] | None = None
) -> dict[str, Any]:
    """`only` holds the ids to write, if not all."""
    sink, wanted = run.sinks[sink_name], set(only or ())
    if not sink.destination:
        return {}
    if (
        sink.path
        and sink.is_geopackage
        and isinstance(screening.source, GdalSource)
        and importlib.util.find_spec("pyarrow")
    ):
        from ..core.workflows.county.parcel_file import write_parcel_file

        write_parcel_file(run.staging.file(sink.path), screening.source, output, screening.columns, only, run.progress)
        run.style_on_loading(sink.destination, output.name)
        return {sink_name: sink.destination}

    def stream() -> str:
        parcels, fields = _as_screened(run, layer_name, screening), QgsFields()
        if parcels is None:
            raise ReviewError(
                f"{screening.source.name} cannot be copied to this output. Save it as a GeoPackage first."
            )
        for field, name in zip(parcels.fields(), own_names(parcels.fields().names(), output)):
            renamed = QgsField(field)
            renamed.setName(name)
            fields.append(renamed)
        fields.extend(fields_of(output))
        kind = (
            parcels.wkbType()
            if QgsWkbTypes.geometryType(parcels.wkbType()) == Qgis.GeometryType.Polygon
            else Qgis.WkbType.MultiPolygon
        )
        if output.geometry == LINE:
            is_line = QgsWkbTypes.geometryType(parcels.wkbType()) == Qgis.GeometryType.Line
            kind = QgsWkbTypes.multiType(parcels.wkbType()) if is_line else Qgis.WkbType.MultiLineString

        def rows() -> Iterator[tuple[bytes | None, list[Any]]]:
            features = (
                parcels.getFeatures()
                if isinstance(parcels, QgsVectorLayer)
                else parcels.getFeatures(
                    QgsFeatureRequest(), Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
                )
            )
            kept = (each for each in features if only is None or each.id() in wanted)
            while batch := list(islice(kept, _BATCH)):
                stop_if_cancelled(run.progress)
                columns = screening.columns(np.array([feature.id() for feature in batch]))
                ours = zip(
                    *([value if value == value else None for value in each.tolist()] for each in columns.values())
                )
                for feature, values, problem in zip(batch, ours, columns.get("problem", [None] * len(batch))):
                    wkb = _wkb(feature.geometry(), kind)
                    yield storable(wkb) if problem else wkb, [*feature.attributes(), *values]

        return sink.stream(output, fields, kind, screening.source.crs_wkt, rows())

    return {sink_name: run.progress.in_qgis(stream)}
