"""What is installed for terrain work, and its place in a profile. Light enough to import at every start."""

import sys
import sysconfig
from pathlib import Path

# rasterio and all that it imports but numpy, which must stay QGIS's own. rasterio 1.5 would need numpy 2.
TESTED = (
    "rasterio==1.4.4",
    "affine==2.4.0",
    "attrs==25.3.0",
    "certifi==2025.11.12",
    "click==8.1.8",
    "pyparsing==3.2.3",
)


def folder_in(profile: Path) -> Path:
    """Outside the plugin, which an upgrade replaces, and apart for each Python that may share the profile."""
    return profile / "stormwater_review" / f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"


def make_importable(folder: Path) -> None:
    """Last on the path, so that no package of QGIS's or of another plugin's is displaced."""
    if folder.is_dir() and str(folder) not in sys.path:
        sys.path.append(str(folder))
