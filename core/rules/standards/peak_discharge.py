"""Release rates: the most that may leave each point of discharge in each storm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import WrongKey
from ...drainage.design import Design
from ...drainage.discharges import Discharge
from ...drainage.releases import PeakLimit, Release, releases, storage_needed_cuft
from ...drainage.remedies import bypass_cfs, remedy
from ...drainage.runoff import GIVEN, Catchment
from ...inputs.facts import Facts
from ...inputs.needs import Need, Needs
from ..packs.conditions import evaluate
from ..phrases import LOWER_BOUND, TEXT, Phrase, Reason
from ..standard import Standard
from ..study import Study, available
from ..verdicts import Status, Verdict
from .routing_doubts import AtPoint, doubts_at, overstated, rate_doubts, unchecked_curve_numbers, untested

# Routing programs differ by about this much.
SPREAD = 0.05

_CLOSED = Phrase(
    "It ends in a closed depression that holds the design storm, so it releases nothing. A basin with an outlet pipe "
    "needs that pipe in CULVERTS.",
    "It ends in a closed depression, and releases nothing.",
)
_PROBLEM = Phrase("{area.shed.name}, {area.condition}: {area.problem}.")
_NO_DEPTH = Phrase("The ordinance prints no rain depth for the {storms:list} storm.", "")
_SLIP = Phrase(
    "Nothing drained to {point} before, and its name may be a slip for {meant}, which is no point of discharge."
)
_RATE = Phrase(
    "{each.allowed_cfs:,.2f} cfs in the {each.storm.name} storm (uncontrolled, {each.uncontrolled_cfs:,.2f})",
    "{each.allowed_cfs:,.2f} cfs in the {each.storm.name} storm",
)
_RATES = Phrase("Release at most {rates:list}.")
_ROUTED_RATE = Phrase("{each.proposed_cfs:,.2f} cfs in the {each.storm.name} storm ({each.allowed_cfs:,.2f} allowed)")
_ROUTED = Phrase("It releases {rates:list}.")
_NONE_BEFORE = Phrase("No water left the site here before grading.")
_STORAGE = Phrase("A first estimate of the storage needed is {cuft:cu ft}.", "")
_THEIR_FIGURES = Phrase("The engineer's own curve number or time of concentration was used.", "")
_LAWFUL = Phrase("The limit uses a curve number of {area.cn:g} for {area.shed.name}, from its soils and cover.")
_NOT_ROUTED = Phrase("To route it, we need {needs:needs}.", "")
_OVERTOPS = Phrase("{each.basin.name} overtops its bank, at {each.basin.top_ft:g}, in the {each.storm.name} storm.")
_PAST_STAGES = Phrase(
    "In the {each.storm.name} storm {each.basin.name} rises above its last stage, {each.pond.last_stage_ft:g}, so its "
    "release is not known."
)
_WITHIN_SPREAD = Phrase("That is over by less than 5%, by which programs differ.", "")
_REDUCE = Phrase("", "Bring each within its limit.")
_SIZE = Phrase("{device.name} at {size:g} in")
_ADDED = Phrase("about {cuft:cu ft} more storage")
_REMEDY = Phrase("As a check, and not a design: {basin.name} would pass with {changes:list}.")
_NO_REMEDY = Phrase(
    "We found no size of its largest basin, or of that basin's openings, with which it would pass at no cost "
    "to another point of discharge.",
    "",
)
_BYPASS = Phrase(
    "The land that reaches no basin gives {cfs:,.2f} cfs in the {storm} storm by itself, so no basin will serve.",
    "Lead more of the land to a basin: what reaches none gives {cfs:,.2f} cfs in the {storm} storm by itself.",
)
_PER_ACRE = Phrase("a rate per acre is of all the developed land that drains there, {sqft:acres}")
_LINKS = Need("SUBWATERSHEDS", "drains_to", plain_words="which areas drain to each basin")
_AREAS = Need("SUBWATERSHEDS", words="SUBWATERSHEDS with drains_to", plain_words="the areas that drain to each basin")


def _excess(release: Release) -> float:
    """How far over its limit, as a share of it."""
    proposed, allowed = round(release.proposed_cfs or 0, 2), round(release.allowed_cfs or 0, 2)
    return (proposed - allowed) / max(allowed, 1e-9) if proposed > allowed else 0


def _remedy(point: AtPoint, limits: tuple[PeakLimit, ...]) -> list[Reason]:
    if not point.basins:
        return _storage(point)
    for each in reversed(point.releases):
        if (cfs := bypass_cfs(point.design, point.discharge, each.storm.name)) > (each.allowed_cfs or 0):
            return [_BYPASS(cfs=cfs, storm=each.storm.name)]
    found = remedy(point.design, point.discharge, limits)
    if found is None:
        return [_NO_REMEDY()]
    changes = [_SIZE(device=each, size=round(12 * (each.diameter_ft or each.width_ft), 2)) for each in found.devices]
    if found.added_cuft:
        changes.append(_ADDED(cuft=found.added_cuft))
    return [_REMEDY(basin=found.basin, changes=changes)] if changes else []


def _storage(point: AtPoint) -> list[Reason]:
    cuft = max(storage_needed_cuft(point.design, point.discharge, each) or 0 for each in point.releases)
    return [_STORAGE(cuft=float(f"{cuft:.2g}"))] if cuft else []


@dataclass(frozen=True, kw_only=True)
class PeakDischarge(Standard[list[AtPoint]]):
    """Routes the storms to each point of discharge, and holds the peaks to their limits. Where a basin on the way
    cannot be routed, the finding is a target, which `text` ends."""

    type_name = "peak_discharge"
    kind, section = "runoff", "Runoff and sediment"
    reads = (
        "SUBWATERSHEDS", "OUTLETS", "DEM", "PROPOSED_DEM", "SOILS", "COVER_EXISTING", "COVER_PROPOSED", "IMPERVIOUS",
        "PRACTICES", "STAGE_AREAS", "OUTLET_DEVICES", "CONVEYANCES",
    )  # fmt: skip

    limits: Annotated[tuple[PeakLimit, ...], "the limits; an extending pack replaces the whole list"]

    def check(self) -> None:
        if not self.limits:
            raise WrongKey("limits", "needs at least one limit")

    def _at_point(self, study: Study, design: Design, discharge: Discharge) -> AtPoint:
        limited = {each.storm for each in self.limits}
        own = [each for each in releases(design, discharge, self.limits) if each.storm.name in limited]
        basins = design.basins_above(*discharge.proposed)
        routed = [found for basin in basins for each in own if (found := design.in_storm(basin, each.storm))]
        idle = design.idle_basins(discharge)
        unplaced = [need for basin in idle for need in basin.needs]
        if idle and len(study.site.layer("SUBWATERSHEDS")):
            unplaced.append(_LINKS)
        elif idle and not (unplaced and study.site.has("PROPOSED_DEM")):
            unplaced.append(_AREAS)
        if not study.site.has("PRACTICES") and not design.proposed.basins:
            unplaced.append(Need("PRACTICES"))
        unrouted = tuple(need for basin in basins for need in basin.needs)
        rain = study.hydrology and study.hydrology.distribution
        return AtPoint(
            design,
            discharge,
            own,
            routed,
            unrouted,
            tuple(unplaced),
            study.site.option("distribution", rain) != rain,
            list(overstated(study, design, discharge)),
            list(untested(study, basins)),
        )

    def measure(self, study: Study) -> list[AtPoint]:
        design = available(study.design)
        return [self._at_point(study, design, each) for each in design.discharges]

    def _unknown(self, start: Verdict, point: AtPoint, areas: list[Catchment]) -> Verdict | None:
        """Where not even the limits can be set."""
        design, discharge = point.design, point.discharge
        needs, reasons = (
            [need for each in areas for need in each.needs],
            [_PROBLEM(area=each) for each in areas if each.needs],
        )
        named = {name for limit in self.limits for name in (limit.storm, limit.existing_storm)}
        if dry := [each.name for each in design.storms if each.name in named and each.rain_in is None]:
            needs.append(Need("STORM_DEPTHS"))
            reasons.append(_NO_DEPTH(storms=dry))
        for fault in (each for each in design.faults_at(discharge) if each.is_overlap):
            needs.append(fault.need)
            reasons.append(TEXT(text=fault.text))
        if discharge.lacks_baseline:
            needs.append(Need("SUBWATERSHEDS", plain_words="the drainage areas, before and after"))
            reasons.append(TEXT(text="Only MODEL has these areas, so nothing says what left here before."))
        if meant := design.slip(discharge):
            needs.append(_LINKS)
            reasons.append(_SLIP(point=discharge.name, meant=meant))
        return start.gives(Status.NOT_CHECKED, *reasons).wanting(needs) if needs else None

    def _remarks(self, point: AtPoint, areas: list[Catchment]) -> Iterator[Reason]:
        if not point.discharge.existing and any(limit.existing_storm for limit in self.limits):
            yield _NONE_BEFORE()
        yield from (_LAWFUL(area=each) for each in areas if each.given_cn is not None)
        if any(GIVEN in (each.cn_source, each.tc_source) for each in areas):
            yield _THEIR_FIGURES()
        if any(each.shed.truncated for each in areas):
            yield LOWER_BOUND()

    def _target(self, start: Verdict, point: AtPoint, remarks: list[Reason], needs: Needs) -> Verdict:
        largest, rates = point.releases[-1], _RATES(rates=[_RATE(each=each) for each in point.releases])
        start = replace(start, measured=round(largest.uncontrolled_cfs or 0, 2), is_target=True)
        reasons = [rates, *_storage(point), *remarks, TEXT(text=self.text), _NOT_ROUTED(needs=needs)]
        return start.gives(Status.NOT_CHECKED, *reasons, needs=needs)

    def _judge_one(self, point: AtPoint) -> Verdict:
        discharge = point.discharge
        start = Verdict(self, Status.NOT_CHECKED, subject=discharge.name, place=discharge.shape)
        if discharge.is_closed:
            faults = [TEXT(text=each.text) for each in point.design.faults_at(discharge) if not each.is_gap]
            return (
                start.gives(Status.NEEDS_DECISION, *faults) if faults else start.gives(Status.NOT_APPLICABLE, _CLOSED())
            )
        areas = [*(point.before if any(limit.existing_storm for limit in self.limits) else []), *point.after]
        if unknown := self._unknown(start, point, areas):
            return unknown
        per_acre = (
            [_PER_ACRE(sqft=discharge.shape.area)] if any(each.cfs_per_acre is not None for each in self.limits) else []
        )
        start = replace(start, limit=round(point.releases[-1].allowed_cfs or 0, 2), unit="cfs", assumed=per_acre)
        remarks, known = (
            list(self._remarks(point, areas)),
            [each for each in point.releases if each.proposed_cfs is not None],
        )
        worst = max(reversed(known), key=_excess, default=None)
        overtopped = next((each for each in point.basins if each.overtops), None)
        past = next((each for each in point.basins if each.is_past_stages and not each.unsure_above), None)
        if point.unrouted or (point.unplaced and worst and _excess(worst) and not overtopped):
            return self._target(start, point, remarks, (*point.unrouted, *point.unplaced))
        if worst and (_excess(worst) or not past):
            start = replace(start, measured=round(worst.proposed_cfs or 0, 2), limit=round(worst.allowed_cfs or 0, 2))
        if known:
            start = replace(start, reasons=[_ROUTED(rates=[_ROUTED_RATE(each=each) for each in known])])
        is_cut_short = any(each.shed.truncated for each in areas)
        if overtopped or (worst and _excess(worst) > SPREAD):
            reasons = [_OVERTOPS(each=overtopped)] if overtopped else [_PAST_STAGES(each=past)] if past else []
            status = Status.NEEDS_DECISION if is_cut_short and not overtopped else Status.NOT_MET
            return start.gives(status, *reasons, *remarks, _REDUCE(), *_remedy(point, self.limits), *doubts_at(point))
        if past and past.spills:  # higher stages would not mend a low berm
            return start.gives(Status.NEEDS_DECISION, *remarks, *doubts_at(point))
        if past:
            need = Need(
                "STAGE_AREAS",
                words=f"higher STAGE_AREAS for {past.basin.name}",
                plain_words=f"the stages of {past.basin.name} up to its bank",
            )
            return start.gives(Status.NOT_CHECKED, _PAST_STAGES(each=past), *remarks).wanting([need])
        doubts = [*([_WITHIN_SPREAD()] if worst and _excess(worst) else rate_doubts(point)), *doubts_at(point)]
        if doubts or is_cut_short:
            return start.gives(Status.NEEDS_DECISION, *remarks, *doubts)
        return start.gives(Status.MET, *remarks, *unchecked_curve_numbers(point.before))

    def judge(self, measured: list[AtPoint], facts: Facts) -> list[Verdict]:
        return [self._judge_one(each) for each in measured]


def limits_in_force(study: Study) -> list[PeakLimit]:
    """Those of all the pack's standards; none while it is open which apply."""
    standards = study.in_force(PeakDischarge)
    if any(evaluate(each.when, study.all_facts).holds is None for each in standards):
        study.site.notes.add("It is not known which release rates apply, so the tables give none.")
        return []
    return [limit for each in standards for limit in each.limits]
