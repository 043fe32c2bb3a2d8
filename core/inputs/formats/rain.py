"""A record of rain, by the hour or by the day, from a table or a file in SWMM's format."""

import re
import statistics
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from math import remainder
from pathlib import Path
from zoneinfo import ZoneInfo

from ...base.units import listed
from ...errors import ReviewError
from .. import headers, limits, values
from ..sources import Remark
from ..text_files import read_text
from ..units import INCHES
from .moments import read_moments
from .tables import Headings, Table, read_table, text_table
from .workbooks import WORKBOOKS

_LOCAL_TIME = "America/Chicago"
_SWMM_ROW = re.compile(r"(\S+)\s+(\d{4})\s+(\d\d?)\s+(\d\d?)\s+(\d\d?)\s+(\d\d?)\s+(\S+)")
_SWMM_HEADINGS = ["station", "year", "month", "day", "hour", "minute", "rain_in"]
# The whole heading must be known, so that a rate, a flag or a running total is never taken for a depth.
_DEPTH = re.compile(
    r"(?:(?:daily|hourly|total|gauge)_)*(?:rain|rainfall|precip|precipitation|prcp|hpcp|hourlyprecipitation|depth|"
    rf"(?=inches$))(?:_(?:depth|amount|total|sum))?(?:_in(?=_))??_?(?P<unit>{'|'.join(INCHES)})?(?:_lgr_s_n_.*)?"
)
_NOAA_DEPTHS, _NOAA_HOUR = ("prcp", "hpcp", "hourlyprecipitation"), re.compile(r"HR(\d\d)Val")
_MISSING = (99.99, 999.99, 9999, 99999, 25399.75)
_LONGEST_RISE = 4
# Inches in 365 days. Wisconsin's years lie well inside the first pair; past the last it is not inches.
_DRIEST_IN, _WETTEST_IN, _NOT_INCHES = 15, 70, 250
_LEAST_STORM_IN, _WETTEST_DAY_IN = 0.75, 25
SEASON_DAYS = 120


@dataclass(frozen=True)
class RainRecord:
    name: str
    # By the local hour or day in which it fell. None is a reading that is missing.
    depths_in: dict[datetime, float | None]
    is_daily: bool
    remarks: tuple[Remark, ...] = ()


def unlike_a_year(name: str, daily_in: list[float], days: int) -> list[str]:
    """Why these depths are no real year's. Those that cannot be inches at all are refused."""
    total_in, wettest_in, problems = sum(daily_in), max(daily_in), []
    yearly_in = total_in * 365 / days
    if wettest_in > _WETTEST_DAY_IN or (yearly_in > _NOT_INCHES and total_in > _NOT_INCHES):
        raise ReviewError(
            f"{name} has {total_in:,.0f} in {days:,} days, and {wettest_in:g} in one, which is too much to be "
            "inches. If it is in millimetres, head its column rain_mm."
        )
    if not _DRIEST_IN <= yearly_in <= _WETTEST_IN or days < SEASON_DAYS:
        problems.append(f"{name} has {total_in:.2f} in over {days:,} days, which is far from any Wisconsin year.")
    if wettest_in < _LEAST_STORM_IN:
        problems.append(
            f"{name} has no storm: its wettest day has {wettest_in:.2f} in. Give a real year, not averages."
        )
    return problems


def _headed(row: list[str], pattern: str | re.Pattern[str]) -> list[str]:
    return [cell for cell in row if re.fullmatch(pattern, values.worded(cell))]


def _time_columns(row: list[str]) -> list[list[str]]:
    """The headings that fit each part of the time: the date or its three parts, and then any time of day."""
    dates = _headed(row, r"((obs|observation|local)_?)?(date|datetime|time_?stamp)(_.*)?")
    clock = [cell for cell in _headed(row, r"((obs|observation|local)_?)?time(_(?!zone).*)?|hour") if cell not in dates]
    parts = [_headed(row, part) for part in ("year", "month", "day")]
    day = [dates] if dates else parts if all(parts) else [parts[2]]
    return [found for found in (*day, clock, _headed(row, "minute")) if found]


_HEADINGS = Headings(
    lambda row: bool(_time_columns(row) and (_headed(row, _DEPTH) or "HR00Val" in row)),
    "Head its columns date (or time) and rain_in or rain_mm, or use SWMM's format.",
)


def _table(path: Path, name: str) -> Table:
    if path.suffix.lower() in WORKBOOKS:
        return read_table(path, name, _HEADINGS)
    text = read_text(path, "RAINFALL_FILE", limits.CSV_BYTES).replace("\0", "")
    limits.RAIN_ROWS.enforce(text.count("\n"), name)
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    found = {number: _SWMM_ROW.fullmatch(line) for number, line in lines if line and not line.startswith(";")}
    if next(iter(found.values()), None):
        for number in (number for number, row in found.items() if not row):
            raise ReviewError(f"{name}, line {number}, is not a station, year, month, day, hour, minute and depth.")
        return Table(name, _SWMM_HEADINGS, {number: list(row.groups()) for number, row in found.items() if row})
    return text_table(text, name, _HEADINGS)


def _of_one_gauge(table: Table) -> Table:
    for heading in _headed(table.headings, "station"):
        if len(stations := sorted(set(table.column(heading)))) > 1:
            raise ReviewError(f"{table.name} has the stations {listed(stations)}. Keep the rows of one.")
    for heading in _headed(table.headings, "report_type")[:1]:
        # An airport's special reports and daily summaries repeat the rain of its hourly reports.
        index = table.headings.index(heading)
        table = replace(table, rows={number: row for number, row in table.rows.items() if row[index] == "FM-15"})
        table.remarks.append(Remark("was read by its hourly (FM-15) reports alone."))
    if not table.rows:
        raise ReviewError(f"{table.name} has no rain in it. Give a row for each wet hour or day.")
    return table


def _unit(table: Table, heading: str) -> tuple[str, float | None]:
    """The unit of a depth that states none, and its size. NOAA's downloads show theirs only by their decimals."""
    if _NOAA_HOUR.fullmatch(heading):
        return "hundredths of an inch", 0.01
    if (found := _DEPTH.fullmatch(values.worded(heading))) and found["unit"]:
        return "" if INCHES[found["unit"]] == 1 else found["unit"], INCHES[found["unit"]]
    if values.key(heading) in _NOAA_DEPTHS and _headed(table.headings, "station"):
        cells = [cell for cell in table.column(heading) if re.fullmatch(r"[\d.]+", cell)]
        decimals = {len(cell.partition(".")[2]) for cell in cells}
        wet = [depth for cell in cells if (depth := _depth(cell, 1, table.name))]
        if decimals == {1}:
            return "millimetres", INCHES["mm"]
        if decimals == {0} and "PRCP_ATTRIBUTES" in table.headings:
            return "tenths of a millimetre", INCHES["mm"] / 10
        # Metric hourly files have two decimals too, but every depth in them is a multiple of 0.254.
        is_metric = values.key(heading) == "hpcp" and wet and all(abs(remainder(each, 0.254)) < 0.006 for each in wet)
        if 2 in decimals and not is_metric:
            return "inches", 1
    return "", None


def _depth(text: str, size_in: float | None, where: str) -> float | None:
    if text.upper() in ("T", "TRACE"):
        return 0.0
    digits, unit = values.split_unit(text)
    if values.is_blank(text) or text.upper() == "M" or unit == "s":  # NOAA's marks for missing and suspect
        return None
    try:
        depth = values.number(digits if unit in INCHES else text, decimal_comma=True)  # none is in the thousands
    except values.Unrecognised:
        raise ReviewError(f"{where}, has the depth '{text}', which is not a number. Correct it.") from None
    if (size_in := INCHES.get(unit, size_in)) is None and depth:
        raise ReviewError(f"{where}, has the depth '{text}', in no stated unit. Head its column rain_in or rain_mm.")
    return None if depth < 0 or depth in _MISSING else round(depth * (size_in or 0), 9)


def _readings(table: Table) -> list[tuple[int, datetime, float | None]]:
    """Each reading's row, time and depth in inches. What was assumed or not used is added to the table's remarks."""
    when = [headers.only(found, table.name, "the time of the rain") for found in _time_columns(table.headings)]
    form = ["{}", "-{}", "-{}"] if values.key(when[0]) == "year" else ["{}"]
    form = [*form, " {}", ":{:0>2}"][: len(when)]
    cells = zip(*map(table.column, when))
    texts = {number: "".join(form).format(*parts).strip() for number, parts in zip(table.rows, cells)}
    moments = read_moments(texts, " ".join(when), table.name)
    # NOAA's newer hourly files have a row for each day, and a column for each hour.
    hours = {found[0]: int(found[1]) for heading in table.headings if (found := _NOAA_HOUR.fullmatch(heading))}
    hours = hours or {headers.only(_headed(table.headings, _DEPTH), table.name, "the depth of rain"): 0}
    unit, size_in = _unit(table, next(iter(hours)))
    if unit:
        table.remarks.append(Remark(f"was read in {unit}."))
    if unused := [heading for heading in table.headings if heading not in (*when, *hours, "station")]:
        table.remarks.append(Remark(f"has columns that were not used: {listed(unused, 8)}."))
    return [
        (number, moment + timedelta(hours=hour), _depth(cell, size_in, f"{table.name}, row {number}"))
        for heading, hour in hours.items()
        for number, moment, cell in zip(table.rows, moments, table.column(heading))
    ]


def read_rain(path: Path) -> RainRecord:
    name, zone = f"RAINFALL_FILE ({path.name})", ZoneInfo(_LOCAL_TIME)
    table = _of_one_gauge(_table(path, name))
    readings = _readings(table)
    known = [depth_in for _, _, depth_in in readings if depth_in is not None]
    if sum(map(bool, known)) > _LONGEST_RISE and known[0] < known[-1] and known == sorted(known):
        raise ReviewError(f"{name} has depths that never fall, as in a running total. Give the rain of each row alone.")
    written = sorted(moment.replace(tzinfo=None) for _, moment, _ in readings)
    # An observer reads a daily gauge at about the same hour, and not at exactly the same.
    steps = [later - earlier for earlier, later in pairwise(written)]
    is_daily = not steps or statistics.median_low(steps) >= timedelta(hours=12)
    seen: dict[tuple[datetime, bool], int] = {}
    depths_in: dict[datetime, float | None] = {}
    for number, moment, depth_in in readings:
        local = moment.astimezone(zone) if moment.tzinfo and not is_daily else moment
        local = local.replace(tzinfo=None, fold=0)
        # When the clocks go back, a time with no zone comes twice.
        comes_twice = not moment.tzinfo and zone.utcoffset(local) != zone.utcoffset(local.replace(fold=1))
        if (first := seen.setdefault((moment, comes_twice and (moment, False) in seen), number)) != number:
            raise ReviewError(f"{name}, rows {first} and {number}, are both for {moment:%Y-%m-%d %H:%M}. Keep one.")
        period = local.replace(hour=0 if is_daily else local.hour, minute=0, second=0)
        so_far = depths_in.get(period, 0.0)
        depths_in[period] = None if depth_in is None or so_far is None else so_far + depth_in
    return RainRecord(name, depths_in, is_daily, tuple(table.remarks))
