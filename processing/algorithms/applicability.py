"""stormwater:applicability"""

from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingOutputString, QgsProcessingParameterFileDestination

from ..base import GRADING, GROUND, LAW, OWN_FACTS, READING, TRIGGER_FACTS, StormwaterAlgorithm

if TYPE_CHECKING:
    from ..run import Run


class Algorithm(StormwaterAlgorithm):
    algorithm_id = "applicability"
    title = "Which requirements apply"
    about = (
        "Says whether erosion control and stormwater management are required, with a finding for every trigger and "
        "exemption. A determination is undetermined, and names what is missing, unless a trigger holds or every "
        "measurable one is known not to."
    )
    inputs = (
        "SUBMITTAL",
        "SITE",
        *LAW,
        "DISTURBANCE",
        "IMPERVIOUS",
        "IMPERVIOUS_STATUS",
        "UTILITIES",
        "STREAMS",
        "LAKES",
        "WETLANDS",
        *TRIGGER_FACTS,
    )
    advanced_inputs = (*OWN_FACTS, "CHANNELS", "DEM", *GROUND, *GRADING, *READING)
    sinks = {"OUTPUT": "applicability"}

    def declare_more(self) -> None:
        self.addParameter(
            QgsProcessingParameterFileDestination(
                "OUTPUT_JSON", "Findings as JSON", "JSON files (*.json)", optional=True
            )
        )
        for name in ("EROSION_CONTROL", "STORMWATER_MANAGEMENT"):
            self.addOutput(QgsProcessingOutputString(name, name.replace("_", " ").capitalize()))

    def work(self, run: "Run") -> dict[str, Any]:
        from ...core.report.document import build_document, findings_table
        from ...core.report.findings_file import write_document
        from ...core.report.wording import summary
        from ...core.results.review import applicability

        review = applicability(run.study)
        document = build_document(review, [], run.qgis_version)
        run.write(findings_table("applicability", review, document))
        if path := run.staged_file("OUTPUT_JSON"):
            write_document(document, path)
        run.say(summary(document))
        return {name.upper(): outcome for name, outcome in document["determinations"].items()}
