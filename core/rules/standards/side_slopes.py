"""The side slopes of open channels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...base.entries import Mark
from ...drainage.conveyances import planned, size_needs
from ...land.geometry import shapes
from ..checks import Check, at_least
from ..phrases import Phrase, rule_text
from ..standard import Standard
from ..study import Study

_NONE = Phrase("The plan has no new channel.")
_SLOPE = Phrase("{line.label} at {run:g}:1")
_SIDES = Phrase("Sides may be no steeper than {limit:g}:1. The steepest: {slopes:list100}.")


@dataclass(frozen=True, kw_only=True)
class SideSlopes(Standard[None]):
    """Sends a new channel with steep sides to the engineer, with `text`."""

    type_name = "side_slopes"
    kind, section = "runoff", "Site drainage"

    run_per_rise: Annotated[float, "the steepest side allowed; 3 for 3:1", Mark.POSITIVE]

    @property
    def whole(self) -> Check:
        return Check(self, subject="side slopes")

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        study.require("CONVEYANCES")
        channels = planned(study.site, "channel")
        check = self.whole.wanting(need for each in channels for need in size_needs(each, "side_slope"))
        known = sorted((each for each in channels if not size_needs(each, "side_slope")), key=lambda e: e["side_slope"])
        if not known:
            yield check if channels else check.absent(_NONE())
            return
        shown = [each for each in known if each["side_slope"] < self.run_per_rise] or known[:1]
        reason = _SIDES(limit=self.run_per_rise, slopes=[_SLOPE(line=each, run=each["side_slope"]) for each in shown])
        check = check.having(reasons=[reason], features=shown, place=shapes.union(each.geometry for each in shown))
        yield check.comparing(at_least(known[0]["side_slope"], self.run_per_rise, rule_text(self)).discretionary())
