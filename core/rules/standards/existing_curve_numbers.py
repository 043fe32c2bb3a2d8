"""The applicant's existing curve numbers, against those that the pack's method allows."""

from dataclasses import dataclass, replace

from ...drainage import claims
from ...drainage.own_figures import own_cn
from ...drainage.runoff import Catchment
from ...hydrology.curve_numbers import as_used
from ...inputs.facts import Facts
from ...inputs.needs import Need, Needs, NotSupplied
from ...inputs.values import key
from ..phrases import TEXT, Phrase
from ..standard import Standard
from ..study import Study, available
from ..verdicts import Status, Verdict, not_checked

# Land with no cover of its own, up to this share, is slivers between layers.
_SLIVERS = 0.02

_NUMBERS = Phrase("Its existing curve number is {theirs:g}, where its soils and cover allow {allowed:g}.")
_GIVEN = Phrase("Its existing curve number is {theirs:g}.")
_PART = Phrase("{cn:g} for {sqft:acres} of {cover}")
_PARTS = Phrase("That is from {parts:list4}.")
_COARSE = Phrase("Some of that cover is from NLCD, which is too coarse to decide it.", "")
_FROM_COVER = Phrase("The release rates rest on the numbers given in COVER_EXISTING, and so may be too high.", "")
_NO_PAVING = Phrase("there is no paving today, as IMPERVIOUS was not supplied")
_ANY = Need("SUBWATERSHEDS", "cn", plain_words="the existing drainage areas, with their curve numbers")


@dataclass(frozen=True)
class Stated:
    area: Catchment
    theirs: float
    ours: float | Needs
    is_coarse: bool
    is_paving_known: bool


def _has_numbered_cover(area: Catchment) -> bool:
    return any(part.rule == "given" for part in area.parts)


def _numbers(study: Study, area: Catchment, proposed: set[str]) -> list[float]:
    """Every existing number that the applicant gives it. Theirs in a layer of cover count where they give no other."""
    name = key(area.shed.name)
    found = [area.shed.given_cn("existing")] + [
        each.value
        for each in claims.tabled(study.site)
        if each.figure == claims.CN
        and key(each.subject) == name
        and (each.condition == "existing" or (each.condition is None and name not in proposed))
    ]
    return [each for each in found if each is not None] or ([area.cn] if area.cn and _has_numbered_cover(area) else [])


@dataclass(frozen=True, kw_only=True)
class ExistingCurveNumbers(Standard[list[Stated]]):
    """No existing curve number that the applicant gives is over what the soils and cover allow, with the pack's
    `good_condition_before` and `cropland_cn`. `text` ends a failure."""

    type_name = "existing_curve_numbers"
    kind, section = "runoff", "Runoff and sediment"
    reads = ("SUBWATERSHEDS", "CLAIMS", "SOILS", "COVER_EXISTING", "NLCD", "IMPERVIOUS")

    def measure(self, study: Study) -> list[Stated]:
        site, rules = study.site, study.hydrology
        if rules is None:
            raise NotSupplied("RULE_PACK")
        if not site.has("SUBWATERSHEDS") and not site.has("DEM"):
            return []
        areas, found = available(study.catchments), []
        proposed = {key(each.shed.name) for each in areas if each.condition == "proposed"}
        for area in (each for each in areas if each.condition == "existing"):
            if numbers := _numbers(study, area, proposed):
                land = area.shed.shape
                mapped = site.layer("COVER_EXISTING", land).union.union(site.layer("IMPERVIOUS", land).union)
                is_coarse = site.has("NLCD") and land.difference(mapped).area > _SLIVERS * land.area
                ours = own_cn(site, area.shed, "existing", rules)
                found.append(Stated(area, max(numbers), ours, is_coarse, site.has("IMPERVIOUS")))
        return found

    def _judge_one(self, stated: Stated) -> Verdict:
        area, theirs, ours = stated.area, stated.theirs, stated.ours
        start = Verdict(self, Status.NOT_CHECKED, subject=area.shed.name, place=area.shed.shape)
        if isinstance(ours, tuple):
            return start.gives(Status.NOT_CHECKED, _GIVEN(theirs=theirs)).wanting(ours)
        allowed = max(as_used(ours), round(ours, 1))
        start = replace(start, measured=theirs, limit=allowed, reasons=[_NUMBERS(theirs=theirs, allowed=allowed)])
        if theirs <= max(allowed, ours):
            return start.gives(Status.NEEDS_DECISION, _COARSE()) if stated.is_coarse else start.gives(Status.MET)
        sqft: dict[tuple[str, float], float] = {}
        for part in area.parts:
            cover = f"{part.cover} on {part.group} soil" if part.group else part.cover
            sqft[cover, part.cn] = sqft.get((cover, part.cn), 0) + part.shape.area
        parts = [_PART(cn=cn, sqft=sqft[cover, cn], cover=cover) for cover, cn in sorted(sqft, key=sqft.__getitem__)]
        why = _FROM_COVER() if _has_numbered_cover(area) else _PARTS(parts=parts[::-1])
        start = replace(start, assumed=[] if stated.is_paving_known else [_NO_PAVING()])
        if stated.is_coarse:
            return start.gives(Status.NEEDS_DECISION, why, _COARSE(), TEXT(text=self.text))
        return start.gives(Status.NOT_MET, why, TEXT(text=self.text))

    def judge(self, measured: list[Stated], facts: Facts) -> list[Verdict]:
        return [self._judge_one(each) for each in measured] or [not_checked(self, [_ANY])]
