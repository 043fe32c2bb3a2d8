"""Imports rasterio. From pip it brings a GDAL and a PROJ of its own, which must not mix with QGIS's."""

import importlib
import importlib.util
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from ...base.packages import INSTALL_STEP
from ..needs import Need, Unavailable

_NEED = Need(words="rasterio")


def _import_apart(folder: Path) -> None:
    """Linux would bind a wheel to the GDAL that QGIS has loaded, whatever its version, and share its settings."""
    import numpy  # noqa: F401 - before the flags change

    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        for path in sorted(folder.glob("*.so")):
            importlib.import_module(f"rasterio.{path.name.partition('.')[0]}")
    finally:
        sys.setdlopenflags(flags)


def _knows_codes(rasterio: Any) -> bool:
    try:
        with rasterio.Env():
            return bool(rasterio.CRS.from_epsg(26916))
    except rasterio.errors.CRSError:
        return False


def _keep_to(rasterio: Any, database: Path) -> None:
    """At each file that it opens, rasterio points its PROJ at PROJ_DATA again; and QGIS needs that variable."""
    point_at = rasterio.env.set_proj_data_search_path
    rasterio._env.set_proj_data_search_path = lambda _: point_at(str(database))
    point_at(str(database))


@cache
def load_rasterio() -> Any:
    spec = importlib.util.find_spec("rasterio")
    if not (spec and spec.origin):
        raise Unavailable(f"Reading a DEM needs rasterio, which is not installed. {INSTALL_STEP}", _NEED)
    folder = Path(spec.origin).parent
    is_wheel = (folder / "proj_data" / "proj.db").is_file()
    try:
        if is_wheel and hasattr(os, "RTLD_DEEPBIND") and "rasterio" not in sys.modules:
            _import_apart(folder)
        import rasterio
    except (ImportError, OSError, ValueError) as error:  # the last is a build for another numpy
        raise Unavailable(
            f"The rasterio in {folder} does not load ({error}). Remove it, and restart QGIS. {INSTALL_STEP}", _NEED
        ) from error
    if is_wheel and not _knows_codes(rasterio):
        _keep_to(rasterio, folder / "proj_data")
    # Without its database it would still open a DEM, but lose the coordinate system and the elevation unit.
    if not _knows_codes(rasterio):
        raise Unavailable(
            f"The rasterio in {folder} cannot use the PROJ database that PROJ_DATA or PROJ_LIB names. Remove that "
            f"variable if another program set it, or remove that rasterio; then restart QGIS. {INSTALL_STEP}",
            _NEED,
        )
    return rasterio
