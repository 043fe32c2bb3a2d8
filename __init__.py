"""Stormwater Review: erosion control and stormwater review of a site, in QGIS."""

import sys
from typing import Any

# On a reload or upgrade QGIS forgets only some of a plugin's modules, and old and new ones must not mix.
for _stale in [name for name in sys.modules if name.startswith(f"{__name__}.")]:
    del sys.modules[_stale]


def classFactory(iface: Any) -> Any:
    """The entry point that QGIS calls. Up to the check, it must run on Python 3.9."""
    from .plugin.old_python import NEEDED, SwitchedOff

    if sys.version_info < NEEDED:
        return SwitchedOff(iface)
    from .plugin.shell import StormwaterReviewPlugin

    return StormwaterReviewPlugin(iface)
