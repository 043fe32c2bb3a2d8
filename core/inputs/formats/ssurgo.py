"""Joins SSURGO's tables to its map unit polygons, from wherever a download keeps them."""

import csv
import io
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

from ...errors import ReviewError
from .. import limits, values
from ..text_files import decoded, read_text
from .gdal_sources import GdalSource, layer_names

Row = dict[str, Any]

# A Web Soil Survey download has no headers. File, and the position of each column, by the SSURGO 2 table report.
_HEADERLESS = {
    "muaggatt": ("muaggatt.txt", {"musym": 0, "hydgrpdcd": 17, "mukey": -1}),
    "mapunit": ("mapunit.txt", {"musym": 0, "mukey": -1}),
    "component": ("comp.txt", {"comppct_r": 1, "hydricrating": 22, "hydgrp": 79, "mukey": -2, "cokey": -1}),
    "chorizon": ("chorizon.txt", {"hzdept_r": 6, "kwfact": 111, "cokey": -2}),
}


def _folders(path: Path) -> list[Path]:
    return [path.parent, path.parent / "tabular", path.parent.parent / "tabular"]


def side_files(path: Path) -> list[Path]:
    """Where the tables of a soils layer may be."""
    names = [name for table, (file_name, _) in _HEADERLESS.items() for name in (f"{table}.csv", file_name)]
    return [folder / name for folder in _folders(path) for name in names]


def _text(path: Path, file_name: str) -> str | None:
    """A table's file, from inside a zipped download or near an unzipped one."""
    if path.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(path) as archive:
                found = [each for each in archive.infolist() if Path(each.filename).name.lower() == file_name]
                limits.CSV_BYTES.enforce(sum(each.file_size for each in found), f"Soils table ({file_name})")
                if found:
                    return "\n".join(decoded(archive.read(each)) for each in found)
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise ReviewError(f"{file_name} in {path.name} cannot be read: {error}. Download it again.") from error
    files = (folder / file_name for folder in _folders(path))
    return next((read_text(each, "Soils table", limits.CSV_BYTES) for each in files if each.is_file()), None)


def _table(path: Path, table: str) -> list[Row]:
    file_name, positions = _HEADERLESS[table]
    if path.suffix.lower() in (".gpkg", ".gdb", ".sqlite"):
        for name in layer_names(str(path), "Soils"):
            if name.lower() == table:
                source = GdalSource(str(path), name, f"Soils ({name})")
                wanted = [each for each in source.field_names if each.lower() in positions]
                columns = source.read(wanted).columns
                return [dict(zip(map(str.lower, columns), row)) for row in zip(*columns.values())]
    if (text := _text(path, f"{table}.csv")) is not None:
        return [{values.key(name): cell for name, cell in row.items()} for row in csv.DictReader(io.StringIO(text))]
    rows = csv.reader(io.StringIO(_text(path, file_name) or ""), delimiter="|")
    return [{name: row[at] for name, at in positions.items() if at < len(row)} for row in rows if len(row) > 2]


def _number(value: Any) -> float:
    try:
        return values.number(value)
    except values.Unrecognised:
        return 0


def map_units(path: Path) -> dict[str, Row]:
    """Our soil fields by MUKEY: the group from muaggatt if it is there, the rest from the dominant component."""
    units: dict[str, Row] = defaultdict(dict)
    surface_k: dict[str, Any] = {}
    # Leaf litter has no K, so the top horizon that has one is the soil that grading exposes.
    for horizon in sorted(_table(path, "chorizon"), key=lambda row: -_number(row.get("hzdept_r"))):
        if not values.is_blank(horizon.get("kwfact")):
            surface_k[values.key(horizon.get("cokey"))] = horizon["kwfact"]
    # Between equal shares the group with more runoff comes last, and so stands.
    for row in sorted(
        _table(path, "component"), key=lambda row: (_number(row.get("comppct_r")), (row.get("hydgrp") or "")[-1:])
    ):
        k_factor = surface_k.get(values.key(row.get("cokey")))
        units[values.key(row.get("mukey"))] = {
            "hsg": row.get("hydgrp"),
            "hydric": row.get("hydricrating"),
            "k_factor": k_factor,
        }
    for row in _table(path, "mapunit") + _table(path, "muaggatt"):
        given = {"name": row.get("musym"), "hsg": row.get("hydgrpdcd")}
        units[values.key(row.get("mukey"))].update({name: value for name, value in given.items() if value})
    return dict(units)
