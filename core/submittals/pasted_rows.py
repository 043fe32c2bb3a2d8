"""Rows copied from a spreadsheet, as the values of one of the submittal's tables."""

import csv
import io
import re
from typing import Any

from ..errors import ReviewError
from ..inputs import values
from ..inputs.spec import LAYERS, Field, Kind


def _check_unit(heading: str, fields: tuple[Field, ...]) -> None:
    """For a heading that is no field's, but would be with another unit."""
    if not (parts := re.fullmatch(r"(.+?)\s*[(\[](.+)[)\]]", heading, re.DOTALL)):
        return
    for field in (each for each in fields if re.search(r"_(ft|sqft|in|deg)$", each.name)):
        if values.key(parts[1]) in (field.name.rpartition("_")[0], values.key(field.label.partition("(")[0])):
            raise ReviewError(
                f"Nothing was pasted: the heading '{heading}' has the unit '{parts[2]}', but the table takes "
                f"'{field.label}'. Convert the column if it is in another unit, and head it {field.name}."
            )


def _columns(table: str, first: list[str]) -> list[Field | None]:
    """The field under each heading. Columns are never taken by their order, which no two spreadsheets share."""
    fields = LAYERS[table].fields
    named = {values.key(text): field for field in fields for text in (field.name, field.label)}
    columns = [named.get(values.key(cell)) for cell in first]
    for cell in (each for each in first if values.key(each) not in named):
        _check_unit(cell, fields)
    names = ", ".join(field.name for field in fields)
    if 2 * sum(map(bool, columns)) < sum(map(bool, first)):
        raise ReviewError(f"Nothing was pasted: the first row must be headings. Head each column with one of {names}.")
    for cell, column in zip(first, columns):
        if cell and (column is None or columns.count(column) > 1):
            raise ReviewError(
                f"Nothing was pasted: the heading '{cell}' is {'there twice' if column else f'no field of {table}'}. "
                f"Use each of these once at most: {names}."
            )
    return columns


def _value(field: Field | None, cell: str, number: int) -> Any:
    if field is None:
        raise ReviewError(f"Nothing was pasted: row {number} has '{cell}' in a column that has no field.")
    if field.kind not in (Kind.NUMBER, Kind.CHOICE):
        return cell
    start = f"Nothing was pasted: row {number} has '{cell}' for {field.name}, which takes"
    try:
        value = values.number(cell) if field.kind is Kind.NUMBER else str(values.parse(field, cell) or cell)
    except ValueError:
        raise ReviewError(f"{start} {values.accepted(field)}. Correct it.") from None
    if field.name == "count" and not float(value).is_integer():
        raise ReviewError(f"{start} a whole number. Correct it.")
    return value


def _lines(text: str) -> list[tuple[int, list[str]]]:
    try:
        read = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
    except csv.Error:
        raise ReviewError("Nothing was pasted: a cell is too long. Look for a quote that is not closed.") from None
    for number, cells in enumerate(read, 1):
        # A cell may be wrapped, but one with a tab has taken in its neighbours.
        if any("\t" in cell for cell in cells):
            raise ReviewError(f"Nothing was pasted: row {number} has a quote that is not closed. Close or remove it.")
    return [
        (number, [cell.strip() for cell in cells]) for number, cells in enumerate(read, 1) if "".join(cells).strip()
    ]


def _check_marks(numbers: list[str]) -> None:
    """Beside 900,5 nothing says whether 10.000 or 10,000 is ten, or ten thousand."""
    commas = [each for each in numbers if values.has_decimal_comma(each)]
    others = [each for each in numbers if re.search("[.,]", each) and not values.has_decimal_comma(each)]
    if commas and others:
        raise ReviewError(
            f"Nothing was pasted: '{commas[0]}' has a decimal comma, so '{others[0]}' could be read in two ways. "
            "Use a decimal point in every number."
        )


def pasted_rows(table: str, text: str) -> list[dict[str, Any]]:
    """Cells are separated by tabs, and the first row holds the headings."""
    lines = _lines(text)
    columns: dict[int, Any] = dict(enumerate(_columns(table, lines[0][1]))) if lines else {}
    if not any(len(cells) > 1 for _, cells in lines[1:]):
        raise ReviewError("The clipboard holds no rows. Copy two or more columns from a spreadsheet, and try again.")
    rows, numbers = [], []
    for number, cells in lines[1:]:
        found = {at: _value(columns.get(at), cell, number) for at, cell in enumerate(cells) if cell}
        rows.append({columns[at].name: value for at, value in found.items()})
        numbers += [cells[at] for at in found if columns[at].kind is Kind.NUMBER]
        if LAYERS[table].fields[0].name == "practice" and "practice" not in rows[-1]:
            raise ReviewError(f"Nothing was pasted: row {number} has no practice. Give its name in every row.")
    _check_marks(numbers)
    return rows
