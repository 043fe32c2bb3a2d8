"""What the plugin remembers in the QGIS profile."""

import os
from pathlib import Path

from qgis.core import QgsApplication, QgsSettings

WHITEBOX, ENGINEER, ORDINANCE, RULE_PACK = "whitebox_tools", "engineer", "ordinance", "rule_pack"


def recall(name: str) -> str:
    return str(QgsSettings().value(f"stormwater_review/{name}", "") or "")


def remember(name: str, value: str) -> None:
    QgsSettings().setValue(f"stormwater_review/{name}", value)


def cache_folder() -> Path:
    return Path(
        os.environ.get("STORMWATER_CACHE") or Path(QgsApplication.qgisSettingsDirPath()) / "cache" / "stormwater_review"
    )
