"""Practices and stockpiles that keep their distance from other features."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import shapely

from ...base.entries import Mark, WrongKey
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need, inputs
from ...inputs.spec import LAYERS
from ...land.geometry import shapes
from ...land.geometry.paving import BUILDINGS, lacks_buildings
from ...land.geometry.practices import HALF_ROAD_FT
from ...land.geometry.waters import DELINEATION, MARKED_WETLAND_FT, mapped_edge, standing
from ..packs.conditions import Condition, Truth
from ..packs.pack import Asks
from ..phrases import TEXT, Phrase, Reason
from ..standard import Standard, no_practice
from ..study import Study
from ..verdicts import Status, Verdict, on_practice
from .high_water import HighWater, high_waters

_LAYER_OF = {"DITCHES": "PRACTICES", "BUILDINGS": "IMPERVIOUS"}
_NOUNS = {"DITCHES": "a ditch", "BUILDINGS": "a building", "CORRIDORS": "an environmental corridor"}
_SEARCH_FT = 200

_GAP = Phrase(
    "It is {gap:ft} from {what}; it must be {limit:g} ft or more.",
    "It is {gap:ft} from {named}, where {limit:g} ft is required.",
)
_UNDISTURBED = Phrase("", "It also lies outside the limits of disturbance, which must take it in.")
_NOTHING_NEAR = Phrase("Nothing that it must avoid lies within {reach:g} ft.")
_INSIDE = Phrase("{sqft:area} of it lie in {what:list}.")
_OUTSIDE = Phrase("It lies outside those that are mapped.")
_MAY_APPLY = Phrase("Whether this applies depends on {needs:needs}.")
_MARKED = Phrase("It is {gap:ft} from a wetland that is mapped only as a point, whose edge is nearer.")
_CENTRELINE = Phrase("It is {gap:ft} from the centerline of {what}, whose edge is nearer.")
_EACH = Phrase("{each.feature.label} at {each.gap_ft:ft}")
_TOO_NEAR = Phrase("Too near: {gaps:list100}.", "")
_ALSO_NEAR = Phrase("", "Also too near: {gaps:list100}.")
_FROM_POOL = Phrase(
    "That is from its water at {level:.2f}, on the proposed ground.",
    "That is measured from its high water, {level:.2f}, on the proposed grades.",
)
_FROM_OUTLINE = Phrase("Too near its outline as drawn: {gaps:list100}.", "From its outline as drawn: {gaps:list100}.")
_OUTLINE = Phrase("its outline is the edge of its water in the {storm} storm")
_LOWER_PASSES = Phrase("It would pass with its water at {level:.2f}, the lower of our level and the applicant's.", "")
_SPILLS = Phrase("The graded basin spills at {level:.2f}, so the water may spread farther.")
# The ground is not known more closely.
_SPILL_FT = 0.1


@dataclass(frozen=True)
class Obstacle:
    gap_ft: float
    name: str
    feature: Feature

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.name) or f"a {LAYERS[self.name].label.lower().removesuffix('s')}"

    @property
    def named(self) -> str:
        name = self.feature["name"] if "name" in LAYERS[self.feature.layer].by_name else None
        return f"{self.noun} ({name})" if name else self.noun


@dataclass(frozen=True)
class Surroundings:
    practice: Feature
    covered: Truth
    # Nearest first.
    obstacles: list[Obstacle]
    needs: list[Need]
    # Where it is measured from the water's edge: how that is known, and what keeps it from passing, or from failing.
    remarks: tuple[Reason, ...] = ()
    assumed: tuple[Reason, ...] = ()
    doubts: tuple[Reason, ...] = ()
    excuses: tuple[Reason, ...] = ()


def paved(study: Study, *surfaces: str | None) -> list[Feature]:
    return study.standing_paving(surfaces)


def may_be_roofs(study: Study) -> list[Feature]:
    return paved(study, None) if paved(study, "roof") else paved(study, None, "other")


def _features(study: Study, name: str, near: shapely.Geometry, reach_ft: float) -> list[Feature]:
    site = study.site
    if name == "BUILDINGS":
        return paved(study, "roof")
    if name == "DITCHES":
        return [*site.layer("PRACTICES").where("kind", "swale"), *site.layer("UTILITIES").where("method", "ditch")]
    return [*standing(site.layer(name, near, reach_ft)), *(paved(study, "road") if name == "ROADS" else [])]


@dataclass(frozen=True, kw_only=True)
class Setback(Standard[list[Surroundings]]):
    """Practices of some kinds keep a distance from other features, or stay outside them. Each gets a finding."""

    type_name = "setback"
    kind, section = "siting", "Siting"
    reads = ("PRACTICES",)

    practices: Annotated[Condition, "the practices that it is for"]
    clear_of: Annotated[
        tuple[
            Literal["STREAMS", "LAKES", "WETLANDS", "FLOODPLAINS", "CORRIDORS", "ROADS", "DITCHES", "BUILDINGS"], ...
        ],
        "what they keep clear of; ditches are swales and ditch work, and buildings are roofs",
    ]
    min_ft: Annotated[float, "the distance; with 0 they only stay outside"]
    discretionary: Annotated[bool, "the official may allow a breach, which then goes to the engineer"] = False
    water_storm: Annotated[
        str, "measure from a basin's water in this storm, where its level and the proposed ground are known", Mark.STORM
    ] = ""

    def check(self) -> None:
        if not self.clear_of:
            raise WrongKey("clear_of", "needs at least one kind of feature")

    @property
    def asks(self) -> Asks:
        return Asks(self.min_ft)

    @property
    def _layers(self) -> list[str]:
        return [_LAYER_OF.get(name, name) for name in self.clear_of]

    def _surroundings(self, study: Study, practice: Feature, covered: Truth, shape: shapely.Geometry) -> Surroundings:
        reach_ft = self.min_ft + _SEARCH_FT
        obstacles = [
            Obstacle(rounded(shape.distance(mapped_edge(each)), "ft"), name, each)
            for name in self.clear_of
            for each in _features(study, name, shape, reach_ft)
            if each.geometry.dwithin(shape, reach_ft)
        ]
        needs = list(inputs(study.site.lacking(*self._layers)))
        if "BUILDINGS" in self.clear_of and any(
            each.geometry.distance(shape) < self.min_ft for each in may_be_roofs(study)
        ):
            needs.append(Need("IMPERVIOUS", "surface"))
        if "BUILDINGS" in self.clear_of and lacks_buildings(study.site):
            needs.append(BUILDINGS)
        is_outside = (
            practice["kind"] == "stockpile"
            and study.site.has("DISTURBANCE")
            and shape.difference(study.metrics.land.disturbed).area > shapes.SLIVER_SQFT
        )
        obstacles.sort(key=lambda each: (each.gap_ft, each.name))
        return Surroundings(practice, covered, obstacles, needs, (_UNDISTURBED(),) if is_outside else ())

    def _too_near(self, around: Surroundings) -> list[Reason]:
        return [_EACH(each=each) for each in around.obstacles if each.gap_ft < self.min_ft]

    def _round_water(self, study: Study, water: HighWater) -> Surroundings:
        practice, levels_ft, graded = water.practice, water.levels_ft, study.graded_basin(water.practice)
        drawn = self._surroundings(study, practice, water.covered, practice.geometry)
        if not levels_ft or graded is None or (pool := water.pool(study, levels_ft[-1])).is_empty:
            return replace(drawn, assumed=(_OUTLINE(storm=self.water_storm),))
        around = self._surroundings(study, practice, water.covered, pool)
        remarks, doubts, excuses = [_FROM_POOL(level=levels_ft[-1])], [*water.doubts], []
        if levels_ft[-1] > graded.spill_ft + _SPILL_FT:
            doubts.append(_SPILLS(level=graded.spill_ft))
        if gaps := self._too_near(drawn):
            remarks.append(_FROM_OUTLINE(gaps=gaps))
        lower = water.pool(study, levels_ft[0]) if levels_ft[0] < levels_ft[-1] else pool
        if not self._too_near(self._surroundings(study, practice, water.covered, pool if lower.is_empty else lower)):
            excuses.append(_LOWER_PASSES(level=levels_ft[0]))
        return replace(
            around,
            needs=[*around.needs, *water.needs],
            remarks=tuple(remarks),
            assumed=tuple(water.assumed),
            doubts=tuple(doubts),
            excuses=tuple(excuses),
        )

    def measure(self, study: Study) -> list[Surroundings]:
        study.require("PRACTICES")
        if self.water_storm:
            return [self._round_water(study, each) for each in high_waters(study, self.practices, self.water_storm)]
        covered = study.practices_under(self.practices)
        return [self._surroundings(study, each, truth, each.geometry) for each, truth in covered]

    def _compare(self, around: Surroundings) -> tuple[Verdict, list[Obstacle]]:
        """The measurement, and the obstacles that are too near."""
        found, shape = around.obstacles, around.practice.geometry
        start = replace(on_practice(self, around.practice), layers=["PRACTICES", *self._layers])
        if not self.min_ft:
            breaches = [each for each in found if each.feature.geometry.intersection(shape).area > shapes.SLIVER_SQFT]
            sqft = shapes.overlap(shapes.union(each.feature.geometry for each in breaches), shape).area
            reason = _INSIDE(sqft=sqft, what=sorted({each.noun for each in breaches})) if breaches else _OUTSIDE()
            return replace(start, reasons=[reason], measured=rounded(sqft, "sq ft"), limit=0, unit="sq ft"), breaches
        start = replace(start, limit=self.min_ft, unit="ft")
        if not found:
            return replace(start, reasons=[_NOTHING_NEAR(reach=self.min_ft + _SEARCH_FT)]), []
        reason = _GAP(gap=found[0].gap_ft, what=found[0].noun, named=found[0].named, limit=self.min_ft)
        return replace(start, reasons=[reason], measured=found[0].gap_ft), [
            each for each in found if each.gap_ft < self.min_ft
        ]

    def _judge_one(self, around: Surroundings) -> Verdict:
        (verdict, breaches), unsure = self._compare(around), around.covered.needs
        named = [_TOO_NEAR(gaps=gaps)] if self.water_storm and (gaps := self._too_near(around)) else []
        named += [_ALSO_NEAR(gaps=others)] if (others := self._too_near(around)[1:]) else []
        verdict = replace(verdict.gives(verdict.status, *named, *around.remarks), assumed=around.assumed)
        if breaches:
            verdict = replace(verdict, features=[around.practice, *(each.feature for each in breaches)])
            if unsure:
                return verdict.gives(Status.NEEDS_DECISION, _MAY_APPLY(needs=unsure), needs=unsure)
            status = Status.NEEDS_DECISION if self.discretionary or around.excuses else Status.NOT_MET
            return verdict.gives(status, *around.excuses, TEXT(text=self.text))
        for each in around.obstacles if self.min_ft else []:
            is_centreline = each.name in ("ROADS", "STREAMS") and not mapped_edge(each.feature).area
            if is_centreline and each.gap_ft < self.min_ft + HALF_ROAD_FT:
                need = Need(each.name, words=f"{each.name} as polygons", plain_words=f"the edges of {each.noun}")
                return verdict.gives(Status.NEEDS_DECISION, _CENTRELINE(gap=each.gap_ft, what=each.noun), needs=[need])
        for each in around.obstacles:
            if (
                each.name == "WETLANDS"
                and not each.feature.geometry.area
                and each.gap_ft < self.min_ft + MARKED_WETLAND_FT
            ):
                return verdict.gives(Status.NEEDS_DECISION, _MARKED(gap=each.gap_ft), needs=[DELINEATION])
        if around.needs:
            return (verdict if around.obstacles else replace(verdict, reasons=())).wanting(around.needs)
        if around.doubts and around.obstacles:
            return verdict.gives(Status.NEEDS_DECISION, *around.doubts)
        if self.min_ft and around.obstacles:
            return verdict.gives(Status.MET)
        return replace(verdict, found_none_in=[name for name in self.clear_of if name in LAYERS]).gives(Status.MET)

    def judge(self, measured: list[Surroundings], facts: Facts) -> list[Verdict]:
        return [self._judge_one(each) for each in measured] or no_practice(self)
