"""Layers of GIS files and databases, read through GDAL."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, ogr, osr

from ...base.arrays import objects
from ...errors import ReviewError
from ..sources import Bounds, Records, Remark, joined
from . import census, paging, shapefile

# A GML file would otherwise get a .gfs written beside it, and its schema fetched. With @, other drivers ignore them.
_OPEN_OPTIONS = ("@WRITE_GFS=NO", "@DOWNLOAD_SCHEMA=NO")
# Besides GeoPackage, the formats that can keep a spatial index apart from their features.
_INDEXED = ("ESRI Shapefile", "OpenFileGDB", "SQLite", "MapInfo File")
_UNREADABLE = "Check the file, or export it again."


@contextmanager
def gdal_errors(message: str, way_out: str = "") -> Iterator[None]:
    """Turn GDAL's errors into ours for one block, without changing its mode for the rest of QGIS."""
    try:
        with gdal.ExceptionMgr(), ogr.ExceptionMgr(), osr.ExceptionMgr(), gdal.quiet_errors():
            yield
    except RuntimeError as error:
        raise ReviewError(f"{message}: {str(error).rstrip('.')}. {way_out}".strip()) from error


def column_values(column: Any) -> np.ndarray:
    """An Arrow column as Python values, with None for nulls."""
    items = column.tolist()
    return objects([item.decode("utf-8", "replace") if isinstance(item, bytes) else item for item in items])


def _domains(dataset: Any, layer: Any) -> dict[str, dict[str, str]]:
    found = {}
    for field in layer.schema:
        domain = field.GetDomainName() and dataset.GetFieldDomain(field.GetDomainName())
        if domain and domain.GetDomainType() == ogr.OFDT_CODED:
            found[field.GetName()] = {code: label for code, label in domain.GetEnumeration().items() if label}
    return found


class GdalSource:
    """One layer of a file or database. Each read takes a handle of its own, so any thread may use it.

    Layers of one file can share their `idle` handles."""

    def __init__(
        self, location: str, layer: str | int, name: str, crs_wkt: str | None = None, idle: list[Any] | None = None
    ) -> None:
        self.location, self._layer, self.name = location, layer, name
        self.path = Path(location) if os.path.exists(location) else None
        self._held = [] if idle is None else idle
        self._checking_index = threading.RLock()
        self.remarks: list[Remark] = []
        # Set where the file's own word on its encoding is missing or wrong.
        self.encoding = ""
        if shp := self._shapefile():
            self._check_shapefile(shp)
        with self._handles() as (dataset, opened):
            reference = opened.GetSpatialRef()
            stored = reference.ExportToWkt(["FORMAT=WKT2_2019"]) if reference else ""
            self.crs_wkt = stored if crs_wkt is None else crs_wkt
            self.layer_name = opened.GetName()
            self.field_names = [each.GetName() for each in opened.schema]
            self.domains = _domains(dataset, opened)
            self._driver = dataset.GetDriver().GetDescription()
            self._cached_count = opened.GetFeatureCount() if self._driver == "GPKG" else None
            # A WFS counts the features of every type that it sent.
            layers = map(dataset.GetLayer, range(dataset.GetLayerCount())) if self._driver == "GML" else ()
            others = sum(each.GetFeatureCount() for each in layers if each.GetName() != self.layer_name)
        self.remarks += paging.page_doubts(location, lambda: self.count() + others)

    def _shapefile(self) -> str | None:
        if self.location.lower().endswith(".shp"):
            return self.location
        if os.path.isdir(self.location) or self.location.lower().endswith((".dbf", ".shx")):
            with self._handles() as (dataset, layer):
                files = dataset.GetFileList() or []
                return next(
                    (each for each in files if Path(each).name.lower() == f"{layer.GetName().lower()}.shp"), None
                )
        return None

    def _check_shapefile(self, shp: str) -> None:
        self.remarks += shapefile.check_parts(shp, self.name)
        with self._handles() as (_, layer):
            stated = layer.GetMetadataItem("SOURCE_ENCODING", "SHAPEFILE") or ""
        if stated.upper() in ("", "UTF-8") and not shapefile.is_utf8(shp):
            self.encoding, self._held = "CP1252", []
            self.remarks.append(
                Remark("has text that is not UTF-8, and names no other encoding; it was read as Windows-1252.")
            )

    @contextmanager
    def _handles(self) -> Iterator[tuple[Any, Any]]:
        with gdal_errors(f"{self.name} cannot be read", _UNREADABLE):
            # Formats with no index, such as GeoJSON, are parsed on opening; so an idle handle is used again.
            try:
                dataset = self._held.pop()
            except IndexError:
                options = [*_OPEN_OPTIONS, *([f"ENCODING={self.encoding}"] if self.encoding else [])]
                dataset = gdal.OpenEx(self.location, gdal.OF_VECTOR, open_options=options)
            layer = dataset.GetLayer(self._layer)
            if layer is None:
                raise RuntimeError(f"it has no layer {self._layer}")
            yield dataset, layer
            self._held.append(dataset)

    def release(self) -> None:
        """Windows lets nobody replace the file while a handle is idle. A later read opens it again."""
        self._held.clear()

    @contextmanager
    def opened(self) -> Iterator[Any]:
        is_stale = self._cached_count is not None and self._cached_count != self.count()
        with self._handles() as (_, layer):
            # Unless there is a filter, GDAL plans a GeoPackage's batches by its cached count.
            if is_stale:
                layer.SetAttributeFilter("1 = 1")
            yield layer

    @cached_property
    def _boxes(self) -> census.Boxes:
        if self._driver != "GPKG":
            return census.Boxes.of(self.batches([]))
        with self._handles() as handles:
            return census.unindexed(*handles)

    @cached_property
    def _census(self) -> tuple[int, Bounds | None]:
        if self._driver != "GPKG":
            return len(self._boxes.ids), self._boxes.extent()
        with self._handles() as handles:
            return census.geopackage_census(*handles)

    def count(self) -> int:
        return self._census[0]

    def extent(self) -> Bounds | None:
        return self._census[1]

    def batches(self, fields: Sequence[str], bounds: Bounds | None = None, size: int = 20_000) -> Iterator[Records]:
        with self._checking_index:  # or every thread would make the same pass over the whole layer
            unsure = self._boxes if bounds and self._driver in ("GPKG", *_INDEXED) else None
        with self.opened() as layer:
            # GDAL looks these up in any case, so ignoring NAME could lose Name.
            kept = {name.lower() for name in fields}
            layer.SetIgnoredFields([name for name in self.field_names if name.lower() not in kept])
            if bounds is None:
                layer.SetSpatialFilter(None)
            else:
                layer.SetSpatialFilterRect(*bounds)
            layer.ResetReading()
            id_column, geometry = layer.GetFIDColumn() or "OGC_FID", layer.GetGeometryColumn() or "wkb_geometry"
            found = []
            for batch in layer.GetArrowStreamAsNumPy([f"MAX_FEATURES_IN_BATCH={size}"]):
                ids = np.array(batch[id_column], dtype=np.int64)
                wkb = batch[geometry].tolist() if geometry in batch else [None] * len(ids)
                found.append(ids)
                yield Records(ids, objects(wkb), {name: column_values(batch[name]) for name in fields})
            if bounds and unsure and len(ids := unsure.missed(bounds, found)):
                layer.SetSpatialFilter(None)
                rows = [layer.GetFeature(each) for each in ids.tolist()]
                columns = {
                    name: objects([row.GetField(self.field_names.index(name)) for row in rows]) for name in fields
                }
                yield Records(ids, objects([bytes(row.GetGeometryRef().ExportToIsoWkb()) for row in rows]), columns)

    def read(self, fields: Sequence[str], bounds: Bounds | None = None) -> Records:
        return joined(list(self.batches(fields, bounds)), fields)


def layer_names(location: str, what: str) -> list[str]:
    with gdal_errors(f"{what} cannot be read", _UNREADABLE):
        dataset = gdal.OpenEx(location, gdal.OF_VECTOR | gdal.OF_RASTER, open_options=list(_OPEN_OPTIONS))
        return [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]
