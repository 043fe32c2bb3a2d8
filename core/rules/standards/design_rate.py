"""An infiltration practice's design rate, against the rate that its borings measured."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need
from ..phrases import TEXT, Phrase
from ..standard import Standard, no_practice
from ..study import Study
from ..verdicts import Status, Verdict, on_practice

_RATES = Phrase("It is designed for {design:g} in/h, and {boring.label} measured {measured:g} in/h.")


def slowest_boring(study: Study, practice: Feature, within_ft: float) -> Feature | None:
    """Of those in the practice, or else the nearest."""
    tested = [
        each for each in study.site.layer("BORINGS", practice.geometry, within_ft) if each["rate_inhr"] is not None
    ]
    return min(
        tested, key=lambda each: (round(each.geometry.distance(practice.geometry), 2), each["rate_inhr"]), default=None
    )


@dataclass(frozen=True, kw_only=True)
class DesignRate(Standard[list[tuple[Feature, Feature | None]]]):
    """A practice that gives `rate_inhr` may not count on more than its borings measured."""

    type_name = "design_rate"
    kind, section = "infiltration", "Infiltration"
    reads = ("PRACTICES", "BORINGS")

    boring_within_ft: Annotated[float, "how near a boring must be to speak for a practice"]

    def measure(self, study: Study) -> list[tuple[Feature, Feature | None]]:
        study.require("PRACTICES")
        return [
            (each, slowest_boring(study, each, self.boring_within_ft)) for each in study.practices if each["rate_inhr"]
        ]

    def _judge_one(self, practice: Feature, boring: Feature | None) -> Verdict:
        start = replace(on_practice(self, practice), subject=f"{practice.label}, design rate")
        if boring is None:
            return start.wanting([Need("BORINGS", "rate_inhr")])
        design, measured = practice["rate_inhr"], boring["rate_inhr"]
        start = replace(start, measured=design, limit=measured, unit="in/h", features=[practice, boring])
        reason = _RATES(design=design, boring=boring, measured=measured)
        return (
            start.gives(Status.NEEDS_DECISION, reason, TEXT(text=self.text))
            if design > measured
            else start.gives(Status.MET, reason)
        )

    def judge(self, measured: list[tuple[Feature, Feature | None]], facts: Facts) -> list[Verdict]:
        return [self._judge_one(*pair) for pair in measured] or [replace(no_practice(self)[0], subject="design rate")]
