"""When a site was under way, a facility in service, or a discharge open. The log gives only single days."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ....inputs.events import EVENTS, WORK_ENDS
from ....inputs.values import key

VISITS = ("inspection", "holder_inspection")
WORK_STARTS = ("work_started", "stop_work")
ACCEPTANCES = ("as_built_accepted", "construction_verified", "final_inspection", "terminated")
DISCHARGES = ("illicit_discharge", "discharge_eliminated")
PERMIT_STEPS = tuple(each.name for each in EVENTS.values() if not each.is_lasting)


def _spells_of_site(rows: list[Any]) -> Iterator[tuple[Any, Any]]:
    """The events that start and end each spell of work. A site may enter the register after its work began."""
    start, is_start_unknown = None, not any(row.event == "work_started" for row in rows)
    for row in rows:
        is_sign = row.event in ("stabilized", "final_inspection") or (row.event in VISITS and pd.isna(row.facility))
        if start is None and (row.event in WORK_STARTS or (is_start_unknown and is_sign)):
            start, is_start_unknown = row, False
        if row.event in WORK_ENDS:
            if start is not None:
                yield start, row
            start, is_start_unknown = None, False
    if start is not None:
        yield start, None


def _by_project(events: pd.DataFrame, kinds: tuple[str, ...]) -> dict[str, list[Any]]:
    rows = defaultdict(list)
    for row in events[events["event"].isin(kinds)].itertuples():
        rows[row.project].append(row)
    return rows


def _said(row: Any) -> str:
    return f"{EVENTS[row.event].label}, {row.date:%Y-%m-%d} (event {row.fid})."


def active_sites(events: pd.DataFrame, year: int) -> dict[str, str]:
    """Each project with work under way on any day of the year, and what shows it."""
    found = {}
    for name, rows in _by_project(events, (*VISITS, *WORK_STARTS, *WORK_ENDS)).items():
        for start, end in _spells_of_site(rows):
            if start.date.year <= year and (end is None or end.date.year >= year):
                found[name] = f"{_said(start)} {_said(end) if end else 'No end is recorded.'}"
    return found


def permitted_sites(events: pd.DataFrame, year: int) -> dict[str, str]:
    """Each project whose permit was issued by the year's end, and whose work had not ended before the year."""
    found = {}
    so_far = events[events["date"].dt.year <= year]
    for name, rows in _by_project(so_far, ("permit_issued", "withdrawn", *WORK_ENDS)).items():
        for row in rows:
            if row.event == "permit_issued":
                found[name] = _said(row)
            elif row.date.year < year:
                found.pop(name, None)
    return found


def with_service(facilities: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Adds `date`, when its project's work was first accepted, and `is_older`, if no permit of it is in the log."""
    accepted = events[events["event"].isin(ACCEPTANCES)].drop_duplicates("project")
    joined = pd.DataFrame(facilities).merge(accepted[["project", "date"]], on="project", how="left")
    return joined.assign(is_older=~joined["project"].isin(events["project"][events["event"].isin(PERMIT_STEPS)]))


def open_discharges(events: pd.DataFrame, year: int) -> tuple[list[int], list[int]]:
    """The numbers of those open at the year's end, and of the endings that match none."""
    waiting: dict[tuple[str, str], deque[int]] = defaultdict(deque)
    unmatched = []
    so_far = events[events["event"].isin(DISCHARGES) & (events["date"].dt.year <= year)]
    # On one day, a finding comes before an ending, whichever was entered first.
    for row in so_far.sort_values(["date", "event"], ascending=[True, False]).itertuples():
        place = ("outfall", key(row.outfall)) if pd.notna(row.outfall) else ("project", str(row.project))
        if row.event == "illicit_discharge":
            waiting[place].append(row.fid)
        elif waiting[place]:
            waiting[place].popleft()
        else:
            unmatched.append(row.fid)
    return [number for numbers in waiting.values() for number in numbers], unmatched
