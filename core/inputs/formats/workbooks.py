"""A workbook's sheets, with every cell as text and each row in its place."""

import re
import zipfile
import zlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from osgeo import gdal

from ...errors import ReviewError
from .. import limits
from ..sources import Remark
from .gdal_sources import gdal_errors

_EXCEL, _OTHERS = (".xlsx", ".xlsm"), (".xls", ".ods")
WORKBOOKS = (*_EXCEL, *_OTHERS)
_NOT_SEEN = Remark("is in a format in which we cannot see merged cells or what is hidden. If it has any, use .xlsx.")
# A number format that shows text after the number, such as 0.00 "ft" or 0\\".
_SHOWN_UNIT, _QUOTING = re.compile(r'(?:General|[#0?,.]+)((?: |"[^"]*"|\\.)+)'), r'\\|(?<!\\)"'
Rows = list[list[str]]


@dataclass(frozen=True)
class Sheet:
    rows: Rows
    is_hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    remarks: tuple[Remark, ...] = ()


def _text(cell: Any, formulas: Any) -> str:
    """A formula that was never calculated is passed on as it is, so that it is not taken for a blank."""
    if cell.value is None:
        return str(formulas[cell.coordinate].value or "") if cell.data_type == "n" else ""
    if cell.data_type == "n" and "%" in cell.number_format.replace('"%"', "").replace("\\%", ""):
        return f"{100 * cell.value:.12g}%"
    if cell.data_type == "n" and (unit := _SHOWN_UNIT.fullmatch(cell.number_format.partition(";")[0])):
        return f"{cell.value} {re.sub(_QUOTING, '', unit[1]).strip()}".strip()
    return str(cell.value).removesuffix(" 00:00:00" if isinstance(cell.value, datetime) else "")


def _excel_sheets(path: Path, name: str) -> dict[str, Sheet]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        limits.WORKBOOK_BYTES.enforce(sum(part.file_size for part in archive.infolist()), name)
    results, formulas = (openpyxl.load_workbook(path, data_only=is_results) for is_results in (True, False))
    limits.WORKBOOK_CELLS.enforce(sum(sheet.max_row * sheet.max_column for sheet in results.worksheets), name)
    sheets = {}
    for sheet in results.worksheets:
        written = formulas[sheet.title]
        rows = [[_text(cell, written) for cell in row] for row in sheet.iter_rows()]
        for merged in sheet.merged_cells.ranges:
            for row, column in merged.cells:
                rows[row - 1][column - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        hidden_rows = frozenset(number for number, row in sheet.row_dimensions.items() if row.hidden)
        hidden_rows |= {cell.row for row in sheet.iter_rows() for cell in row if cell.value and cell.font.strike}
        sheets[sheet.title] = Sheet(rows, sheet.sheet_state != "visible", hidden_rows)
    return sheets


def _other_sheets(path: Path, name: str) -> dict[str, Sheet]:
    driver, sheets = f"OGR_{path.suffix[1:].upper()}", {}
    options = {f"{driver}_HEADERS": "DISABLE", f"{driver}_FIELD_TYPES": "STRING"}
    with gdal_errors(f"{name} cannot be read as a workbook", "Save it as .xlsx or CSV."), gdal.config_options(options):
        workbook = gdal.OpenEx(str(path), gdal.OF_VECTOR)
        for sheet in map(workbook.GetLayer, range(workbook.GetLayerCount())):
            rows, width = Rows(), sheet.GetLayerDefn().GetFieldCount()
            limits.WORKBOOK_CELLS.enforce(sheet.GetFeatureCount() * width, name)
            for row in sheet:
                rows += [[]] * (row.GetFID() - 1 - len(rows))
                rows.append([row.GetFieldAsString(index) for index in range(width)])
            sheets[sheet.GetName()] = Sheet(rows, remarks=(_NOT_SEEN,))
    return sheets


def sheets_of(path: Path, name: str) -> dict[str, Sheet]:
    try:
        return _excel_sheets(path, name) if path.suffix.lower() in _EXCEL else _other_sheets(path, name)
    except (OSError, zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, zlib.error) as error:
        raise ReviewError(
            f"{name} cannot be read as a workbook: {error}. Save it again with no password, or as CSV."
        ) from error
