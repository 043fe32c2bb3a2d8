"""Reads review.gpkg, and holds its format's version."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from ..base.geopackages import connect
from ..casefile.records import Outline
from ..errors import ReviewError
from ..results import Column, Output, by_name

FORMAT = 1
METADATA = Output(
    "stormwater_review",
    "About this review",
    "The format's version, and what the exhibit is drawn from.",
    None,
    by_name(
        Column("format", int, "Version of this file's format"),
        Column("exhibit", str, "The exhibit's sheets and title block, as JSON"),
    ),
)


def _query(path: Path, sql: str) -> list[Any]:
    try:
        with connect(path) as database:
            return database.execute(sql).fetchall()
    except sqlite3.Error as error:
        raise ReviewError(f"{path} cannot be read as a review: {error}. Review the site again.") from error


def exhibit_plan(path: Path) -> dict[str, Any]:
    stored, plan = _query(path, "SELECT format, exhibit FROM stormwater_review")[0]
    if stored != FORMAT:
        raise ReviewError(f"{path.name} has format {stored}. Update the plugin to read it.")
    return json.loads(plan)


def site_outline(path: Path) -> Outline | None:
    """For a review whose findings.json is too old to give it."""
    import numpy as np  # here, because the desktop imports this module when QGIS starts
    import shapely
    from pyproj import CRS, Transformer
    from pyproj.exceptions import ProjError

    from ..inputs.formats.gdal_sources import GdalSource

    try:
        source = GdalSource(str(path), "site", path.name)
        shape = shapely.union_all(shapely.make_valid(shapely.from_wkb(source.read([]).wkb)))
        to_degrees = Transformer.from_crs(CRS(source.crs_wkt), "EPSG:4326", always_xy=True)
    except (ReviewError, ProjError):
        return None
    degrees = shapely.transform(shape, lambda xy: np.column_stack(to_degrees.transform(*xy.T)))
    return Outline(degrees.wkt)


def layers_with_rows(path: Path) -> set[str]:
    sql = "SELECT table_name FROM gpkg_ogr_contents WHERE feature_count IS NULL OR feature_count > 0"
    return {name for (name,) in _query(path, sql)}
