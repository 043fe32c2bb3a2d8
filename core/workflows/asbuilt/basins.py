"""Practices, storage and berms as surveyed, and whether the survey's elevations can be compared at all."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from ...base.units import FT_PER_M
from ...drainage.basins import CREST_FT, FROM_GROUND, WEIRS, Basin
from ...hydrology.ponds import Pond
from ...rules.phrases import say
from ...rules.standards.routing_doubts import shape_doubts
from ...rules.status import Status
from .checks import LEVEL_FT, PLACE_FT, STORAGE_SHARE, Check
from .outlets import invert_pairs
from .studies import Studies, unsurveyed

# No basin is built this far from its approved level.
_ASTRAY_FT = 5
_FEWEST_FOR_DATUM = 3
_LAYERS = ("STAGE_AREAS", "PRACTICES", "PROPOSED_DEM")


def _level_pairs(studies: Studies, name: str) -> list[tuple[float, float]]:
    old, new = studies.planned(name), studies.built(name)
    pairs = invert_pairs(studies, name)
    if old.top_ft is not None and new.top_ft is not None:
        pairs.append((old.top_ft, new.top_ft))
    if old.pond and new.pond:
        pairs.append((old.pond.bottom_ft, new.pond.bottom_ft))
    return pairs


def datum_doubt(studies: Studies, name: str) -> str:
    """Why a basin's elevations cannot be set against the approved ones; empty if they can."""
    pairs = _level_pairs(studies, name)
    if not pairs and (pond := studies.built(name).pond):
        peaks = (row["peak_elevation_ft"] for row in studies.approved.rows("basins") if row["name"] == name)
        pairs = [(each, min(max(each, pond.bottom_ft), pond.last_stage_ft)) for each in peaks if each is not None]
    inverts = invert_pairs(studies, name) or pairs
    if not inverts or median(abs(new - old) for old, new in inverts) <= _ASTRAY_FT:
        return ""
    if any(abs(new * FT_PER_M - old) <= _ASTRAY_FT for old, new in inverts):
        return f"The elevations of {name} seem to be in metres. Give them in feet."
    return f"The elevations of {name} are over {_ASTRAY_FT} ft from the approved ones. Give them on the plan's datum."


def common_shift(studies: Studies) -> Iterator[Check]:
    shifts = [new - old for name in studies.basin_names for old, new in _level_pairs(studies, name)]
    if len(shifts) < _FEWEST_FOR_DATUM or abs(shift_ft := median(shifts)) <= LEVEL_FT + 1e-6:
        return
    if all(abs(each - shift_ft) <= LEVEL_FT for each in shifts):
        yield Check("survey", "Datum", as_built=round(shift_ft, 2), unit="ft").gives(
            Status.NEEDS_DECISION,
            f"Every elevation is about {abs(shift_ft):.2f} ft {'over' if shift_ft > 0 else 'under'} the approved "
            "one. The survey may be on another datum; check its benchmark.",
        )


def _volume(start: Check, old: Pond, new: Pond, low_ft: float, high_ft: float) -> Check:
    was, now = (pond.held_cuft(high_ft) - pond.held_cuft(low_ft) for pond in (old, new))
    start = replace(start, approved=round(was), unit="cu ft")
    if high_ft > new.last_stage_ft + LEVEL_FT:
        return start.lacks(f"The survey ends at {new.last_stage_ft:.2f}, under the approved level of {high_ft:.2f}.")
    return replace(start, as_built=round(now)).within(
        abs(now - was) <= STORAGE_SHARE * was, f"Up to {high_ft:.2f}, it holds {now / was:.0%} of what was approved."
    )


def _storage(studies: Studies, start: Check, old: Pond, new: Pond) -> Iterator[Check]:
    if old.held_cuft(old.start_ft):
        pool = replace(start, subject=f"{start.subject}, permanent pool")
        if new.bottom_ft >= old.start_ft - LEVEL_FT:
            yield pool.lacks("The survey shows nothing under the approved water level. Give the pool's depths.")
        else:
            yield _volume(pool, old, new, min(old.bottom_ft, new.bottom_ft), old.start_ft)
    peaks = (row for row in studies.approved.rows("basins") if row["name"] == start.subject)
    levels = {f"{row['storm']} level": row["peak_elevation_ft"] for row in peaks if row["peak_elevation_ft"]}
    low_ft = old.start_ft  # a deeper floor makes up for nothing
    for label, level_ft in (levels or {"full": old.last_stage_ft}).items():
        if old.held_cuft(level_ft) > old.held_cuft(low_ft):
            yield _volume(replace(start, subject=f"{start.subject}, {label}"), old, new, low_ft, level_ft)


def _berm(start: Check, old: Basin, new: Basin) -> Check:
    top_ft = new.top_ft if new.low_rim_ft is None else new.low_rim_ft
    start = replace(start, approved=old.top_ft, as_built=top_ft and round(top_ft, 2), unit="ft")
    if top_ft is None:
        return start.lacks("The survey does not give the top of its berm, as top_ft in PRACTICES.")
    crests_ft = [each.invert_ft for each in new.pond.outlets if each.kind in WEIRS] if new.pond else []
    if new.practice and new.practice["top_ft"] is None and any(abs(each - top_ft) <= CREST_FT for each in crests_ft):
        return replace(start, as_built=None).lacks("The surface spills at its weir. Give top_ft in PRACTICES.")
    if old.top_ft is None:
        return start.lacks("The approved plan does not state the top of its berm.")
    off_ft = top_ft - old.top_ft
    said = f"Its lowest point is {abs(off_ft):.2f} ft {'over' if off_ft > 0 else 'under'} the approved top."
    return start.within(abs(off_ft) <= LEVEL_FT + 1e-6, said if round(off_ft, 2) else "It is at the approved level.")


def basin_checks(studies: Studies, name: str) -> Iterator[Check]:
    old, new = studies.planned(name), studies.built(name)
    start = Check("storage", name, place=old.practice.geometry if old.practice else None)
    doubts = [*studies.doubts(*_LAYERS), *(say([each]) for each in shape_doubts(new, False))]
    if not new.pond:
        yield start.lacks(unsurveyed(new))
    elif not old.pond:
        yield start.lacks(
            "The copy of the approved plan does not hold its design, which came from a surface or a model."
        )
    else:
        if new.storage_from != FROM_GROUND and new.graded:
            low_ft, high_ft = new.pond.start_ft, min(new.pond.last_stage_ft, new.graded.spill_ft)
            stated_cuft = new.pond.held_cuft(high_ft) - new.pond.held_cuft(low_ft)
            if stated_cuft > (1 + 2 * STORAGE_SHARE) * (new.graded_cuft(low_ft, high_ft) or 0):
                doubts.append("The surveyed surface holds less than the survey's STAGE_AREAS say.")
        yield from (each.unless(doubts) for each in _storage(studies, start, old.pond, new.pond))
    yield _berm(replace(start, kind="berm"), old, new).unless(doubts)


def practice_checks(studies: Studies) -> Iterator[Check]:
    found = studies.practice_changes
    for name in dict.fromkeys(each.label for each in studies.plan.practices if each["kind"] != "stockpile"):
        place = next(each.geometry for each in studies.plan.practices if each.label == name)
        start, own = (
            Check("practice", name, place=place),
            [each for each in found if each.old and each.old.label == name],
        )
        far_ft = max((each.distance_ft or 0 for each in own), default=0)
        if not studies.has_practices:
            yield start.lacks("The survey gives no PRACTICES.")
        elif any(each.new is None for each in own):
            yield start.gives(Status.NEEDS_DECISION, "It is missing, in whole or in part: not built, or not surveyed.")
        else:
            said = f"Its edge is up to {far_ft:,.1f} ft from the approved one." if far_ft else "It is where approved."
            start = replace(start, place=next((each.feature.geometry for each in own), place))
            check = start.within(far_ft <= PLACE_FT, said)
            yield check.unless(studies.doubts("PRACTICES"))
    for each in (one.feature for one in found if one.old is None):
        added = Check("practice", each.label, place=each.geometry)
        yield added.gives(Status.NEEDS_DECISION, "It is not on the approved plan, and is not routed.")
