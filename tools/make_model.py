"""Writes the example for the Model Designer: top of channel, then protective areas, then a stock QGIS step.

python3 tools/dev.py exec python tools/make_model.py
"""

from pathlib import Path

from qgis.analysis import QgsNativeAlgorithms
from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterVectorLayer,
)
from qgis.PyQt.QtCore import QPointF

from stormwater_review.core.base.about import ROOT
from stormwater_review.core.inputs.spec import ORDINANCES
from stormwater_review.processing.provider import StormwaterProvider

MODEL = ROOT / "models" / "paving_near_streams.model3"


def main(path: Path = MODEL) -> None:
    model, source = (
        QgsProcessingModelAlgorithm("Paving near streams", "Stormwater Review examples"),
        QgsProcessingModelChildParameterSource,
    )
    inputs = (
        QgsProcessingParameterRasterLayer("dem", "DEM"),
        QgsProcessingParameterFeatureSource("streams", "Streams"),
        QgsProcessingParameterVectorLayer("impervious", "Proposed paving"),
        QgsProcessingParameterEnum("ordinance", "Ordinance", list(ORDINANCES), optional=True, usesStaticStrings=True),
    )
    for index, definition in enumerate(inputs):
        component = QgsProcessingModelParameter(definition.name())
        component.setPosition(QPointF(130 + 250 * index, 50))
        model.addModelParameter(definition, component)
    given = source.fromModelParameter
    steps = {
        "stormwater:topofchannel": {"DEM": given("dem"), "STREAMS": given("streams"), "ORDINANCE": given("ordinance")},
        "stormwater:protectiveareas": {
            "STREAMS": given("streams"),
            "CHANNELS": source.fromChildOutput("topofchannel", "OUTPUT"),
            "IMPERVIOUS": given("impervious"),
            "IMPERVIOUS_STATUS": source.fromStaticValue("proposed"),
            "ORDINANCE": given("ordinance"),
        },
        "native:orderbyexpression": {
            "INPUT": source.fromChildOutput("protectiveareas", "ENCROACHMENTS"),
            "EXPRESSION": source.fromStaticValue("distance_ft"),
        },
    }
    for index, (algorithm, parameters) in enumerate(steps.items()):
        child = QgsProcessingModelChildAlgorithm(algorithm)
        child.setChildId(algorithm.partition(":")[2])
        child.setDescription(child.algorithm().displayName())
        child.setPosition(QPointF(260 + 120 * index, 170 + 120 * index))
        for name, value in parameters.items():
            child.addParameterSources(name, [value])
        if algorithm.startswith("native"):
            output = QgsProcessingModelOutput("encroachments", "Encroachments")
            output.setChildId(child.childId())
            output.setChildOutputName("OUTPUT")
            output.setPosition(QPointF(640, 520))
            child.setModelOutputs({"encroachments": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    model.toFile(str(path))


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    providers = [QgsNativeAlgorithms(), StormwaterProvider()]
    for provider in providers:
        QgsApplication.processingRegistry().addProvider(provider)
    main()
