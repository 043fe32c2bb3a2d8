"""Each infiltration practice against the exclusions that cover its runoff."""

from dataclasses import dataclass, replace
from typing import Annotated

import shapely

from ...base.entries import WrongKey
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need, Needs, inputs
from ...land.geometry import shapes
from ...land.geometry.exclusions import WATER_TABLE, ExclusionZones, KarstDistances, SourceArea, WellDistances, Zone
from ...land.geometry.practices import may_infiltrate
from ..packs.conditions import Condition, Truth, evaluate, with_practice
from ..packs.pack import Asks
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked, on_practice

_KARST_LAYERS = ("PRACTICES", "KARST")

_NO_CREDIT = Phrase("Infiltration there earns no credit.", "Move it, or count none of its infiltration.")
_NOT_COVERED = Phrase("The well distances do not cover this runoff. They cover {rule.applies_to}.")
_NO_WELL = Phrase("No well lies within {limit:g} ft.")
_WELL_WITHIN = Phrase("It is {gap:ft} from a {well}, within the {limit:g} ft exclusion.")
_WELL_OUTSIDE = Phrase("It is {gap:ft} from a {well}, outside the {limit:g} ft exclusion.")
_WELL_UNKNOWN = Phrase(
    "It is {gap:ft} from a well of unknown kind: excluded if that is a community well ({rule.community_ft:g} ft), "
    "but not if it is private ({rule.private_ft:g} ft).",
    "Say whether the well {gap:ft} from it is a community well or a private one.",
)
_MAY_COVER = Phrase("Whether that covers its runoff depends on {needs:needs}.")
_NO_KARST = Phrase("No karst feature lies within {limit:g} ft.")
_KARST_AROUND = Phrase("It is {gap:ft} from a karst feature, within the {limit:g} ft that apply in every direction.")
_KARST_BEYOND = Phrase("It is {gap:ft} from a karst feature, beyond {limit:g} ft.")
_UPGRADIENT = Phrase("It is {gap:ft} from a karst feature, and upgradient of it by the water table.")
_DOWNGRADIENT = Phrase("It is {gap:ft} from a karst feature, and downgradient of it by the water table.")
_IF_UPGRADIENT = Phrase(
    "It is {gap:ft} from a karst feature, and is excluded if it lies upgradient.",
    "It is {gap:ft} from a karst feature. Show from the water table that it is not upgradient of it.",
)
_GROUND = Phrase("The ground there is {side}, but groundwater may not follow it.", "")
_IN_AREA = Phrase("{sqft:area} of it lie in such an area. The exclusion covers {rule.applies_to}.")
_IN_UNKNOWN_AREA = Phrase(
    "{sqft:area} of it lie in a source area of unknown kind. The exclusion covers {rule.applies_to}."
)
_NONE_NEAR = Phrase("There are none on or near the site.")
_ITS_RUNOFF = Phrase(
    "No practice lies on {areas:names}, but its runoff earns no credit anywhere. Confirm that it drains to no "
    "infiltration practice.",
    "Show that {areas:names} drains to no infiltration practice.",
)
_UNUSED = Phrase("It covers {sqft:area} of the site; no infiltration practice that it applies to lies there.")


@dataclass(frozen=True, kw_only=True)
class WellExclusion(WellDistances):
    """The land round water supply wells."""

    covers: Annotated[Condition | None, "the practices whose runoff it covers; all if left out"] = None


@dataclass(frozen=True, kw_only=True)
class SourceAreaExclusion(SourceArea):
    """Land whose use makes its runoff, or its soil, unfit."""

    covers: Annotated[Condition | None, "the practices whose runoff it covers; all if left out"] = None
    needs_decision_when: Annotated[Condition | None, "the practices that go to the engineer instead of failing"] = None
    follows_runoff: Annotated[bool, "it is the area's runoff that earns no credit, wherever it is infiltrated"] = False


@dataclass(frozen=True)
class PracticesInZones:
    practices: list[Feature]
    zones: list[Zone]
    boundary: shapely.Geometry
    lacking: tuple[str, ...]

    def distances(self, practice: Feature, layer: str) -> list[tuple[float, Zone]]:
        zones = (zone for zone in self.zones if zone.feature.layer == layer)
        pairs = ((rounded(practice.geometry.distance(zone.feature.geometry), "ft"), zone) for zone in zones)
        return sorted(pairs, key=lambda pair: (pair[0], pair[1].reason))


def _inside(practice: Feature, covered: Truth) -> tuple[Status, Needs]:
    """The status of a practice that lies in a zone, and what would settle it."""
    needs = covered.needs if practice["kind"] else (*covered.needs, Need("PRACTICES", "kind"))
    return Status.NEEDS_DECISION if needs else Status.NOT_MET, needs


def _wells(rule: WellExclusion, practice: Feature, measured: PracticesInZones, facts: Facts) -> Verdict:
    covered, start = evaluate(rule.covers, facts), replace(on_practice(rule, practice), layers=["PRACTICES", "WELLS"])
    if covered.holds is False:
        return start.gives(Status.NOT_APPLICABLE, _NOT_COVERED(rule=rule))
    if "WELLS" in measured.lacking:
        return start.wanting([Need("WELLS")])
    if not (wells := measured.distances(practice, "WELLS")):
        return replace(start, found_none_in=["WELLS"]).gives(Status.MET, _NO_WELL(limit=rule.community_ft))
    within = [pair for pair in wells if pair[0] <= pair[1].distance_ft]
    doubtful = [pair for pair in wells if pair[1].feature["kind"] is None and pair[0] <= rule.community_ft]
    by_room = sorted(
        wells, key=lambda pair: pair[0] - (pair[1].distance_ft if pair[1].feature["kind"] else rule.community_ft)
    )
    gap_ft, zone = (within or doubtful or by_room)[0]
    kind = zone.feature["kind"]
    limit_ft, well = (
        zone.distance_ft if within or kind else rule.community_ft,
        f"{kind} well" if kind else "well of unknown kind",
    )
    start = replace(start, measured=gap_ft, limit=limit_ft, unit="ft", features=[practice, zone.feature])
    if within:
        status, needs = _inside(practice, covered)
        sequel = _MAY_COVER(needs=needs) if needs else _NO_CREDIT()
        return start.gives(status, _WELL_WITHIN(gap=gap_ft, well=well, limit=limit_ft), sequel, needs=needs)
    if doubtful:
        needs = (Need("WELLS", "kind"), *covered.needs)
        return start.gives(Status.NEEDS_DECISION, _WELL_UNKNOWN(gap=gap_ft, rule=rule), needs=needs)
    return start.gives(Status.MET, _WELL_OUTSIDE(gap=gap_ft, well=well, limit=limit_ft))


def _karst_feature(rule: KarstDistances, practice: Feature, gap_ft: float, zone: Zone) -> Verdict:
    start = replace(
        on_practice(rule, practice),
        layers=_KARST_LAYERS,
        measured=gap_ft,
        limit=rule.upgradient_ft,
        unit="ft",
        features=[practice, zone.feature],
    )
    close, gradient = replace(start, limit=rule.around_ft), zone.gradient
    status, needs = _inside(practice, Truth(True))
    in_reach = practice.geometry.intersection(shapes.buffer(zone.feature.geometry, rule.upgradient_ft + 0.02))
    settled = gradient is not None and gradient.basis == WATER_TABLE
    if gap_ft <= rule.around_ft:
        return close.gives(status, _KARST_AROUND(gap=gap_ft, limit=rule.around_ft), _NO_CREDIT(), needs=needs)
    if gap_ft > rule.upgradient_ft:
        return start.gives(Status.MET, _KARST_BEYOND(gap=gap_ft, limit=rule.upgradient_ft))
    if gradient and settled and in_reach.intersects(gradient.higher):
        return start.gives(status, _UPGRADIENT(gap=gap_ft), _NO_CREDIT(), needs=needs)
    if gradient and settled and not in_reach.intersects(gradient.unknown):
        return replace(close, layers=[*_KARST_LAYERS, "WATER_TABLE"]).gives(Status.MET, _DOWNGRADIENT(gap=gap_ft))
    reasons = [_IF_UPGRADIENT(gap=gap_ft)]
    if gradient and not settled:
        reasons.append(_GROUND(side="higher" if in_reach.intersects(gradient.higher) else "lower"))
    return start.gives(Status.NEEDS_DECISION, *reasons, needs=[Need("WATER_TABLE")])


def _karst(rule: KarstDistances, practice: Feature, measured: PracticesInZones) -> Verdict:
    start = replace(on_practice(rule, practice), layers=_KARST_LAYERS)
    if "KARST" in measured.lacking:
        return start.wanting([Need("KARST")])
    if each := [_karst_feature(rule, practice, *pair) for pair in measured.distances(practice, "KARST")]:
        return min(each, key=lambda one: list(Status).index(one.status))
    return replace(start, found_none_in=["KARST"]).gives(Status.MET, _NO_KARST(limit=rule.upgradient_ft))


def _source_area(rule: SourceAreaExclusion, practice: Feature, zones: list[Zone], facts: Facts) -> Verdict | None:
    under = [
        zone
        for zone in zones
        if (zone.rule == rule or zone.reason == "unknown")
        and zone.shape.intersection(practice.geometry).area > shapes.SLIVER_SQFT
    ]
    covered = evaluate(rule.covers, facts)
    if not under or covered.holds is False:
        return None
    status, needs = _inside(practice, covered)
    doubt = evaluate(rule.needs_decision_when, facts) if rule.needs_decision_when else Truth(False)
    if doubt.holds is not False:
        status, needs = Status.NEEDS_DECISION, (*needs, *doubt.needs)
    if is_unknown := all(zone.reason == "unknown" for zone in under):
        status, needs = Status.NEEDS_DECISION, (*needs, Need("SOURCE_AREAS", "kind"))
    place = shapes.overlap(shapes.union(zone.shape for zone in under), practice.geometry)
    features, sqft = [practice, *(zone.feature for zone in under)], rounded(place.area, "sq ft")
    start = replace(on_practice(rule, practice), measured=sqft, unit="sq ft", place=place, features=features)
    return start.gives(status, (_IN_UNKNOWN_AREA if is_unknown else _IN_AREA)(sqft=place.area, rule=rule), needs=needs)


@dataclass(frozen=True, kw_only=True)
class InfiltrationExclusions(Standard[PracticesInZones], ExclusionZones):
    """Places where infiltration earns no credit. Each infiltration practice is checked against those that cover its
    runoff."""

    type_name = "infiltration_exclusions"
    kind, section = "exclusion", "Infiltration"
    reads = ("PRACTICES", "WELLS", "KARST", "SOURCE_AREAS", "WATER_TABLE")

    wells: Annotated[WellExclusion | None, "distances from wells"] = None
    karst: Annotated[KarstDistances | None, "distances from karst features"] = None
    source_areas: Annotated[tuple[SourceAreaExclusion, ...], "kinds of source area"] = ()

    def check(self) -> None:
        if not self.layers:
            raise WrongKey("", "needs at least one of wells, karst and source_areas")

    @property
    def asks(self) -> Asks:
        return Asks(max(self.wells_ft, self.karst_ft))

    def measure(self, study: Study) -> PracticesInZones:
        lacking = study.site.lacking("PRACTICES", *self.layers)
        return PracticesInZones(may_infiltrate(study.practices), study.zones(self), study.site.boundary, lacking)

    def judge_practice(self, practice: Feature, measured: PracticesInZones, facts: Facts) -> list[Verdict]:
        facts = with_practice(facts, practice)
        verdicts = [
            self.wells and _wells(self.wells, practice, measured, facts),
            self.karst and _karst(self.karst, practice, measured),
            *(_source_area(rule, practice, measured.zones, facts) for rule in self.source_areas),
        ]
        return [each for each in verdicts if each]

    def _unused(
        self, rule: WellExclusion | KarstDistances | SourceAreaExclusion, layer: str, measured: PracticesInZones
    ) -> Verdict:
        """On an exclusion that no practice was judged against."""
        own = [zone for zone in measured.zones if zone.rule in (rule, self) and zone.feature.layer == layer]
        place = shapes.overlap(shapes.union(zone.shape for zone in own), measured.boundary)
        if lacking := [name for name in ((layer, "PRACTICES") if own else (layer,)) if name in measured.lacking]:
            return replace(not_checked(rule, inputs(lacking)), place=place)
        if not own:
            return Verdict(rule, Status.NOT_APPLICABLE, [_NONE_NEAR()], layers=[layer], found_none_in=[layer])
        follows_runoff = isinstance(rule, SourceAreaExclusion) and rule.follows_runoff
        if follows_runoff and any(each["source"] != "roof" for each in measured.practices):
            areas = [zone.feature for zone in own]
            return Verdict(rule, Status.NEEDS_DECISION, [_ITS_RUNOFF(areas=areas)], place=place, features=areas)
        return Verdict(
            rule,
            Status.MET if measured.practices else Status.NOT_APPLICABLE,
            [_UNUSED(sqft=place.area)],
            place=place,
            layers=["PRACTICES", layer],
        )

    def judge(self, measured: PracticesInZones, facts: Facts) -> list[Verdict]:
        verdicts = [each for practice in measured.practices for each in self.judge_practice(practice, measured, facts)]
        parts = [(self.wells, "WELLS"), (self.karst, "KARST"), *((rule, "SOURCE_AREAS") for rule in self.source_areas)]
        judged = {each.rule for each in verdicts}
        return verdicts + [self._unused(rule, layer, measured) for rule, layer in parts if rule and rule not in judged]
