"""The height of basement floors over groundwater."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import Mark
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need, inputs
from ...land.geometry import shapes
from ...land.geometry.borings import Groundwater, groundwater_near, level_needs, on_one_datum
from ...land.geometry.paving import BUILDINGS, lacks_buildings
from ..phrases import TEXT, Phrase, Reason
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict

_NO_BUILDING = Phrase("No building is proposed.")
_FLOOR = Phrase("{building.label} is {gap:ft} {side} that in {water.boring.label}")
_GAPS = Phrase("A floor must be {limit:g} ft or more above groundwater: {floors:list100}.")
_FARTHER = Phrase("A nearer boring shows lower water. Decide which speaks for {buildings:names}.", "")
_UNKNOWN = Phrase("The basement floor is not checked for {buildings:names}.")
_SPEAKS_FOR = Phrase("a boring within {reach:g} ft speaks for the ground under a building")
_FROM_DEM = Phrase("depths in {boring.label} are from the DEM's ground")


@dataclass(frozen=True)
class Floor:
    building: Feature
    # Nearest first; none where the floor itself is not known.
    waters: list[Groundwater]
    needs: list[Need]

    def gap_ft(self, water: Groundwater) -> float:
        return rounded(self.building["basement_ft"] - water.level_ft, "ft")

    @property
    def highest(self) -> Groundwater:
        return max(self.waters, key=lambda each: each.level_ft)

    def over(self, water: Groundwater) -> Reason:
        gap_ft = self.gap_ft(water)
        return _FLOOR(building=self.building, gap=abs(gap_ft), side="above" if gap_ft >= 0 else "below", water=water)


@dataclass(frozen=True)
class Floors:
    floors: list[Floor]
    needs: list[Need]


@dataclass(frozen=True, kw_only=True)
class Basements(Standard[Floors]):
    """The basement floor of each proposed building stands above the groundwater that the borings near it show."""

    type_name = "basements"
    kind, section = "siting", "Site drainage"
    reads = ("IMPERVIOUS", "BORINGS")

    min_ft: Annotated[float, "the height over groundwater"]
    boring_within_ft: Annotated[float, "how near a boring must be to speak for a building", Mark.POSITIVE]

    def _floor(self, study: Study, building: Feature) -> Floor:
        if needs := level_needs(study.site, building, "basement_ft"):
            return Floor(building, [], needs)
        waters, needs = groundwater_near(study.site, building, self.boring_within_ft)
        apart = [
            need
            for each in waters
            for need in on_one_datum(building, building["basement_ft"], each.boring, each.level_ft)
        ]
        return Floor(building, [] if apart else waters, [*needs, *apart])

    def measure(self, study: Study) -> Floors:
        site = study.site
        if lacking := site.lacking("IMPERVIOUS"):
            return Floors([], list(inputs(lacking)))
        roofs = site.paving.where("status", "proposed", None).where("surface", "roof", None).near(site.boundary, 0)
        return Floors([self._floor(study, each) for each in roofs], [BUILDINGS] if lacks_buildings(site) else [])

    def judge(self, measured: Floors, facts: Facts) -> list[Verdict]:
        verdict = Verdict(self, Status.NOT_CHECKED, subject="basements")
        needs = [*measured.needs, *(need for each in measured.floors for need in each.needs)]
        if not measured.floors and not needs:
            return [verdict.gives(Status.NOT_APPLICABLE, _NO_BUILDING())]
        unknown = [each.building for each in measured.floors if each.needs]
        unchecked = [_UNKNOWN(buildings=unknown)] if unknown else []
        known = sorted((each for each in measured.floors if each.waters), key=lambda each: each.gap_ft(each.highest))
        if not known:
            return [verdict.gives(Status.NOT_CHECKED, *unchecked).wanting(needs)]
        low = [each for each in known if each.gap_ft(each.highest) < self.min_ft]
        unsure = [each.building for each in low if each.gap_ft(each.waters[0]) >= self.min_ft]
        shown = low or known[:1]
        verdict = replace(
            verdict,
            reasons=[_GAPS(limit=self.min_ft, floors=[each.over(each.highest) for each in shown]), *unchecked],
            measured=known[0].gap_ft(known[0].highest),
            limit=self.min_ft,
            unit="ft",
            features=[one for each in shown for one in (each.building, each.highest.boring)],
            place=shapes.union(each.building.geometry for each in shown),
            assumed=[
                _SPEAKS_FOR(reach=self.boring_within_ft),
                *(_FROM_DEM(boring=each.highest.boring) for each in shown if each.highest.rests_on_dem),
            ],
        )
        if low:
            status = Status.NOT_MET if len(low) > len(unsure) else Status.NEEDS_DECISION
            farther = [_FARTHER(buildings=unsure)] if unsure else []
            return [verdict.gives(status, *farther, TEXT(text=self.text), needs=needs)]
        return [verdict.wanting(needs) if needs else verdict.gives(Status.MET)]
