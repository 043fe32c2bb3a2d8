"""Counting days as the ordinances do."""

import re
from calendar import monthrange
from collections.abc import Collection
from datetime import date, timedelta

from ..errors import ReviewError
from ..inputs import values


def holidays_of(text: str | None) -> frozenset[date]:
    try:  # split at spaces too, or a second date would be dropped as the first one's time of day
        return frozenset(map(values.day, re.findall(r"[^,;\s]+", text or "")))
    except values.Unrecognised:
        raise ReviewError(f"HOLIDAYS is '{text}', but must be dates as YYYY-MM-DD with commas between.") from None


def working_days_after(start: date, days: int, holidays: Collection[date] = ()) -> date:
    """Fewer than none count back."""
    step, left = timedelta(days=1 if days > 0 else -1), abs(days)
    while left:
        start += step
        left -= start.weekday() < 5 and start not in holidays
    return start


def months_after(start: date, months: int) -> date:
    """The same day of the month, or its last."""
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))


def season_from(day: date, months: tuple[int, ...]) -> tuple[date, date]:
    """The first and last days of the season that holds a day, or else of the next one."""
    first, last = months
    starts = (date(year, first, 1) for year in (day.year - 1, day.year, day.year + 1))
    seasons = ((each, months_after(each, (last - first) % 12 + 1) - timedelta(days=1)) for each in starts)
    return next(each for each in seasons if each[1] >= day)
