"""Finds the WhiteboxTools program. Light enough for the settings dialog to import."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from ...inputs.needs import Need, Unavailable

WHITEBOX = Need(words="WhiteboxTools")
_PROGRAM = "whitebox_tools.exe" if sys.platform == "win32" else "whitebox_tools"


def find_whitebox(setting: str = "") -> Path | None:
    """From the plugin's setting, WBT_PATH, the PATH, or a `whitebox` package that already holds the program.

    None if there is none, or if `none` is what was named."""
    for origin, given in (("the plugin's settings", setting), ("WBT_PATH", os.environ.get("WBT_PATH", ""))):
        if given.lower() == "none":
            return None
        if given:
            path = Path(given) / _PROGRAM if Path(given).is_dir() else Path(given)
            if not (path.is_file() and os.access(path, os.X_OK)):
                raise Unavailable(
                    f"WhiteboxTools is not at {given}, which {origin} names. Correct that, or clear it: the plugin can "
                    "route flow itself.",
                    WHITEBOX,
                )
            return path.resolve()
    if found := shutil.which(_PROGRAM):
        return Path(found)
    package = importlib.util.find_spec("whitebox")  # never imported: its wrapper downloads on first use
    for folder in (package.submodule_search_locations or []) if package else []:
        for path in (Path(folder) / _PROGRAM, Path(folder) / "WBT" / _PROGRAM):
            if path.is_file():
                return path
    return None
