"""The height of buildings over a basin's high water."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import Mark
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need
from ...land.geometry import shapes
from ...land.geometry.borings import level_needs, on_one_datum
from ...land.geometry.paving import BUILDINGS, lacks_buildings
from ..packs.conditions import Condition
from ..phrases import DEPENDS, TEXT, Phrase, Reason
from ..standard import Standard, no_practice
from ..study import Study
from ..verdicts import Status, Verdict, on_practice
from .high_water import HighWater, high_waters
from .setback import may_be_roofs, paved

_NO_BUILDING = Phrase("No building is proposed, and none stands within {reach:g} ft of it.")
_LEVEL = Phrase("Its {storm} level is {level:.2f}, so openings must be at {least:.2f} or higher.")
_BOTH = Phrase(
    "We route it to {water.routed_ft:.2f}, and the applicant gives {water.given_ft:.2f}.",
    "We route it to {water.routed_ft:.2f}, and the plan gives {water.given_ft:.2f}.",
)
_OPENING = Phrase("{building.label} at {level:.2f}")
_LOWEST = Phrase("The lowest is that of {opening}.")
_TOO_LOW = Phrase("Too low: {openings:list100}.")
_FAR = Phrase(
    "Lower, but over {reach:g} ft away: {openings:list100}. Decide whether its water can reach there.",
    "Show that its water cannot reach {openings:list100}.",
)
_BETWEEN = Phrase("High enough only for the lower of the two levels: {openings:list100}.")
_UNKNOWN = Phrase("No usable opening is given for {buildings:names}.")


@dataclass(frozen=True)
class Openings:
    water: HighWater
    # Lowest first, each with whether it is near the basin.
    known: list[tuple[float, Feature, bool]]
    unknown: list[Feature]
    needs: list[Need]


@dataclass(frozen=True, kw_only=True)
class LowestOpenings(Standard[list[Openings]]):
    """The lowest opening of each building stands above each basin's high water: our routed level, or else the
    applicant's. With both, only the higher gives a pass."""

    type_name = "lowest_openings"
    kind, section = "siting", "Site drainage"
    reads = ("PRACTICES", "IMPERVIOUS", "STAGE_AREAS", "OUTLET_DEVICES")

    practices: Annotated[Condition, "the basins that it is for"]
    storm: Annotated[str, "the storm whose level counts, and which `high_water_ft` is of", Mark.STORM]
    min_ft: Annotated[float, "the height over that level"]
    within_ft: Annotated[float, "a low building this near fails; a new one farther off goes to the engineer"]

    def _openings(self, study: Study, water: HighWater) -> Openings:
        site, levels_ft = study.site, water.levels_ft
        edge = shapes.union([water.practice.geometry, *(water.pool(study, each) for each in levels_ft[-1:])])
        known, unknown, needs = [], [], [BUILDINGS] if lacks_buildings(site) else []
        unsure = may_be_roofs(study)
        for each in (*paved(study, "roof"), *unsure):
            is_near, level_ft = each.geometry.dwithin(edge, self.within_ft), each["lowest_opening_ft"]
            if not is_near and each["status"] == "existing":
                continue
            if each in unsure and level_ft is None:
                needs.append(Need("IMPERVIOUS", "surface"))
            elif lacking := level_needs(site, each, "lowest_opening_ft") or [
                need for water_ft in levels_ft for need in on_one_datum(each, level_ft, water.practice, water_ft)
            ]:
                unknown.append(each)
                needs += lacking
            else:
                known.append((level_ft, each, is_near))
        return Openings(water, sorted(known, key=lambda each: each[0]), unknown, needs)

    def measure(self, study: Study) -> list[Openings]:
        study.require("PRACTICES")
        if waters := high_waters(study, self.practices, self.storm):
            study.require("IMPERVIOUS")
        return [self._openings(study, each) for each in waters]

    def _judge_one(self, found: Openings) -> Verdict:
        water, verdict = found.water, on_practice(self, found.water.practice)
        if not found.known and not found.needs:
            verdict = replace(verdict, features=[])
            return verdict.gives(Status.NOT_APPLICABLE, _NO_BUILDING(reach=self.within_ft))
        needs, unknown = [*water.needs, *found.needs], [_UNKNOWN(buildings=found.unknown)] if found.unknown else []
        if not water.levels_ft:
            return verdict.wanting([*(water.needs or [Need("PRACTICES", "high_water_ft")]), *found.needs])
        low_ft, high_ft = water.levels_ft[0], water.levels_ft[-1]
        reasons = [_BOTH(water=water)] if low_ft != high_ft else []
        reasons.append(_LEVEL(storm=self.storm, level=high_ft, least=high_ft + self.min_ft))
        verdict = replace(verdict, reasons=reasons, assumed=water.assumed, limit=self.min_ft, unit="ft")
        if not found.known:
            return verdict.gives(Status.NOT_CHECKED, *unknown).wanting(needs)
        failing, far, between, features = list[Reason](), list[Reason](), list[Reason](), [water.practice]
        for level_ft, building, is_near in found.known:
            if rounded(level_ft - high_ft, "ft") < self.min_ft:
                fails_both = rounded(level_ft - low_ft, "ft") < self.min_ft
                group = between if not fails_both else failing if is_near else far
                group.append(_OPENING(building=building, level=level_ft))
                features.append(building)
        lowest_ft, lowest, _ = next(each for each in found.known if each[2] or not failing)
        verdict = replace(verdict, measured=rounded(lowest_ft - high_ft, "ft"), features=features)
        low = [
            *([_TOO_LOW(openings=failing), TEXT(text=self.text)] if failing else []),
            *([_BETWEEN(openings=between)] if between else []),
            *([_FAR(reach=self.within_ft, openings=far)] if far else []),
        ]
        if low:
            unsure = water.covered.needs
            status = Status.NOT_MET if failing and not unsure else Status.NEEDS_DECISION
            depends = [DEPENDS(needs=unsure)] if unsure else []
            return verdict.gives(status, *low, *unknown, *water.doubts, *depends, needs=[*needs, *unsure])
        verdict = replace(verdict, features=[water.practice, lowest])
        verdict = verdict.gives(Status.MET, _LOWEST(opening=_OPENING(building=lowest, level=lowest_ft)), *unknown)
        if needs:
            return verdict.wanting(needs)
        return verdict.gives(Status.NEEDS_DECISION, *water.doubts) if water.doubts else verdict

    def judge(self, measured: list[Openings], facts: Facts) -> list[Verdict]:
        return [self._judge_one(each) for each in measured] or no_practice(self)
