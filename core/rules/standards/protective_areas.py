"""Proposed paving against the protective areas. Decided on true distance, never on a drawn buffer."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import shapely

from ...base.entries import Rule, WrongKey
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import WIDER_DEM, Need, Needs, Unavailable
from ...inputs.spec import LAYERS, WATERS
from ...land.geometry import shapes
from ...land.geometry.clearances import Clearance, clearances
from ...land.geometry.protective_areas import Encroachment
from ...land.geometry.water_classes import Widths
from ...land.geometry.waters import DELINEATION, MARKED_WETLAND_FT, WHOLE_WETLAND, Basis, Doubt, Water
from ..applicability import EXEMPTION, judge_exemption
from ..packs.pack import Asks, Exemption
from ..phrases import TEXT, Phrase, Reason
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_OF_ONE = Phrase("the {width:g} ft protective area of {water} (§ {rule.citation})")
_OF_MANY = Phrase("the protective areas of {count} mapped features, each a {rule.title} (§ {rule.citation})")
_FROM = Phrase("{clear:ft} from the {edge}")
_BREACH = Phrase("{sqft:area} of proposed {surfaces:list} lie in {whose}; the nearest edge is {nearest}.")
_NO_STATUS = Phrase(
    "{sqft:area} of paving with no status lie in {whose}. It fails if it is proposed.",
    "Show whether the {sqft:area} of paving in {whose} are existing or proposed.",
)
_CLEAR = Phrase("No proposed paving on the site lies in {whose}; the nearest is {nearest}.")
_NO_PAVING = Phrase("No proposed paving on the site lies in {whose}.")
_DOUBT = Phrase(
    "Paving is {clear:ft} from the {rule.title} as mapped, outside its {width:g} ft; but {why:list}. "
    "Up to {sqft:area} could lie in its protective area (§ {rule.citation}).",
    "Show that the paving {clear:ft} from the {rule.title} is outside its protective area: {why:list}.",
)
_NO_CLASS = Phrase(
    "Paving is {clear:ft} from {water}, whose class is not known; {why:list}. Up to {sqft:area} could lie in its "
    "protective area (§ {rule.citation}).",
    "Say what class of water {water} is. Paving is {clear:ft} from it.",
)
_UNCLASSED = Phrase("its type or designation is unknown and could call for {width:g} ft")
_UNSURVEYED = Phrase(
    "its bank is not surveyed, and we allow {allowance:g} ft for a channel", "its bank is not surveyed"
)
_MARKED = Phrase("it is mapped only as a point, and may reach {reach:g} ft from that", "it is not delineated")
_CUT_OFF = Phrase(
    "it stops at the site's line, and may be wider or run on beyond it", "it is not shown beyond the lot line"
)
_TRACED = Phrase("the DEM places it only to within a cell", "its course is not surveyed")
_NONE_REACHES = Phrase("No mapped water or wetland has a protective area that reaches the site.")
_OFF_SITE = Phrase("{sqft:area} of proposed paving off the site lie in a water or its protective area.")
_INSIDE = Phrase(
    "{sqft:area} of proposed paving lie inside a channel, lake or wetland itself. That needs a lawful fill or other "
    "state approval."
)
_EXISTING = Phrase(
    "{sqft:area} of existing paving lie in a water or its protective area. Only proposed paving is judged."
)
_CROSSINGS = Phrase("{sqft:area} of crossings lie in a water or its protective area, and are exempt.")
_NO_CROSSING = Phrase("No surface marked as a crossing lies in a protective area.")
_GRADED = Phrase("{sqft:area} of protective area will be disturbed but not paved.")
_CUT_SHORT = Phrase(
    "Land beyond the DEM drains to the site, so a channel that drains over {acres:g} acres may have been missed.",
    "Show all of the land that drains to the site.",
)
_NO_CHANNEL = Phrase("No channel on or beside the site drains over {acres:g} acres.")
_EXEMPT = Phrase("Exempt: {title} (§ {citation}).")
_MAY_BE_EXEMPT = Phrase("It may be exempt under § {citation}.")
_STARTS_AT = Phrase("the protective area starts at the {edge}")


@dataclass(frozen=True)
class Channels:
    """What tracing the DEM found."""

    any_found: bool = False
    truncated: bool = False
    needs: Needs = ()


@dataclass(frozen=True)
class PavingNearWaters:
    clearances: list[Clearance]
    pieces: list[Encroachment]
    graded: shapely.Geometry
    lacking: tuple[str, ...]
    channels: Channels


def _surfaces(features: list[Feature]) -> list[str]:
    surfaces = {feature["surface"] for feature in features}
    return ["paving"] if surfaces & {None, "other"} or len(surfaces) > 2 else sorted(surfaces)


def _edge(water: Water) -> str:
    return water.basis.removeprefix(Basis.WIDTH).strip(", ") or "bank, by width_ft"


def _pieces(rule: Rule, pieces: list[Encroachment], status: Status, subject: str, phrase: Phrase) -> list[Verdict]:
    if not pieces:
        return []
    place = shapes.union(piece.shape for piece in pieces)
    sqft = rounded(place.area, "sq ft")
    features = [feature for piece in pieces for feature in (piece.paving, *piece.water.features)]
    measure = Verdict(
        rule, status, subject=subject, measured=sqft, unit="sq ft", area_sqft=sqft, place=place, features=features
    )
    return [measure.gives(status, phrase(sqft=sqft))]


@dataclass(frozen=True, kw_only=True)
class ProtectiveAreas(Widths, Standard[PavingNearWaters]):
    """Proposed paving stays out of a band of land beside each water. Its own citation is that of the ban on paving.
    It gives one finding for each class of water that reaches the site."""

    type_name = "protective_areas"
    kind, section = "protective_area", "Protective areas"
    reads = ("IMPERVIOUS", *WATERS, "CHANNELS", "DEM")

    vegetation: Annotated[Rule | None, "what is asked where a protective area is graded but not paved"] = None
    crossings: Annotated[
        Rule | None, "exempts surfaces marked `crossing`; left out, they are paving like any other"
    ] = None
    exemptions: Annotated[tuple[Exemption, ...], "exemptions from this standard alone"] = ()

    def check(self) -> None:
        if not self.classes:
            raise WrongKey("classes", "needs at least one class of water")

    @property
    def exempts_crossings(self) -> bool:
        return self.crossings is not None

    @property
    def asks(self) -> Asks:
        return Asks(self.widest_ft, channel_ac=self.flow_channel.more_than_ac if self.flow_channel else None)

    def measure(self, study: Study) -> PavingNearWaters:
        site, land, work, channels = study.site, study.protective_land(self), study.metrics.land, Channels()
        if self.flow_channel:
            drainage = study.drainage_with(self.flow_channel.more_than_ac)
            if isinstance(drainage, Unavailable):
                channels = Channels(needs=drainage.needs)
            else:
                channels = Channels(bool(drainage.channels), drainage.truncated)
        return PavingNearWaters(
            clearances(land, site),
            study.encroachments(self),
            shapes.without_slivers(shapes.overlap(work.disturbed, land.whole).difference(work.post)),
            site.lacking("IMPERVIOUS", *WATERS),
            channels,
        )

    def _why(self, water: Water, doubt: Doubt) -> Reason:
        if doubt.need == DELINEATION:
            return _MARKED(reach=MARKED_WETLAND_FT)
        if doubt.need == WHOLE_WETLAND:
            return _CUT_OFF()
        if doubt.width_ft > water.width_ft:
            return _UNCLASSED(width=doubt.width_ft)
        if doubt.need == Need("CHANNELS"):
            return _UNSURVEYED(allowance=self.top_of_channel.centreline_allowance_ft)
        return _TRACED()

    def _doubt(self, start: Verdict, gap: Clearance) -> Verdict:
        water, whys = gap.doubts[0][0], [self._why(*pair) for pair in gap.doubts]
        reason = _DOUBT(
            clear=gap.doubted_ft,
            rule=water.rule,
            width=water.width_ft,
            why=[each for index, each in enumerate(whys) if each not in whys[:index]],
            sqft=gap.doubted.area,
        )
        if not water.width_ft:
            name = water.features[0].label
            reason = _NO_CLASS(clear=gap.doubted_ft, water=name, why=whys[:1], sqft=gap.doubted.area, rule=water.rule)
        features = [feature for each, _ in gap.doubts for feature in each.features]
        measure = replace(start, measured=rounded(gap.doubted_ft, "ft"), place=gap.doubted, features=features)
        return measure.gives(Status.NEEDS_DECISION, reason, needs=[doubt.need for _, doubt in gap.doubts])

    def _by_class(self, gap: Clearance) -> Verdict:
        water, is_paved = gap.tightest, math.isfinite(gap.clear_ft)
        whose = _OF_ONE(width=water.width_ft, water=water.name or f"the {water.rule.title}", rule=water.rule)
        nearest = _FROM(clear=gap.clear_ft, edge=_edge(water))
        start = Verdict(
            self,
            Status.NOT_CHECKED,
            subject=water.rule.title,
            measured=rounded(gap.clear_ft, "ft") if is_paved else None,
            limit=water.width_ft or max(each.width_ft for each in water.doubts),
            unit="ft",
            features=water.features,
            also_under=[water.rule],
            assumed=[_STARTS_AT(edge=_edge(water))],
        )
        if gap.breached:
            if len(gap.breached) > 1 and (water.name is None or len({each.name for each in gap.breached}) > 1):
                whose = _OF_MANY(count=len(gap.breached), rule=water.rule)
            reason = _BREACH(sqft=gap.paved.area, surfaces=_surfaces(gap.paving), whose=whose, nearest=nearest)
            features = [*gap.paving, *(feature for each in gap.breached for feature in each.features)]
            measure = replace(start, area_sqft=rounded(gap.paved.area, "sq ft"), place=gap.paved, features=features)
            return measure.gives(Status.NOT_MET, reason, TEXT(text=self.text))
        if gap.unsure is not None:
            measure = replace(start, area_sqft=rounded(gap.unsure.area, "sq ft"), place=gap.unsure)
            reason = _NO_STATUS(sqft=gap.unsure.area, whose=whose)
            return measure.gives(Status.NEEDS_DECISION, reason, needs=[Need("IMPERVIOUS_STATUS")])
        if not water.width_ft:  # it is clear even of the widest class that it may be in
            whose = _OF_ONE(width=start.limit, water=water.name or f"the {water.rule.title}", rule=water.rule)
        if gap.doubts:
            return self._doubt(start, gap)
        reason = _CLEAR(whose=whose, nearest=nearest) if is_paved else _NO_PAVING(whose=whose)
        return replace(start, place=gap.on_site).gives(Status.MET, reason)

    def _flow_channels(self, channels: Channels) -> list[Verdict]:
        if self.flow_channel is None:
            return []
        title, acres = self.flow_channel.title, self.flow_channel.more_than_ac
        rule = replace(self.flow_channel, title=f"{title[:1].upper()}{title[1:]}s")
        if channels.needs:
            return [not_checked(rule, channels.needs)]
        if channels.truncated:
            return [Verdict(rule, Status.NOT_CHECKED, [_CUT_SHORT(acres=acres)], needs=[WIDER_DEM])]
        return (
            []
            if channels.any_found
            else [Verdict(rule, Status.NOT_APPLICABLE, [_NO_CHANNEL(acres=acres)], layers=["DEM"])]
        )

    def _paving(self, measured: PavingNearWaters) -> list[Verdict]:
        """All that an exemption can lift."""
        verdicts, judged = [], [each for each in measured.pieces if each.is_judged]
        for gap in measured.clearances:
            if "IMPERVIOUS" in measured.lacking:
                verdicts.append(
                    replace(not_checked(self, [Need("IMPERVIOUS")], gap.tightest.rule.title), place=gap.band)
                )
            else:
                verdicts.append(self._by_class(gap))
        for name in (each for each in measured.lacking if each in WATERS and self.of_kind(each.lower()[:-1])):
            verdicts.append(not_checked(self, [Need(name)], f"{LAYERS[name].label.lower()} not supplied"))
        if not verdicts and not judged:
            verdicts.append(Verdict(self, Status.MET, [_NONE_REACHES()], found_none_in=WATERS))
        off_site = _pieces(
            self, [each for each in judged if not each.on_site], Status.NOT_MET, "off the site", _OFF_SITE
        )
        verdicts += [each.gives(Status.NOT_MET, TEXT(text=self.text)) for each in off_site]
        if self.vegetation and not (graded := measured.graded).is_empty:
            reasons, sqft = [_GRADED(sqft=graded.area), TEXT(text=self.vegetation.text)], rounded(graded.area, "sq ft")
            verdicts.append(
                Verdict(self.vegetation, Status.NEEDS_DECISION, reasons, measured=sqft, unit="sq ft", place=graded)
            )
        return verdicts + self._flow_channels(measured.channels)

    def exempt_under(self, facts: Facts) -> Exemption | None:
        """The first exemption that lifts the whole standard."""
        return next((rule for rule in self.exemptions if judge_exemption(rule, facts).status is Status.MET), None)

    def judge(self, measured: PavingNearWaters, facts: Facts) -> list[Verdict]:
        verdicts, pieces = self._paving(measured), measured.pieces
        exemptions = [judge_exemption(rule, facts) for rule in self.exemptions]
        if exempt := self.exempt_under(facts):
            verdicts = [
                each.set_aside(_EXEMPT(title=exempt.title.lower(), citation=exempt.citation)) for each in verdicts
            ]
        for claim in (each for each in exemptions if each.status is Status.NEEDS_DECISION):
            note = _MAY_BE_EXEMPT(citation=claim.rule.citation)
            verdicts = [
                each.gives(Status.NEEDS_DECISION, note) if each.status is Status.NOT_MET else each for each in verdicts
            ]
        inside = [each for each in pieces if each.is_judged and each.inside_water and each.on_site]
        status = Status.NEEDS_DECISION if exempt else Status.NOT_MET
        verdicts += _pieces(self, inside, status, "inside a water or wetland", _INSIDE)
        existing = [each for each in pieces if each.paving["status"] == "existing" and each.on_site]
        verdicts += _pieces(self, existing, Status.NOT_APPLICABLE, "existing", _EXISTING)
        if self.crossings:
            crossing = _pieces(
                self.crossings, [each for each in pieces if each.is_exempt_crossing], Status.MET, "", _CROSSINGS
            )
            crossing = crossing or [Verdict(self.crossings, Status.NOT_APPLICABLE, [_NO_CROSSING()])]
            verdicts.append(replace(crossing[0], kind=EXEMPTION))
        return verdicts + exemptions
