"""Writes parcels or pipes to a GeoPackage through Arrow, with their own fields and shapes untouched."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow
from osgeo import ogr

from ...base.progress import Progress, stop_if_cancelled
from ...inputs.formats.gdal_sources import GdalSource
from ...inputs.formats.wkb import as_multipolygon, storable
from ...report.vector_files import editing, embed_styles, field_definition, new_geopackage, reference, style_of
from ...results import LINE, Output
from .screening import own_names


def _as_multiline(wkb: bytes | None) -> bytes | None:
    return wkb and bytes(ogr.ForceToMultiLineString(ogr.CreateGeometryFromWkb(wkb)).ExportToIsoWkb())


def write_parcel_file(
    path: Path,
    source: GdalSource,
    output: Output,
    values_of: Callable[[np.ndarray], dict[str, np.ndarray]],
    only: list[int] | None,
    progress: Progress,
) -> None:
    """`only` holds the ids to write, if not all."""
    is_line = output.geometry == LINE
    single, as_multi = (ogr.wkbLineString, _as_multiline) if is_line else (ogr.wkbPolygon, as_multipolygon)
    ours = {
        name: pyarrow.float64() if column.type is float else pyarrow.string() for name, column in output.columns.items()
    }
    names = own_names(source.field_names, output)
    fid = next(name for name in ("fid", "fid_1", "parcel_fid") if name not in map(str.lower, names))
    with source.opened() as parcels, new_geopackage(path) as dataset:
        parcels.SetIgnoredFields([])
        parcels.SetSpatialFilter(None)
        kind = parcels.GetGeomType()
        # A shapefile says Polygon and holds multipolygons too; a layer of mixed shapes is still one of polygons.
        promote = kind == ogr.wkbUnknown or (ogr.GT_Flatten(kind) == single and not parcels.GetFIDColumn())
        multi = (
            ogr.GT_SetModifier(ogr.wkbMultiLineString, ogr.GT_HasZ(kind), ogr.GT_HasM(kind))
            if is_line
            else ogr.wkbMultiPolygon
        )
        options = [f"FID={fid}", f"DESCRIPTION={output.description}"]
        layer = dataset.CreateLayer(path.stem, reference(source.crs_wkt), multi if promote else kind, options)
        id_column, geometry = parcels.GetFIDColumn() or "OGC_FID", parcels.GetGeometryColumn() or "wkb_geometry"
        for whole in parcels.GetArrowStreamAsPyArrow(["MAX_FEATURES_IN_BATCH=20000"]):
            stop_if_cancelled(progress)
            batch = whole if only is None else whole.filter(np.isin(whole.field(id_column).to_numpy(), only))
            ids, shapes = batch.field(id_column), batch.field(geometry)
            columns = {name: batch.field(theirs) for name, theirs in zip(names, source.field_names)}
            found = values_of(ids.to_numpy())
            columns |= {name: pyarrow.array(values, ours[name], from_pandas=True) for name, values in found.items()}
            if not layer.GetLayerDefn().GetFieldCount():
                for name in names:
                    layer.CreateFieldFromPyArrowSchema(pyarrow.field(name, columns[name].type))
                for column in (output.columns[name] for name in found):
                    layer.CreateField(
                        field_definition(column.name, float if column.type is float else str, column.comment)
                    )
            if not len(ids):
                continue
            problems = found.get("problem", np.zeros(len(ids), dtype=bool))
            if promote or any(problems):
                kept = [storable(each) if problem else each for each, problem in zip(shapes.to_pylist(), problems)]
                shapes = pyarrow.array([*map(as_multi, kept)] if promote else kept, pyarrow.binary())
            table = pyarrow.RecordBatch.from_pydict({fid: ids, "geom": getattr(shapes, "storage", shapes), **columns})
            layer.WritePyArrow(table, [f"FID={fid}", "GEOMETRY_NAME=geom"])
    with editing(path) as database:
        embed_styles(database, {path.stem: style_of(output.name)})
