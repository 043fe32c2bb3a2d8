"""Turns Processing's parameter values into a request for core.

QGIS objects are looked up first, on the thread that owns them. Files are opened later, on core's own thread."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ..core.errors import ReviewError
from ..core.inputs.formats.files import open_raster, open_vector
from ..core.inputs.formats.tables import TABLE_FILES
from ..core.inputs.mappings import Mappings, load_mappings
from ..core.inputs.options import SETTINGS
from ..core.inputs.request import RasterFile, Request
from ..core.inputs.sources import Source
from ..core.inputs.spec import BASE_INPUTS, LAYERS, RASTERS, Kind
from . import settings
from .parameters import field_choices
from .qgis_source import QgisSource, plain

_OWN_READERS = (".dxf", *TABLE_FILES)


def value_of(value: Any, context: QgsProcessingContext) -> Any:
    value = plain(value.value(context.expressionContext())[0] if isinstance(value, QgsProperty) else value)
    return None if isinstance(value, str | list) and not value else value


def wkt_of(crs: QgsCoordinateReferenceSystem) -> str:
    return crs.toWkt(Qgis.CrsWktVariant.Preferred) if crs.isValid() else ""


def _crs_setting(name: str, value: Any, context: QgsProcessingContext) -> str:
    wkt = wkt_of(QgsProcessingUtils.variantToCrs(value, context))
    if not wkt:
        raise ReviewError(f"{name} is '{value}', which is not a coordinate system. Give one such as EPSG:6609.")
    return wkt


def held_layer(value: Any, context: QgsProcessingContext) -> QgsMapLayer | None:
    """The layer that a value names, if QGIS already has it."""
    if isinstance(value, QgsMapLayer):
        return value
    layer = QgsProcessingUtils.mapLayerFromString(value, context, False) if isinstance(value, str) else None
    # QGIS opens a bare path as the file's first layer, which need not be the one that is meant.
    opened_in_passing = layer is not None and layer.project() is None and os.path.exists(value)
    return None if opened_in_passing else layer


def _without_secrets(text: str) -> str:
    return re.sub(r"(password=)('[^']*'|\S+)|(://[^:/@]+:)[^@]+(?=@)", lambda found: f"{found[1] or found[3]}***", text)


def _vector(name: str, value: Any, context: QgsProcessingContext, source_crs: str) -> Callable[[], Source]:
    choice = value if isinstance(value, QgsProcessingFeatureSourceDefinition) else None
    narrowed = choice is not None and (
        choice.selectedFeaturesOnly or choice.featureLimit >= 0 or bool(choice.filterExpression)
    )
    target = value_of(choice.source, context) if choice else value
    layer = held_layer(target, context)
    if layer is not None and not (isinstance(layer, QgsVectorLayer) and layer.isValid()):
        raise ReviewError(
            f"{LAYERS[name].label} ({layer.name()}) is not a vector layer that QGIS can open. Choose another."
        )
    uri = layer.source() if layer else str(target)
    parts = QgsProviderRegistry.instance().decodeUri("ogr", uri)
    path = Path(parts.get("path") or uri)
    on_disk = (layer is None or layer.providerType() == "ogr") and os.path.exists(path) and not parts.get("vsiSuffix")
    edited = layer is not None and (
        layer.isModified() or layer.fields().count() != layer.dataProvider().fields().count()
    )
    subset, own_reader = (
        plain(parts.get("subset")) or "",
        path.suffix.lower() in _OWN_READERS and not (layer and layer.isSpatial() and path.suffix.lower() != ".dxf"),
    )
    filtered = bool(subset or "geometrytype=" in uri) and path.suffix.lower() != ".dxf"
    if on_disk and not (narrowed or edited or filtered) and (own_reader or path.suffix.lower() not in _OWN_READERS):
        which = plain(parts.get("layerName")) or plain(parts.get("layerId"))
        return partial(
            open_vector,
            name,
            path,
            0 if which is None and layer else which,
            wkt_of(layer.crs()) if layer else None,
            source_crs,
            subset,
        )
    features = QgsProcessingUtils.variantToSource(value, context)
    if features is None:
        problem = "cannot be opened" if on_disk or "=" in uri else "does not exist"
        raise ReviewError(
            f"{LAYERS[name].label} ({_without_secrets(uri)}) {problem}. Check the path or the connection."
        )
    table = re.search(r'table="?(?:[^".]+"?\."?)?([^" ]+)', uri)
    title = layer.name() if layer else path.name if on_disk else table[1] if table else "a layer"
    source = QgisSource(
        features, f"{LAYERS[name].label} ({title})", wkt_of(features.sourceCrs()), path if on_disk else None
    )
    return partial(source.settled, plain(parts.get("layerName")) or plain(parts.get("layerId")) or 0)


def _raster(name: str, values: list[Any], context: QgsProcessingContext) -> Callable[[], RasterFile]:
    layers = [held_layer(value, context) for value in values]
    for layer in filter(None, layers):
        if not isinstance(layer, QgsRasterLayer) or layer.providerType() != "gdal":
            raise ReviewError(f"{name} ({layer.name()}) is not a raster file. Export it as a GeoTIFF and choose that.")
    reassigned = layers[0] is not None and layers[0].crs() != layers[0].dataProvider().crs()
    locations = [
        layer.source() if layer else str(value).removeprefix("gdal://") for layer, value in zip(layers, values)
    ]
    return partial(open_raster, name, locations, wkt_of(layers[0].crs()) if reassigned and layers[0] else "")


def _base_sources(matrix: Any) -> dict[str, list[Any]]:
    """BASE_LAYERS by input. QGIS gives a matrix as a flat list, or as text with commas."""
    cells = matrix.split(",") if isinstance(matrix, str) else list(matrix) if isinstance(matrix, list | tuple) else [0]
    cells = [plain(cell) for row in cells for cell in (row if isinstance(row, list | tuple) else [row])]
    if not any(cells) and cells != [0]:  # the dialog's empty table
        return {}
    if len(cells) % 2:
        raise ReviewError("BASE_LAYERS must be pairs of an input's name and a source, such as WETLANDS,wetlands.gpkg.")
    found: dict[str, list[Any]] = {}
    for given, source in zip(cells[::2], cells[1::2]):
        if not given and not source:
            continue
        if (name := str(given).strip().upper()) not in BASE_INPUTS:
            raise ReviewError(
                f"BASE_LAYERS names '{_without_secrets(str(given))}', which cannot be a base layer. "
                f"Those that can are {', '.join(BASE_INPUTS)}."
            )
        if not source:
            raise ReviewError(f"BASE_LAYERS gives no source for {name}. Give one, or take out the row.")
        found.setdefault(name, []).append(source.strip() if isinstance(source, str) else source)
    return found


def gather(names: list[str], parameters: dict[str, Any], context: QgsProcessingContext) -> Callable[[], Request]:
    given = {name: value for name in names if (value := value_of(parameters.get(name), context)) is not None}
    options = {
        name.lower(): _crs_setting(name, value, context) if SETTINGS[name.lower()].kind is Kind.CRS else value
        for name, value in given.items()
        if name.lower() in SETTINGS
    }
    listed = {name: value if isinstance(value, list) else [value] for name, value in given.items()}
    vectors = {
        name: [_vector(name, value, context, options.get("source_crs", "")) for value in listed[name]]
        for name in given
        if name in LAYERS
    }
    rasters = {name: _raster(name, listed[name], context) for name in given if name in RASTERS}
    base = _base_sources(given.get("BASE_LAYERS", []))
    base_vectors = {
        name: [_vector(name, value, context, options.get("source_crs", "")) for value in base[name]]
        for name in base
        if name in LAYERS
    }
    base_rasters = {name: _raster(name, base[name], context) for name in base if name in RASTERS}
    chosen = {
        (name, field.name): value_of(parameters.get(parameter), context)
        for name in names
        for parameter, field in field_choices(name)
    }
    whitebox, cache = settings.recall(settings.WHITEBOX), settings.cache_folder()
    in_settings = ("", "") if {"ORDINANCE", "RULE_PACK"} & set(given) else settings.only_ordinance()

    def request() -> Request:
        mappings = load_mappings(Path(options["mapping"])) if "mapping" in options else Mappings()
        mappings.fields |= {pair: str(theirs) for pair, theirs in chosen.items() if theirs}
        result = Request(
            {name: [open_source() for open_source in openers] for name, openers in vectors.items()},
            {name: open_file() for name, open_file in rasters.items()},
            Path(given["SUBMITTAL"]) if "SUBMITTAL" in given else None, options, mappings, whitebox, cache,
            base_layers={name: [open_source() for open_source in openers] for name, openers in base_vectors.items()},
            base_rasters={name: open_file() for name, open_file in base_rasters.items()},
            ordinance_in_settings=in_settings,
        )  # fmt: skip
        if status := result.setting("impervious_status"):
            mappings.defaults["IMPERVIOUS", "status"] = status
        for name in options:  # a mistyped value is refused even if this run would not have come to it
            result.setting(name)
        return result

    return request
