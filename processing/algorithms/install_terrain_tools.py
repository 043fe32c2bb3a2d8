"""stormwater:installterraintools"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingOutputBoolean

from ...core.errors import ReviewError
from .. import settings
from ..base import StormwaterAlgorithm

if TYPE_CHECKING:
    from ..run import Run


class Algorithm(StormwaterAlgorithm):
    algorithm_id = "installterraintools"
    title = "Install the terrain tools"
    section = "Setting up"
    about = (
        "Downloads rasterio, which terrain work needs, if QGIS lacks it. It goes into this user's profile. For a "
        "computer with no network, give SAVE_TO on one that has the same QGIS and system, and that folder as "
        "INSTALL_FROM."
    )
    inputs = ("INSTALL_FROM", "SAVE_TO")

    def declare_more(self) -> None:
        self.addOutput(QgsProcessingOutputBoolean("INSTALLED", "Something was installed"))

    def work(self, run: "Run") -> dict[str, Any]:
        from ...core.inputs.formats.rasterio_loading import has_rasterio
        from ...core.land.terrain.installing import install, save_wheels

        source, target = run.request.setting("install_from"), run.request.setting("save_to")
        if source and target:
            raise ReviewError("Give INSTALL_FROM or SAVE_TO, not both.")
        if target:
            save_wheels(run.staging.stage(Path(target)).scratch, run.progress)
            run.say(f"The terrain tools are saved in {target}. Take that folder to the other computer.")
            return {"INSTALLED": False}
        if is_missing := not has_rasterio():
            install(run.progress.in_qgis(settings.packages_folder), Path(source) if source else None, run.progress)
        run.say("The terrain tools are installed." if is_missing else "Nothing is missing, so nothing was installed.")
        return {"INSTALLED": is_missing}
