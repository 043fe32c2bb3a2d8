"""A table with no shapes, from a CSV file or a workbook."""

import csv
import io
from pathlib import Path

import numpy as np

from ...base.arrays import objects
from ...base.units import listed
from ...errors import ReviewError
from .. import limits
from ..sources import Records
from ..spec import LAYERS
from ..text_files import read_text
from ..values import key
from .memory import MemorySource
from .spreadsheet import WORKBOOKS, sheets_of
from .submittal import layer_for

_LINES_ABOVE_HEADER = 30
Rows = list[list[str]]


def _header(rows: Rows, layer: str) -> tuple[int, int]:
    """How many of our fields the best header names, and its row, counted back so that the first is best."""
    stems = {name.partition("_")[0] for name in LAYERS[layer].by_name}
    counts = [len({key(cell).partition("_")[0] for cell in row} & stems) for row in rows[:_LINES_ABOVE_HEADER]]
    return max(((count, -index) for index, count in enumerate(counts)), default=(0, 0))


def _readings(path: Path, name: str) -> dict[str, Rows]:
    """A workbook's sheets, or a text's rows under each separator."""
    if path.suffix.lower() in WORKBOOKS:
        return sheets_of(path, name)
    text, found = read_text(path, name, limits.CSV_BYTES), {}
    for separator in ",;\t|":
        try:
            found[separator] = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
    return found


def read_table(path: Path, layer: str, name: str, sheet: str | int | None) -> MemorySource:
    """Rows are numbered as in the file. The sheet is the one asked for, named for the input, or fittest."""
    readings = _readings(path, name)
    named = [each for each in readings if (each == sheet if isinstance(sheet, str) else layer_for(each) == layer)]
    rows = max((readings[each] for each in named or readings), key=lambda each: _header(each, layer), default=[])
    count, top = _header(rows, layer)
    if count < 2:
        raise ReviewError(f"{name} has no row of headings. Head its columns {listed(list(LAYERS[layer].by_name), 20)}.")
    header = [cell.strip() for cell in rows[-top]]
    keys = [key(cell) for cell in header if cell]
    for repeated in {each for each in keys if keys.count(each) > 1}:
        raise ReviewError(f"{name} has two columns named {repeated}. Rename or remove one.")
    kept = {}
    for number, row in enumerate(rows[1 - top :], 2 - top):
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]) and path.suffix.lower() not in WORKBOOKS:
            raise ReviewError(
                f"{name}, row {number}, has more cells than the header. Put quotes round 1,200 and the like."
            )
        if any(cells) and cells != header:
            kept[number] = cells + [""] * (len(header) - len(cells))
    columns = {title: objects([cells[index] for cells in kept.values()]) for index, title in enumerate(header) if title}
    return MemorySource(
        name, "", Records(np.array(list(kept), dtype=np.int64), objects([None] * len(kept)), columns), path
    )
