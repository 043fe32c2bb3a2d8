"""A record of rain, by the hour or by the day, from a CSV file or a file in SWMM's format."""

import csv
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from ...errors import ReviewError
from .. import limits, values
from ..text_files import read_text

_MOMENTS = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y%m%d %H:%M")
_YEAR_LAST = re.compile(r"^(\d\d?)/(\d\d?)/(\d{4})")
_SWMM_ROW = re.compile(r"\S+\s+(\d{4})\s+(\d\d?)\s+(\d\d?)\s+(\d\d?)\s+(\d\d?)\s+(\S+)")
_WHEN, _DEPTH = ("date", "time", "day", "datetime"), ("precip", "prcp", "rain", "depth", "hpcp", "inches")
_LINES_ABOVE_HEADER = 30
_MM_PER_IN = 25.4


@dataclass(frozen=True)
class RainRecord:
    name: str
    # By the hour or the day in which it fell. None is a reading that is missing.
    depths_in: dict[datetime, float | None]
    is_daily: bool
    was_in_mm: bool = False


Row = tuple[int, datetime, str]


def _moment(text: str) -> datetime | None:
    text = text.strip().replace("T", " ").removesuffix("Z")
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        for form in _MOMENTS:
            try:
                return datetime.strptime(text, form)
            except ValueError:
                continue
    return None


def _dated(rows: list[tuple[int, str, str]], name: str) -> list[Row]:
    """Only a day past the 12th shows whether 03/06/2026 is in March or in June."""
    dates = [found for _, when, _ in rows if (found := _YEAR_LAST.match(when)) and int(found[1]) != int(found[2])]
    is_day_first, is_month_first = (any(int(found[part]) > 12 for found in dates) for part in (1, 2))
    if dates and is_day_first == is_month_first:
        raise ReviewError(
            f"{name} does not show whether the day or the month comes first in dates such as {dates[0][0]}. Write "
            "them with the year first, as 1969-03-28."
        )
    dated = []
    for number, when, depth in rows:
        if (moment := _moment(_YEAR_LAST.sub(r"\3-\2-\1" if is_day_first else r"\3-\1-\2", when))) is None:
            raise ReviewError(f"{name}, row {number}, has no date that can be read. Write it as 1969-03-28 14:00.")
        dated.append((number, moment, depth))
    return dated


def _swmm_rows(lines: list[str], name: str) -> list[Row]:
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.lstrip().startswith(";"):
            found = _SWMM_ROW.fullmatch(line.strip())
            day = found and _moment("{}-{:0>2}-{:0>2}".format(*found.groups()))
            if not found or not day or int(found[4]) > 24 or int(found[5]) > 59:  # gauges write midnight as hour 24
                raise ReviewError(f"{name}, line {number}, is not a station, year, month, day, hour, minute and depth.")
            rows.append((number, day + timedelta(hours=int(found[4]), minutes=int(found[5])), found[6]))
    return rows


def _csv_rows(lines: list[str], name: str) -> tuple[list[Row], bool]:
    for top, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for separator in ",;\t":
            keys = [values.key(cell) for cell in line.split(separator)]
            when = [index for index, each in enumerate(keys) if each.partition("_")[0] in _WHEN]
            depth = next((index for index, each in enumerate(keys) if each.startswith(_DEPTH)), None)
            if not when or depth is None:
                continue
            rows = []
            for number, cells in enumerate(csv.reader(lines[top + 1 :], delimiter=separator), top + 2):
                if any(cell.strip() for cell in cells):
                    if any(cell.strip() for cell in cells[len(keys) :]):
                        raise ReviewError(
                            f"{name}, row {number}, has more cells than the header. Write a depth as 0.75, and head "
                            "every column."
                        )
                    cells += [""] * (len(keys) - len(cells))
                    rows.append((number, " ".join(cells[index].strip() for index in when[:2]).strip(), cells[depth]))
            return _dated(rows, name), "mm" in keys[depth].split("_")
    raise ReviewError(
        f"{name} has no headings that we know. Head its columns date (or time) and rain_in, or use SWMM's format."
    )


def _depth(text: str, where: str) -> float | None:
    if text.strip().upper() == "T":  # a trace
        return 0.0
    if values.is_blank(text) or text.strip().upper() == "M":
        return None
    try:
        depth = values.number(text, decimal_comma=True)  # no depth is in the thousands
    except values.Unrecognised:
        raise ReviewError(f"{where} has the depth '{text.strip()}', which is not a number.") from None
    return None if depth < 0 or depth in (99.99, 999.99, 9999, 99999) else depth


def read_rain(path: Path) -> RainRecord:
    name = f"RAINFALL_FILE ({path.name})"
    lines = read_text(path, "RAINFALL_FILE", limits.CSV_BYTES).replace("\0", "").split("\n")
    first = next((line.strip() for line in lines if line.strip() and not line.lstrip().startswith(";")), "")
    try:
        rows, in_mm = (_swmm_rows(lines, name), False) if _SWMM_ROW.fullmatch(first) else _csv_rows(lines, name)
    except csv.Error as error:
        raise ReviewError(f"{name} cannot be read as CSV: {error}. Save it again.") from None
    if not rows:
        raise ReviewError(f"{name} has no rain in it. Give a row for each wet hour or day.")
    seen: dict[datetime, int] = {}
    depths_in: dict[datetime, float | None] = {}
    for number, moment, text in rows:
        if seen.setdefault(moment, number) != number:
            raise ReviewError(
                f"{name}, rows {seen[moment]} and {number}, are both for {moment:%Y-%m-%d %H:%M}. Keep one."
            )
        hour, depth = moment.replace(minute=0, second=0, microsecond=0), _depth(text, f"{name}, row {number},")
        so_far = depths_in.get(hour, 0.0)
        depths_in[hour] = None if depth is None or so_far is None else so_far + depth / (_MM_PER_IN if in_mm else 1)
    is_daily = len({moment.time() for moment in seen}) == 1
    if is_daily:
        depths_in = {moment.replace(hour=0): depth for moment, depth in depths_in.items()}
    return RainRecord(name, depths_in, is_daily, in_mm)
