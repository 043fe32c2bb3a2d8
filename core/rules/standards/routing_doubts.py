"""What keeps a routed flow, level or year that is within its limit from being a pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...drainage.basins import Basin
from ...drainage.design import BasinInStorm, Design
from ...drainage.discharges import Discharge
from ...drainage.network import Kind, Place
from ...drainage.own_figures import own_cn
from ...drainage.performance import Performance
from ...drainage.releases import Release
from ...drainage.remedies import passes
from ...drainage.runoff import GIVEN, Catchment
from ...hydrology.curve_numbers import as_used
from ...inputs.layer import Feature
from ...inputs.needs import Needs
from ...land.geometry.borings import groundwater_near
from ..phrases import TEXT, Phrase, Reason
from ..study import Study, available
from .design_rate import DesignRate, slowest_boring

# The most by which a model's storage may exceed the graded basin's, and a curve number fall under ours.
_STORAGE_SPREAD, _CN_SPREAD = 0.10, 2
_DEAD_FT = 0.5
# A water surface may exceed the drawn outline by this share, and a proposed time the existing one.
_OUTLINE_SPREAD, _TIME_SPREAD = 0.25, 0.25
# No time is longer than an hour of sheet flow, and a walk half round the area at this speed.
_SLOWEST_FPS = 0.5
_LONGEST_DRAWDOWN_H = 7 * 24
# For a pack with no `design_rate` standard to say.
_USUAL_BORING_FT = 100

_POOLED = Phrase(
    "Points of discharge were pooled, as nothing says which area drains where; one may be over. Give drains_to.",
    "Show which areas drain to each point of discharge, before and after.",
)
_BACKED_UP = Phrase("{each.backed_up_by} stands above the outlet of {each.basin.name}, which our routing ignores.")
_NOT_GRADED = Phrase("{basin.name} holds {used:cu ft} in the model, but only {graded:cu ft} to that level as graded.")
_UNHELD = Phrase(
    "The proposed ground holds no water at {basin.name}: it is not graded there, or its berm is cut through."
)
_GROUND_DOUBTED = Phrase(
    "The proposed ground does not bear out the stages of {basin.name}, but may itself be wrong, or in other units or "
    "on another datum."
)
_SPILLS = Phrase(
    "In the {each.storm.name} storm {each.basin.name} rises above a low point of its graded berm, at "
    "{each.basin.low_rim_ft:.2f}, which is no weir of its design."
)
_OTHER_DATUM = Phrase(
    "The stages and outlets of {basin.name}, from {basin.pond.bottom_ft:g} to {basin.pond.last_stage_ft:g}, do not "
    "fit its {name}, {level:g}. Check that they are whole, and on one datum.",
    "The stages and outlets of {basin.name}, from {basin.pond.bottom_ft:g} to {basin.pond.last_stage_ft:g}, do not "
    "fit the elevation of {level:g} on the plan. Check that they are whole, and on one datum.",
)
_DEAD = Phrase(
    "{basin.name} was routed from empty, though nothing drains it under {level:g}. Give normal_water_ft.",
    "Give the normal water level of {basin.name}.",
)
_LOW_CN = Phrase("{area.shed.name} has a curve number of {area.cn:g}, where its soils and cover give {ours:g}.")
_HIGH_CN = Phrase("The limit rests on a curve number of {area.cn:g} for {area.shed.name}, where {ours:g} is allowed.")
_OTHER_RAIN = Phrase("The rain's distribution is not the ordinance's.")
_NOT_DRAWN = Phrase("The stages of {basin.name} give it {sqft:area} of water, but its outline has only {drawn:area}.")
_SLOW = Phrase(
    "{each.basin.name} takes {each.drawdown_h:,.0f} hours to drain, so a storm will not find it empty. Check that its "
    "openings are in inches."
)
_TOO_LONG = Phrase("{area.shed.name} is too small for its time of concentration, {area.tc_min:g}; give minutes.")
_SLOWER = Phrase(
    "The time of concentration of {area.shed.name}, {area.tc_min:.0f} min, is longer than any before development, "
    "{before:.0f} min."
)
_UNTESTED = Phrase(
    "It passes only by what soaks in at {names:list}, at a rate that no boring bears out.",
    "Show the infiltration rate of {names:list} by a boring.",
)
_UNPROVEN = Phrase(
    "No boring bears out the infiltration rate of {practice.place.name}.",
    "Show the infiltration rate of {practice.place.name} by a boring.",
)
_WET_FLOOR = Phrase("The floor of {practice.place.name} is not above the groundwater in {boring.label}.")
_UNCHECKED_CN = Phrase(
    "The existing curve number of {area.shed.name}, {area.cn:g}, could not be checked against its soils and cover.",
    "Show the soils and the existing cover of {area.shed.name}.",
)
_ASTRAY = Phrase("The water that is sent to {point} may belong here.")


@dataclass(frozen=True)
class AtPoint:
    design: Design
    discharge: Discharge
    # In the storms that have a limit.
    releases: list[Release]
    basins: list[BasinInStorm]
    # What routing lacks; and what it lacks only if the water would otherwise be too much.
    unrouted: Needs
    unplaced: Needs
    is_other_rain: bool
    # Existing areas whose cover gives curve numbers of its own that are over the lawful ones, with those.
    overstated: list[tuple[Catchment, float]] = field(default_factory=list)
    # Basins whose rate no boring bears out.
    untested: list[Basin] = field(default_factory=list)

    @property
    def before(self) -> list[Catchment]:
        return self.design.areas(self.design.existing, *self.discharge.existing)

    @property
    def after(self) -> list[Catchment]:
        return self.design.areas(self.design.proposed, *self.discharge.proposed)


def _wider_than_drawn(basin: Basin, level_ft: float) -> Iterator[Reason]:
    water_sqft = float(basin.pond.footprint_sqft(np.array([level_ft]))[0]) if basin.pond else 0
    if (drawn_sqft := basin.outline.area) and water_sqft > (1 + _OUTLINE_SPREAD) * drawn_sqft:
        yield _NOT_DRAWN(basin=basin, sqft=water_sqft, drawn=drawn_sqft)


def unchecked_curve_numbers(areas: Iterable[Catchment], over: float = 0) -> list[Reason]:
    unchecked = (each for each in areas if each.cn_source == GIVEN and each.cn_weighted is None)
    return [_UNCHECKED_CN(area=each) for each in unchecked if (each.cn or 0) > over]


def shape_doubts(basin: Basin, is_belied: bool) -> Iterator[Reason]:
    """Whether the basin that was routed is the plan's. `is_belied` if a figure of the graded ground is against it."""
    if basin.astray:
        yield _OTHER_DATUM(basin=basin, name=basin.astray[0], level=basin.astray[1])
    if basin.is_ground_doubted and (is_belied or basin.is_unheld):
        yield _GROUND_DOUBTED(basin=basin)
    elif basin.is_unheld:
        yield _UNHELD(basin=basin)


def _basin_doubts(basin: Basin, storms: list[BasinInStorm]) -> Iterator[Reason]:
    highest = max(storms, key=lambda each: each.peak_ft)
    pond = highest.pond
    if highest.backed_up_by:
        yield _BACKED_UP(each=highest)
    used_cuft, graded_cuft = (
        pond.held_cuft(highest.peak_ft) - pond.held_cuft(pond.start_ft),
        basin.graded_cuft(pond.start_ft, highest.peak_ft),
    )
    is_short = (
        graded_cuft is not None
        and min(min(part.voids) for part in pond.parts) == 1
        and used_cuft > (1 + _STORAGE_SPREAD) * graded_cuft
    )
    yield from shape_doubts(basin, is_short or highest.spills)
    if highest.spills and not basin.is_ground_doubted:
        yield _SPILLS(each=highest)
    if is_short and not basin.is_ground_doubted:
        yield _NOT_GRADED(basin=basin, used=used_cuft, graded=graded_cuft)
    yield from _wider_than_drawn(basin, highest.peak_ft)
    if pond.outlets and (highest.drawdown_h or 0) > _LONGEST_DRAWDOWN_H:
        yield _SLOW(each=highest)
    lowest_ft = pond.lowest_outlet_ft
    if (
        pond.normal_water_ft is None
        and not pond.rate_inhr
        and lowest_ft is not None
        and lowest_ft > pond.bottom_ft + _DEAD_FT
    ):
        yield _DEAD(basin=basin, level=lowest_ft)


def _time_doubts(point: AtPoint) -> Iterator[Reason]:
    """A long time after development lowers the peak, and a short one before it raises the limit."""
    before = max(point.before, key=lambda each: each.tc_min or 0, default=None)
    for area in point.after:
        minutes, round_ft = area.tc_min or 0, area.shed.shape.length or 4 * area.shed.area_sqft**0.5
        if area.tc_source == GIVEN and minutes > 60 + round_ft / 2 / _SLOWEST_FPS / 60:
            yield _TOO_LONG(area=area)
        elif (
            before
            and before.tc_min
            and GIVEN in (area.tc_source, before.tc_source)
            and minutes > (1 + _TIME_SPREAD) * before.tc_min
        ):
            yield _SLOWER(area=area, before=before.tc_min)


def rate_doubts(point: AtPoint) -> list[Reason]:
    """For a release within its limits: whether it would be so if untested ground took nothing."""
    sealed = {Place(Kind.BASIN, each.name): replace(each.pond, rate_inhr=0) for each in point.untested if each.pond}
    allowed_cfs = {each.storm.name: each.allowed_cfs or 0 for each in point.releases}
    if not sealed or passes(
        point.design.proposed.above(*point.discharge.proposed), point.discharge, sealed, allowed_cfs
    ):
        return []
    return [_UNTESTED(names=[each.name for each in point.untested])]


def doubts_at(point: AtPoint) -> Iterator[Reason]:
    """Each keeps a release that is within its limits from being `met`."""
    if point.discharge.is_pooled:
        yield _POOLED()
    yield from (TEXT(text=fault.text) for fault in point.design.faults_at(point.discharge))
    yield from (TEXT(text=each) for each in point.design.existing.contradictions_above(*point.discharge.existing))
    yield from (TEXT(text=each) for each in point.design.proposed.contradictions_above(*point.discharge.proposed))
    for basin in dict.fromkeys(each.basin for each in point.basins):
        yield from _basin_doubts(basin, [each for each in point.basins if each.basin is basin])
    for area in point.after:
        if area.cn and area.cn_weighted and area.cn < (ours := as_used(area.cn_weighted)) - _CN_SPREAD:
            yield _LOW_CN(area=area, ours=ours)
    yield from (_HIGH_CN(area=area, ours=ours) for area, ours in point.overstated)
    yield from unchecked_curve_numbers(point.before, over=max((each.cn or 0 for each in point.after), default=100))
    yield from _time_doubts(point)
    yield from (_ASTRAY(point=each.name) for each in point.design.discharges if point.design.slip(each))
    if point.is_other_rain:
        yield _OTHER_RAIN()


def overstated(study: Study, design: Design, discharge: Discharge) -> Iterator[tuple[Catchment, float]]:
    for area in design.areas(design.existing, *discharge.existing):
        if study.hydrology and area.cn and any(part.rule == "given" for part in area.parts):
            ours = own_cn(study.site, area.shed, "existing", study.hydrology)
            if not isinstance(ours, tuple) and area.cn > max(as_used(ours), ours):
                yield area, as_used(ours)


def _boring_ft(study: Study) -> float:
    return min((each.boring_within_ft for each in study.pack.standards_of(DesignRate)), default=_USUAL_BORING_FT)


def _is_borne_out(study: Study, practice: Feature | None, rate_inhr: float) -> bool:
    boring = practice and slowest_boring(study, practice, _boring_ft(study))
    return bool(boring and boring["rate_inhr"] >= rate_inhr)


def untested(study: Study, basins: list[Basin]) -> Iterator[Basin]:
    for basin in basins:
        if basin.pond and basin.pond.rate_inhr and not _is_borne_out(study, basin.practice, basin.pond.rate_inhr):
            yield basin


def year_doubts(study: Study, performance: Performance) -> Iterator[Reason]:
    """Each keeps our range from bearing out a claim."""
    design = available(study.design)
    yield from (TEXT(text=each.text) for each in design.faults)
    yield from (TEXT(text=each) for each in design.proposed.contradictions)
    for practice in performance.practices:
        if (pond := practice.pond) is None or practice in performance.idle:
            continue
        if basin := design.proposed.basins.get(practice.place):
            yield from _wider_than_drawn(basin, max(pond.lowest_outlet_ft or pond.start_ft, pond.start_ft) + 0.01)
        if pond.rate_inhr and not _is_borne_out(study, practice.feature, pond.rate_inhr):
            yield _UNPROVEN(practice=practice)
        if pond.rate_inhr and basin and practice.feature:
            waters, _ = groundwater_near(study.site, practice.feature, _boring_ft(study))
            wet = (each.boring for each in waters if each.level_ft >= pond.bottom_ft)
            yield from (_WET_FLOOR(practice=practice, boring=each) for each in wet)


def baseline_doubts(study: Study) -> Iterator[Reason]:
    """A high curve number before development leaves less infiltration to be kept."""
    design = available(study.design)
    yield from unchecked_curve_numbers(design.existing.areas.values())
    for discharge in design.discharges:
        yield from (_HIGH_CN(area=area, ours=ours) for area, ours in overstated(study, design, discharge))
