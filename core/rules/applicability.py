"""The checks of triggers and exemptions, and the shape of a determination."""

from dataclasses import dataclass

from ..inputs.needs import Needs
from .checks import EXEMPTION, OFFICIAL, TRIGGER, Check, at_least, at_most, for_engineer
from .packs.conditions import evaluate
from .packs.pack import Determination, Exemption, Trigger
from .phrases import TESTED, TEXT, Phrase, Reason
from .status import Outcome
from .study import Study
from .tested import Tested

# Their headings in the report.
TRIGGERS, EXEMPTIONS = "Triggers", "Exemptions"

_ALL_THE_SAME = Phrase("{tested} The text can be read to cover it all the same.")
_FACTS = Phrase("{tested:facts}")
_IS = Phrase("{title} is {outcome}.")


@dataclass(frozen=True)
class Determined:
    rule: Determination
    outcome: Outcome
    reasons: tuple[Reason, ...]
    needs: Needs = ()

    @property
    def may_apply(self) -> bool:
        return self.outcome in (Outcome.REQUIRED, Outcome.UNDETERMINED)

    @property
    def in_short(self) -> Reason:
        return _IS(title=self.rule.title, outcome=self.outcome.replace("_", " "))


def check_trigger(rule: Trigger, study: Study) -> Check:
    """It holds while the project stays under the trigger."""
    facts = study.facts
    if rule.official:
        return Check(rule, [TEXT(text=rule.text)], kind=OFFICIAL)
    if rule.unless and evaluate(rule.unless, facts).holds:
        return Check(rule, kind=TRIGGER).absent(TESTED(tested=Tested.on(rule.unless, facts)))
    truth, tested = evaluate(rule, facts), Tested.on(rule, facts)
    check = Check.on_condition(rule, tested, TRIGGER).saying(TESTED(tested=tested))
    if truth.holds is False and (doubt := rule.needs_decision_when) and (truth := evaluate(doubt, facts)).holds:
        return check.comparing(for_engineer(_ALL_THE_SAME(tested=Tested.on(doubt, facts))))
    return check.saying(TEXT(text=rule.text)).comparing(at_most(bool(truth.holds), 0)).wanting(truth.needs)


def check_exemption(rule: Exemption, study: Study) -> Check:
    """It holds where the exemption is the applicant's by right. One that may be granted is for the engineer."""
    facts = study.facts
    truth, tested, text = evaluate(rule, facts), Tested.on(rule, facts), TEXT(text=rule.text)
    check = Check.on_condition(rule, tested, EXEMPTION)
    if truth.holds:
        check = check.having(qualifies=True).saying(TESTED(tested=tested), text)
        return check.comparing(for_engineer() if rule.discretionary else at_least(1, 1))
    if rule.needs_decision_when and evaluate(rule.needs_decision_when, facts).holds:
        return check.comparing(for_engineer(_FACTS(tested=Tested.on(rule.needs_decision_when, facts)), text))
    return check.absent(TESTED(tested=tested)).wanting(truth.needs)
