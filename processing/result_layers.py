"""Opens a review GeoPackage's layers, styled, for the exhibit and for the project."""

from pathlib import Path

from qgis.core import QgsFeatureRequest, QgsRuleBasedRenderer, QgsVectorLayer

from ..core.base.about import STYLES
from ..core.report.review_file import layers_with_rows
from ..core.results import OUTPUTS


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
    filled = layers_with_rows(path)
    options = QgsVectorLayer.LayerOptions()
    options.forceReadOnly, options.loadDefaultStyle = True, False
    layers = {}
    for name, output in OUTPUTS.items():
        if name in filled and (output.maps or not only_mapped):
            layers[name] = QgsVectorLayer(f"{path}|layername={name}", output.title, "ogr", options)
            # Finding its own style in the file takes three times as long, so only a layer with other fields does.
            if output.symbols and set(output.columns) <= set(layers[name].fields().names()):
                layers[name].loadNamedStyle(str(STYLES / f"{name}.qml"), True)
            else:
                layers[name].loadDefaultStyle()
            _drop_unused_classes(layers[name])
    return layers
