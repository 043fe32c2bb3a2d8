"""stormwater:newsubmittal"""

from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterFileDestination

from ..base import StormwaterAlgorithm

if TYPE_CHECKING:
    from ..run import Run


class Algorithm(StormwaterAlgorithm):
    algorithm_id = "newsubmittal"
    title = "New submittal"
    section = "Submittals"
    about = (
        "Makes an empty GeoPackage with every layer that a review reads, with forms, value lists and styles. An "
        "empty layer counts as not supplied until its row in the CHECKLIST table says that there are none."
    )
    inputs = ("CRS",)
    advanced_inputs = ("NONE_PRESENT",)

    def declare_more(self) -> None:
        self.addParameter(QgsProcessingParameterFileDestination("OUTPUT", "Submittal", "GeoPackage (*.gpkg)"))

    def work(self, run: "Run") -> dict[str, Any]:
        from ...core.submittals.template import write_submittal

        path = run.required_destination("OUTPUT", ".gpkg")
        none = tuple(name.upper() for name in run.request.setting("none_present") or ())
        write_submittal(run.staging.file(path), run.request.setting("crs") or "", none=none)
        return {}
