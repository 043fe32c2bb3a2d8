"""The rains in a record that call for an inspection."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise

from ...inputs.formats.rain import SEASON_DAYS, RainRecord, unlike_a_year

# Rain with a longer dry spell in it is two storms.
_APART = timedelta(hours=6)
# A record may list only the wet days, but a longer silence than this is a gap in it.
_DAY, _LONGEST_DRY = timedelta(days=1), timedelta(days=31)


class Rains:
    def __init__(self, record: RainRecord) -> None:
        daily_in = defaultdict[date, float](float)
        for moment, depth_in in record.depths_in.items():
            daily_in[moment.date()] += depth_in or 0
        days, self._is_daily = sorted(daily_in), record.is_daily
        self._first, self._last = days[0], days[-1]
        span = (self._last - self._first).days + 1
        problems = unlike_a_year(record.name, list(daily_in.values()), span)
        self.warnings = [f"{record.name} {remark.text}" for remark in record.remarks]
        self.warnings += problems if span >= SEASON_DAYS else []
        self._gaps = [(moment.date(),) * 2 for moment, depth_in in record.depths_in.items() if depth_in is None]
        self._gaps += [(one + _DAY, other - _DAY) for one, other in pairwise(days) if other - one > _LONGEST_DRY]
        # The day on which each ended, and its depth. In a daily record, each day is a storm.
        self._storms: list[tuple[date, float]] = []
        self._heavy: dict[float, list[tuple[date, float]]] = {}
        previous = None
        for moment, depth_in in sorted((moment, each) for moment, each in record.depths_in.items() if each):
            goes_on = previous is not None and moment - previous <= _APART
            self._storms.append((moment.date(), depth_in + (self._storms.pop()[1] if goes_on else 0)))
            previous = moment

    def of_at_least(self, rain_in: float) -> list[tuple[date, float]]:
        if rain_in not in self._heavy:
            # Two light days running may be one storm that crossed midnight.
            straddling = [
                (second[0], first[1] + second[1])
                for first, second in pairwise(self._storms if self._is_daily else ())
                if second[0] - first[0] == _DAY and round(max(first[1], second[1]), 2) < rain_in
            ]
            self._heavy[rain_in] = sorted(each for each in self._storms + straddling if round(each[1], 2) >= rain_in)
        return self._heavy[rain_in]

    def covers(self, first: date, last: date) -> bool:
        is_within = self._first <= first and last <= self._last
        return first > last or (is_within and not any(first <= end and start <= last for start, end in self._gaps))
