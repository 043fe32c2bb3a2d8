"""The applicant's own figures, beside ours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from ...base.entries import Mark
from ...drainage import claims
from ...drainage.comparison import FIGURES, Compared, Result, compare
from ...drainage.own_figures import own_cn, own_tc_min, undrawn
from ...drainage.runoff import Catchment
from ...hydrology.curve_numbers import as_used
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import WIDER_DEM, Need, Needs, Unavailable
from ...inputs.values import key
from ..phrases import Phrase, Reason
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked, worst

_FAVOURABLE = Phrase("The {what} is given as {theirs}, where we find {ours}.")
_CAUSE = Phrase("To explain it, {note}.", "")
_SHOW = Phrase("", "Correct it, or show how it was found.")
_CAUTIOUS = Phrase("The {what} is given as {theirs}, which is more cautious than our {ours}.", "")
_IMPLAUSIBLE = Phrase("The {what} is given as {theirs}, so far from our {ours} that it may be a slip.")
_IMPOSSIBLE = Phrase("The {what} is given as {theirs}, which cannot be: {note}.")
_AT_ODDS = Phrase(
    "Its high water is given as {level:g}, but its bottom, {bottom:g}, and its depth, {depth:ft}, give {sum:g}."
)
_UNMATCHED = Phrase("{source} was not compared, as {note}.", "One of your figures was not compared, as {note}.")
_NOT_COMPARED = Phrase("We have no figure to set beside the {what:list4}.", "")
_AGREES = Phrase("Ours agree with the {what:list4}.", "")
_STATUSES = {
    Result.AGREES: Status.MET,
    Result.CAUTIOUS: Status.MET,
    Result.FAVOURABLE: Status.NEEDS_DECISION,
    Result.IMPOSSIBLE: Status.NOT_MET,
}
# Depths on a plan are often rounded to the foot.
_DEPTH_SLACK_FT = 0.5
_ANY = Need("CLAIMS", plain_words="the areas, curve numbers, times, peaks and levels of your model")


def _own_figure(study: Study, figure: str, area: Catchment) -> float | Needs:
    site, shed, rules = study.site, area.shed, study.hydrology
    if rules is None:
        return (Need("RULE_PACK"),)
    if shed.shape.is_empty:
        return (undrawn(shed),)
    if shed.truncated:
        return (WIDER_DEM,)
    if figure == claims.CN:
        found = own_cn(site, shed, area.condition, rules)
        return found if isinstance(found, tuple) else as_used(found)
    is_graded = area.condition == "proposed"
    if isinstance(ground := study.graded_drainage if is_graded else study.drainage, Unavailable):
        return ground.needs
    if shed.path is None:
        from ...land.terrain.drainage import with_flow_paths

        if not site.surface("DEM").outline().covers(shed.shape):
            return (WIDER_DEM,)
        traced = study.attempt(lambda: with_flow_paths(study.router(is_graded), [shed]), "A time was not checked.")
        if isinstance(traced, Unavailable):
            return traced.needs
        shed = traced[0]
    return own_tc_min(site, shed, area.condition, rules)


def _what(each: Compared) -> str:
    claim = each.claim
    return " ".join(filter(None, (claim.condition, claim.storm, FIGURES[claim.figure or ""].words)))


def _at_odds(practice: Feature) -> Reason | None:
    level, bottom, depth = practice["high_water_ft"], practice["bottom_ft"], practice["depth_ft"]
    if None in (level, bottom, depth) or abs(level - bottom - depth) <= _DEPTH_SLACK_FT:
        return None
    return _AT_ODDS(level=level, bottom=bottom, depth=depth, sum=bottom + depth)


def _reasons(own: list[Compared]) -> Iterator[Reason]:
    for each in own:
        if each.result is Result.UNMATCHED:
            yield _UNMATCHED(source=each.claim.source, note=each.note)
            continue
        show = FIGURES[each.claim.figure or ""].show
        terms = {"what": _what(each), "theirs": show(each.claim.value or 0)}
        phrases = {Result.FAVOURABLE: _FAVOURABLE, Result.CAUTIOUS: _CAUTIOUS, Result.IMPLAUSIBLE: _IMPLAUSIBLE}
        if each.result is Result.IMPOSSIBLE:
            yield _IMPOSSIBLE(**terms, note=each.note)
        elif each.result in phrases:
            yield phrases[each.result](**terms, ours=show(each.ours or 0))
            yield from [_CAUSE(note=each.note)] if each.note else []
    if any(each.result in (Result.FAVOURABLE, Result.IMPOSSIBLE) for each in own):
        yield _SHOW()
    for result, phrase in ((Result.AGREES, _AGREES), (Result.NOT_COMPARED, _NOT_COMPARED)):
        if what := list(dict.fromkeys(_what(each) for each in own if each.result is result)):
            yield phrase(what=what)


@dataclass(frozen=True, kw_only=True)
class ApplicantFigures(Standard[list[Compared]]):
    """Sets the applicant's areas, curve numbers, times, storage, peaks and levels beside ours. One that leans their
    way, by more than sound methods differ, goes to the engineer."""

    type_name = "applicant_figures"
    kind, section = "runoff", "Runoff and sediment"
    reads = (
        "CLAIMS", "SUBWATERSHEDS", "PRACTICES", "STAGE_AREAS", "OUTLET_DEVICES", "DEM", "PROPOSED_DEM", "SOILS",
        "COVER_EXISTING", "COVER_PROPOSED", "IMPERVIOUS",
    )  # fmt: skip

    high_water_storm: Annotated[str, "the storm whose level a practice's `high_water_ft` is", Mark.STORM]

    def _compare(self, study: Study) -> list[Compared]:
        site, design = study.site, study.design
        areas, basins = study.catchments, study.basins
        layer = "SUBWATERSHEDS" if len(site.layer("SUBWATERSHEDS")) else "OUTLETS"
        stated = [
            *([] if isinstance(areas, Unavailable) else claims.of_areas(areas, layer)),
            *([] if isinstance(basins, Unavailable) else claims.of_stages(basins)),
            *claims.high_waters(study.practices, self.high_water_storm),
            *claims.tabled(site),
        ]
        return compare(
            stated, tuple(design.needs) if isinstance(design, Unavailable) else design, partial(_own_figure, study)
        )

    def measure(self, study: Study) -> list[Compared]:
        """Kept, as the output `claims` is made of it too."""
        if (name := (self.type_name, self.high_water_storm)) not in study.kept:
            study.kept[name] = self._compare(study)
        return list(study.kept[name])

    def _judge_one(self, own: list[Compared]) -> Verdict:
        status = worst(_STATUSES.get(each.result, Status.NOT_CHECKED) for each in own)
        needs = [need for each in own for need in each.needs]
        needs += [Need("CLAIMS", "value") for each in own if each.result is Result.IMPLAUSIBLE]
        practice = next((each.claim.practice for each in own if each.claim.practice), None)
        verdict = Verdict(
            self,
            status,
            list(_reasons(own)),
            subject=own[0].claim.subject,
            about=practice,
            features=[practice] if practice else [],
            place=next((each.shape for each in own if each.shape is not None), practice and practice.geometry),
        )
        if practice and status is not Status.NOT_MET and (at_odds := _at_odds(practice)):
            return verdict.gives(Status.NEEDS_DECISION, at_odds, _SHOW())
        return verdict.wanting(needs) if needs and status is Status.NOT_CHECKED else verdict

    def judge(self, measured: list[Compared], facts: Facts) -> list[Verdict]:
        by_subject: dict[str, list[Compared]] = {}
        for each in measured:
            if each.claim.figure in FIGURES or each.result is Result.UNMATCHED:
                by_subject.setdefault(key(each.claim.subject), []).append(each)
        return [self._judge_one(own) for own in by_subject.values()] or [not_checked(self, [_ANY])]
