"""Points from a CSV file or a workbook, as people keep them."""

import csv
import io
import math
from pathlib import Path

import numpy as np
import shapely
from osgeo import gdal

from ...base.arrays import objects
from ...base.units import listed
from ...errors import ReviewError
from .. import limits, values
from ..frame import feet_per_unit, horizontal_crs
from ..headers import LENGTHS
from ..sources import Records, Remark
from ..text_files import read_text
from .gdal_sources import gdal_errors
from .memory import MemorySource
from .submittal import layer_for

_DEGREES = (("longitude", "lon", "long", "lng", "lon_dd", "long_dd"), ("latitude", "lat", "lat_dd"))
_PROJECTED = (("x", "easting", "east", "x_coord"), ("y", "northing", "north", "y_coord"))
_OF_DEGREES = ("deg", "degrees", "dd", "decimal_degrees", "decimal", "wgs84", "wgs_84")
_LINES_ABOVE_HEADER = 30
_NO_COORDINATES = "has no columns of coordinates. Head them latitude and longitude, or x and y."
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def _headings(names: tuple[str, ...]) -> dict[str, str]:
    """Each way to head an axis, best first, with the unit that it states, if any."""
    units = ("", *(_OF_DEGREES if names in _DEGREES else LENGTHS))
    return {f"{name}_{unit}".rstrip("_"): unit for name in names for unit in units}


def _columns(row: list[str], names: tuple[tuple[str, ...], ...]) -> list[int] | None:
    keys = [values.key(cell) for cell in row]
    found = [next((keys.index(name) for name in _headings(axis) if name in keys), -1) for axis in names]
    return None if -1 in found else found


def _header_row(rows: list[list[str]]) -> int | None:
    top = enumerate(rows[:_LINES_ABOVE_HEADER])
    return next((index for index, row in top if _columns(row, _DEGREES) or _columns(row, _PROJECTED)), None)


def _refuse_other_unit(name: str, titles: list[str], crs_wkt: str) -> None:
    """Converting would not do: the foot and metre forms of a coordinate system can have different origins."""
    crs = horizontal_crs(crs_wkt)
    for title, axis in zip(titles, _PROJECTED):
        unit = _headings(axis)[values.key(title)]
        if unit and crs and (crs.is_geographic or not math.isclose(LENGTHS[unit], feet_per_unit(crs), rel_tol=1e-4)):
            raise ReviewError(
                f"{name} has the column {title}, but the unit of {crs.name} is the {crs.axis_info[0].unit_name}. "
                "Give the SOURCE_CRS that the coordinates are in."
            )


def _table(text: str, name: str) -> tuple[list[list[str]], int, str]:
    """The rows, the header's row and the separator: the first that shows coordinate columns."""
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
        if (top := _header_row(rows)) is not None:
            return rows, top, separator
    raise ReviewError(f"{name} {_NO_COORDINATES}")


def read_points(path: Path, name: str, crs_wkt: str) -> MemorySource:
    """Features are numbered by their row in the file. `crs_wkt` is the CRS of any x and y columns."""
    return _points(path, name, crs_wkt, *_table(read_text(path, name, limits.CSV_BYTES), name))


def sheets_of(path: Path, name: str) -> dict[str, list[list[str]]]:
    """Every cell as text, with each row in its place."""
    options = {
        f"OGR_{driver}_{option}": value
        for driver in ("XLSX", "XLS", "ODS")
        for option, value in (("HEADERS", "DISABLE"), ("FIELD_TYPES", "STRING"))
    }
    sheets: dict[str, list[list[str]]] = {}
    with gdal_errors(f"{name} cannot be read as a workbook", "Save it again, or as CSV."), gdal.config_options(options):
        workbook = gdal.OpenEx(str(path), gdal.OF_VECTOR)
        for sheet in map(workbook.GetLayer, range(workbook.GetLayerCount())):
            rows = sheets[sheet.GetName()] = []
            for row in sheet:
                rows += [[]] * (row.GetFID() - 1 - len(rows))
                rows.append([row.GetFieldAsString(index) for index in range(row.GetFieldCount())])
    return sheets


def read_workbook(path: Path, layer: str, name: str, crs_wkt: str, sheet: str | int | None) -> MemorySource:
    """The sheet that was asked for, the only one with coordinates, or the one named for the input `layer`."""
    sheets = sheets_of(path, name)
    tops = {title: top for title, rows in sheets.items() if (top := _header_row(rows)) is not None}
    if not tops:
        raise ReviewError(f"{name} {_NO_COORDINATES}")
    asked = isinstance(sheet, str)
    own = [each for each in tops if (each == sheet if asked else len(tops) == 1 or layer_for(each) == layer)]
    if len(own) != 1:
        raise ReviewError(
            f"{name} has coordinates in the sheets {listed(list(tops))}. Name one, as {path.name}|layername=NAME."
        )
    source = _points(path, name, crs_wkt, sheets[own[0]], tops[own[0]], "")
    if not asked and (rest := [each for each in tops if each not in own and not layer_for(each)]):
        text = (
            f"was read from its sheet {own[0]}, but there are coordinates in {listed(rest)} too. Move any rows that "
            f"belong into it, or confirm the choice with |layername={own[0]}."
        )
        source.remarks.append(Remark(text, is_doubt=True))
    return source


def _points(path: Path, name: str, crs_wkt: str, rows: list[list[str]], top: int, separator: str) -> MemorySource:
    header = [cell.strip() for cell in rows[top]]
    in_degrees = _columns(header, _DEGREES)
    axes = in_degrees or _columns(header, _PROJECTED) or []
    if not in_degrees and not crs_wkt:
        raise ReviewError(
            f"{name} has x and y but no coordinate system. Give SOURCE_CRS, or use latitude and longitude."
        )
    if not in_degrees:
        _refuse_other_unit(name, [header[axis] for axis in axes], crs_wkt)
    keys = [values.key(cell) for cell in header if cell]
    for repeated in {each for each in keys if keys.count(each) > 1}:
        raise ReviewError(f"{name} has two columns named {repeated}. Rename or remove one.")
    numbers, points, kept = [], [], []
    for number, row in enumerate(rows[top + 1 :], top + 2):
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells == header:
            continue
        if separator and any(cells[len(header) :]):
            raise ReviewError(
                f"{name}, row {number}, has more cells than the header. Put quotes round text with '{separator}'."
            )
        cells += [""] * (len(header) - len(cells))
        pair = [cells[axis] for axis in axes]
        try:
            xy = (
                [values.number(cell, decimal_comma=bool(in_degrees) or separator == ";") for cell in pair]
                if any(pair)
                else None
            )
        except values.Unrecognised:
            raise ReviewError(
                f"{name}, row {number}, has the coordinates '{pair[0]}' and '{pair[1]}'. Write both as decimal numbers."
            ) from None
        if xy and in_degrees and not (abs(xy[0]) <= 180 and abs(xy[1]) <= 90):
            raise ReviewError(
                f"{name}, row {number}: {pair[1]}, {pair[0]} is not a latitude and longitude. Correct it."
            )
        numbers.append(number)
        points.append(xy)
        kept.append(cells)
    if in_degrees:
        _refuse_strays(name, numbers, points)
    wkb = objects([xy and shapely.Point(xy).wkb for xy in points])
    columns = {title: objects([cells[index] for cells in kept]) for index, title in enumerate(header) if title}
    records = Records(np.array(numbers, dtype=np.int64), wkb, columns)
    return MemorySource(name, "EPSG:4326" if in_degrees else crs_wkt, records, path)


def _refuse_strays(name: str, numbers: list[int], points: list[list[float] | None]) -> None:
    """A dropped minus sign or swapped pair would quietly move one well to another continent."""
    placed = [(number, xy) for number, xy in zip(numbers, points) if xy]
    middle = np.sort([xy for _, xy in placed], axis=0)[(len(placed) - 1) // 2] if placed else None
    for number, xy in placed:
        if np.abs(np.array(xy) - middle).max() > 20:
            raise ReviewError(
                f"{name}, row {number}, lies far from the other rows, at latitude {xy[1]:g} and longitude {xy[0]:g}. "
                "Check its signs, and that the two are not swapped."
            )
