"""Runoff that must be treated before it is infiltrated."""

from dataclasses import dataclass
from typing import Annotated

from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...land.geometry.practices import may_infiltrate
from ..packs.conditions import Condition, evaluate, with_practice
from ..phrases import TEXT, Phrase
from ..standard import NO_INFILTRATION, Standard
from ..study import Study
from ..verdicts import Status, Verdict, on_practice

_NOT_NEEDED = Phrase("Its runoff needs no pretreatment.")


@dataclass(frozen=True, kw_only=True)
class Pretreatment(Standard[list[Feature]]):
    """Sends each infiltration practice whose runoff must be pretreated to the engineer, with `text`."""

    type_name = "pretreatment"
    kind, section = "infiltration", "Infiltration"
    reads = ("PRACTICES",)

    practices: Annotated[Condition, "the infiltration practices that need it"]

    def measure(self, study: Study) -> list[Feature]:
        study.require("PRACTICES")
        return may_infiltrate(study.practices)

    def _judge_one(self, practice: Feature, facts: Facts) -> Verdict:
        start, truth = on_practice(self, practice), evaluate(self.practices, with_practice(facts, practice))
        if truth.holds is None:
            return start.wanting(truth.needs)
        if truth.holds:
            return start.gives(Status.NEEDS_DECISION, TEXT(text=self.text))
        return start.gives(Status.NOT_APPLICABLE, _NOT_NEEDED())

    def judge(self, practices: list[Feature], facts: Facts) -> list[Verdict]:
        verdicts = [self._judge_one(practice, facts) for practice in practices]
        return verdicts or [Verdict(self, Status.NOT_APPLICABLE, [NO_INFILTRATION()])]
