"""What QGIS loads in the plugin's place when its Python is too old. This file must run on Python 3.9."""

import sys
from typing import Any

NEEDED = (3, 11)


def advice() -> str:
    needed, found = (".".join(map(str, version[:2])) for version in (NEEDED, sys.version_info))
    return (
        f"This QGIS has Python {found}, and the plugin needs {needed} or later, so it is switched off. "
        "Install QGIS 3.44 or later from qgis.org."
    )


class SwitchedOff:
    def __init__(self, iface: Any) -> None:
        self._iface = iface

    def initProcessing(self) -> None:
        print(f"Stormwater Review: {advice()}", file=sys.stderr)

    def initGui(self) -> None:
        self._iface.messageBar().pushCritical("Stormwater Review", advice())

    def unload(self) -> None:
        """Nothing was added to QGIS."""
