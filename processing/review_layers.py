"""Opens a review GeoPackage's layers, styled, for the exhibit and for the project."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from qgis.core import QgsFeatureRequest, QgsRuleBasedRenderer, QgsVectorLayer

from ..core.errors import ReviewError
from ..core.report.names import GEOPACKAGE_FORMAT
from ..core.report.outputs import OUTPUTS


def _query(path: Path, sql: str) -> list[Any]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(sql).fetchall()
    except sqlite3.Error as error:
        raise ReviewError(f"{path} cannot be read as a review: {error}. Review the site again.") from error


def exhibit_plan(path: Path) -> dict[str, Any]:
    stored, plan = _query(path, "SELECT format, exhibit FROM stormwater_review")[0]
    if stored != GEOPACKAGE_FORMAT:
        raise ReviewError(f"{path.name} has format {stored}. Update the plugin to read it.")
    return json.loads(plan)


def _drop_unused_classes(layer: QgsVectorLayer) -> None:
    """So that a legend lists only what is there."""
    if isinstance(renderer := layer.renderer(), QgsRuleBasedRenderer):
        for rule in renderer.rootRule().children():
            if rule.filterExpression() and not list(
                layer.getFeatures(QgsFeatureRequest().setFilterExpression(rule.filterExpression()).setLimit(1))
            ):
                renderer.rootRule().removeChild(rule)


def open_layers(path: Path, only_mapped: bool = False) -> dict[str, QgsVectorLayer]:
    """The layers that have rows, top first."""
    filled = {
        name
        for (name,) in _query(
            path, "SELECT table_name FROM gpkg_ogr_contents WHERE feature_count IS NULL OR feature_count > 0"
        )
    }
    options = QgsVectorLayer.LayerOptions()
    options.forceReadOnly = True
    layers = {}
    for name, output in OUTPUTS.items():
        if name in filled and (output.maps or not only_mapped):
            layers[name] = QgsVectorLayer(f"{path}|layername={name}", output.title, "ogr", options)
            _drop_unused_classes(layers[name])
    return layers
