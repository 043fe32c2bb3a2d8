"""The side slopes of open channels."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import Mark
from ...drainage.conveyances import planned, size_needs
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need
from ...land.geometry import shapes
from ..phrases import TEXT, Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_SUBJECT = "side slopes"
_NONE = Phrase("The plan has no new channel.")
_SLOPE = Phrase("{line.label} at {run:g}:1")
_SIDES = Phrase("Sides may be no steeper than {limit:g}:1. The steepest: {slopes:list100}.")


@dataclass(frozen=True, kw_only=True)
class SideSlopes(Standard[list[Feature] | None]):
    """Sends a new channel with steep sides to the engineer, with `text`."""

    type_name = "side_slopes"
    kind, section = "runoff", "Site drainage"
    reads = ("CONVEYANCES",)

    run_per_rise: Annotated[float, "the steepest side allowed; 3 for 3:1", Mark.POSITIVE]

    def measure(self, study: Study) -> list[Feature] | None:
        return None if study.site.lacking("CONVEYANCES") else planned(study.site, "channel")

    def judge(self, channels: list[Feature] | None, facts: Facts) -> list[Verdict]:
        if channels is None:
            return [not_checked(self, [Need("CONVEYANCES")], _SUBJECT)]
        if not channels:
            return [Verdict(self, Status.NOT_APPLICABLE, [_NONE()], subject=_SUBJECT)]
        needs = [need for each in channels for need in size_needs(each, "side_slope")]
        known = [each for each in channels if not size_needs(each, "side_slope")]
        if not known:
            return [not_checked(self, needs, _SUBJECT)]
        known.sort(key=lambda each: each["side_slope"])
        steep = [each for each in known if each["side_slope"] < self.run_per_rise]
        shown = steep or known[:1]
        reason = _SIDES(limit=self.run_per_rise, slopes=[_SLOPE(line=each, run=each["side_slope"]) for each in shown])
        verdict = Verdict(self, Status.MET, [reason], subject=_SUBJECT, features=shown)
        verdict = replace(verdict, place=shapes.union(each.geometry for each in shown))
        if steep:
            return [verdict.gives(Status.NEEDS_DECISION, TEXT(text=self.text), needs=needs)]
        return [verdict.wanting(needs) if needs else verdict]
