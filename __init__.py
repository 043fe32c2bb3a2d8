"""Stormwater Review: erosion control and stormwater review of a site, in QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls."""
    from .plugin.shell import StormwaterReviewPlugin

    return StormwaterReviewPlugin(iface)
