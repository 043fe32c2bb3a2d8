"""Ponds that are dug into groundwater."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import Mark
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need
from ...land.geometry.borings import ELEVATIONS, Groundwater, doubted, groundwater_near, on_one_datum
from ..packs.conditions import Condition
from ..phrases import TEXT, Phrase
from ..standard import Standard, no_practice
from ..study import Study
from ..verdicts import Status, Verdict, not_checked, on_practice
from .high_water import basin_of

_GAP = Phrase("Its bottom, {bottom:g}, is {side} the groundwater in {water.boring.label}, {water.level_ft:g}.")
_SPEAKS_FOR = Phrase("{water.boring.label}, {water.away_ft:ft} away, speaks for the ground under it")
_FROM_DEM = Phrase("depths in {water.boring.label} are from the DEM's ground")


@dataclass(frozen=True)
class Bottom:
    practice: Feature
    level_ft: float | None
    water: Groundwater | None
    needs: list[Need]


@dataclass(frozen=True, kw_only=True)
class PondBottoms(Standard[list[Bottom] | None]):
    """Sends a pond whose bottom lies under the groundwater of any boring near it to the engineer, with `text`."""

    type_name = "pond_bottoms"
    kind, section = "siting", "Site drainage"
    reads = ("PRACTICES", "BORINGS")

    practices: Annotated[Condition, "the practices that it is for"]
    boring_within_ft: Annotated[float, "how near a boring must be to speak for a pond", Mark.POSITIVE]

    def _bottom(self, study: Study, practice: Feature) -> Bottom:
        waters, needs = groundwater_near(study.site, practice, self.boring_within_ft)
        basin = basin_of(study, practice)
        # Stages may start at a permanent pool, and so can show only that the bottom is lower than stated.
        bottoms_ft = [practice["bottom_ft"], basin.pond.bottom_ft if basin and basin.pond else None]
        level_ft = min((each for each in bottoms_ft if each is not None), default=None)
        if practice["bottom_ft"] is None:
            needs.append(Need("PRACTICES", "bottom_ft"))
        wrong = doubted(study.site, practice, ELEVATIONS)
        if level_ft is not None and not wrong:
            wrong = [need for each in waters for need in on_one_datum(practice, level_ft, each.boring, each.level_ft)]
        highest = max(waters, key=lambda each: each.level_ft, default=None)
        return Bottom(practice, None if wrong else level_ft, highest, [*needs, *wrong])

    def measure(self, study: Study) -> list[Bottom] | None:
        if study.site.lacking("PRACTICES"):
            return None
        return [self._bottom(study, each) for each, _ in study.practices_under(self.practices)]

    def _judge_one(self, bottom: Bottom) -> Verdict:
        verdict, water = on_practice(self, bottom.practice), bottom.water
        if bottom.level_ft is None or water is None:
            return verdict.wanting(bottom.needs)
        gap_ft = rounded(bottom.level_ft - water.level_ft, "ft")
        verdict = replace(
            verdict,
            reasons=[_GAP(bottom=bottom.level_ft, side="under" if gap_ft < 0 else "not under", water=water)],
            measured=gap_ft,
            limit=0,
            unit="ft",
            features=[bottom.practice, water.boring],
            assumed=[
                *([_SPEAKS_FOR(water=water)] if water.away_ft else []),
                *([_FROM_DEM(water=water)] if water.rests_on_dem else []),
            ],
        )
        if gap_ft < 0:
            return verdict.gives(Status.NEEDS_DECISION, TEXT(text=self.text))
        return verdict.wanting(bottom.needs) if bottom.needs else verdict.gives(Status.MET)

    def judge(self, measured: list[Bottom] | None, facts: Facts) -> list[Verdict]:
        if measured:
            return [self._judge_one(each) for each in measured]
        [verdict] = [not_checked(self, [Need("PRACTICES")])] if measured is None else no_practice(self)
        return [replace(verdict, subject="ponds")]  # the bare citation may be the id of an obligation
