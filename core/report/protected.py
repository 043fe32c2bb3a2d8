"""The files that no output may replace."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from osgeo import gdal

from ..base.geopackages import REGISTER_TABLE, reading
from ..base.staging import refuse_issued
from ..casefile import remarks, standard_comments
from ..errors import ReviewError
from ..inputs.formats import ssurgo, submittal
from ..results import OUTPUTS, as_built
from . import names

_ENGINEERS = (names.DECISIONS, remarks.FILE, standard_comments.FILE, names.LAYOUT)
# The formats that are more than one file.
_IN_PARTS = ["ESRI Shapefile", "OpenFileGDB", "MapInfo File", "VRT", "OGR_VRT", "AIG", "GTiff", "EHdr", "AAIGrid"]


def _parts(path: Path) -> list[Path]:
    with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
        dataset = gdal.OpenEx(str(path), allowed_drivers=_IN_PARTS)
        return [path, *ssurgo.side_files(path), *map(Path, (dataset and dataset.GetFileList()) or ())]


def _tables(path: Path) -> dict[str, str]:
    """With their descriptions; none unless it is a GeoPackage, whatever its name."""
    with suppress(sqlite3.DatabaseError), reading(path) as database:
        return dict(database.execute("SELECT table_name, description FROM gpkg_contents"))
    return {}


def _stored_kind(path: Path, in_result: bool) -> str | None:
    tables = _tables(path)
    if REGISTER_TABLE in tables:
        return "a register"
    if in_result:  # whatever else is in the way is set aside
        return None
    # An applicant's submittal is known only by its layers' names, which an output of ours may share.
    ours = {output.description for output in OUTPUTS.values()}
    layers = {submittal.layer_for(table) for table, about in tables.items() if about not in ours} - {None}
    if submittal.FORMAT_TABLE in tables or "SITE" in layers or len(layers) > 1:
        return "a submittal"
    if path.name.lower() in _ENGINEERS:
        return "the engineer's own work"
    for result in ((*names.ALL, names.CHOICES), as_built.FILES):
        if path.name.lower() in result and path.with_name(result[0]).is_file():
            return "part of a review"
    return None


class Guard:
    def __init__(self, inputs: Iterable[Path]) -> None:
        self._given = [*inputs]

    @cached_property
    def _inputs(self) -> list[Path]:
        return [part for path in set(self._given) if os.path.exists(path) for part in _parts(path) if part.is_file()]

    def __call__(self, output: Path, in_result: bool = False) -> None:
        refuse_issued(output)
        if not output.is_file():
            return
        if any(map(output.samefile, self._inputs)):
            raise ReviewError(
                f"{output.name} is one of the inputs, or part of one, and inputs are never changed. "
                "Choose another output."
            )
        if kind := _stored_kind(output.resolve(), in_result):
            raise ReviewError(
                f"{output.name} is {kind}, which an output never replaces. Choose another output, or move that "
                "file away if you no longer need it."
            )
