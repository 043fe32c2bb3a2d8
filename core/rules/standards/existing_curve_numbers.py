"""The applicant's existing curve numbers, against those that the pack's method allows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...drainage import claims
from ...drainage.own_figures import own_cn
from ...drainage.runoff import Catchment
from ...hydrology.curve_numbers import as_used
from ...inputs.needs import Need, Unavailable
from ...inputs.values import key
from ...land.terrain_study import available
from ..checks import Check, at_most, for_engineer
from ..phrases import Phrase, rule_text
from ..standard import Standard
from ..study import Study

# Land with no cover of its own, up to this share, is slivers between layers.
_SLIVERS = 0.02

_NUMBERS = Phrase("{Its} existing curve number is {theirs:g}, where its soils and cover allow {allowed:g}.")
_GIVEN = Phrase("{Its} existing curve number is {theirs:g}.")
_PART = Phrase("{cn:g} for {sqft:acres} of {cover}")
_PARTS = Phrase("That is from {parts:list4}.")
_COARSE = Phrase("Some of that cover is from NLCD, which is too coarse to decide it.", "")
_FROM_COVER = Phrase("The release rates rest on the numbers given in COVER_EXISTING, and so may be too high.", "")
_NO_PAVING = Phrase("there is no paving today, as IMPERVIOUS was not supplied")
_ANY = Need("SUBWATERSHEDS", "cn", plain_words="the existing drainage areas, with their curve numbers")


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
class ExistingCurveNumbers(Standard[tuple[Catchment, float]]):
    """No existing curve number that the applicant gives is over what the soils and cover allow, with the pack's
    `good_condition_before` and `cropland_cn`. `text` ends a failure."""

    type_name = "existing_curve_numbers"
    kind, section = "runoff", "Runoff and sediment"
    tests_claims = True

    def subjects(self, study: Study) -> list[tuple[Catchment, float]]:
        found = []
        if study.site.has("SUBWATERSHEDS") or study.site.has("DEM"):
            areas = available(study.routing.catchments)
            proposed = {key(each.shed.name) for each in areas if each.condition == "proposed"}
            numbers = ((each, _numbers(study, each, proposed)) for each in areas if each.condition == "existing")
            found = [(area, max(given)) for area, given in numbers if given]
        if not found:
            raise Unavailable("No existing curve number is given.", _ANY)
        return found

    def compare(self, study: Study, given: tuple[Catchment, float]) -> Iterator[Check]:
        (area, theirs), site = given, study.site
        land, rules = area.shed.shape, study.hydrology
        check = Check(self, subject=area.shed.name, place=land, cause=f"cn|{area.shed.name}")
        if isinstance(ours := own_cn(site, area.shed, "existing", rules) if rules else (Need("RULE_PACK"),), tuple):
            yield check.saying(_GIVEN(theirs=theirs)).wanting(ours)
            return
        sqft = Counter[tuple[str, float]]()
        for part in area.parts:
            sqft[f"{part.cover} on {part.group} soil" if part.group else part.cover, part.cn] += round(part.shape.area)
        parts = [_PART(cn=cn, sqft=total, cover=cover) for (cover, cn), total in sqft.most_common()]
        why = _FROM_COVER() if _has_numbered_cover(area) else _PARTS(parts=parts)
        mapped = site.layer("COVER_EXISTING", land).union.union(site.layer("IMPERVIOUS", land).union)
        is_coarse = site.has("NLCD") and land.difference(mapped).area > _SLIVERS * land.area
        allowed = max(as_used(ours), round(ours, 1))
        check = check.showing(theirs, allowed, None).saying(_NUMBERS(theirs=theirs, allowed=allowed))
        lawful = at_most(theirs, max(allowed, ours), why, rule_text(self)).discretionary(is_coarse)
        check = check.having(assumed=[] if lawful.holds or site.has("IMPERVIOUS") else [_NO_PAVING()])
        yield check.comparing(lawful, *([for_engineer(_COARSE())] if is_coarse else []))
