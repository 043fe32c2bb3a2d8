"""Which requirements apply: a verdict on every trigger and exemption, and the determinations that follow."""

from dataclasses import dataclass, replace

from ..inputs.facts import Facts
from ..inputs.needs import Needs, distinct
from .packs.conditions import evaluate
from .packs.pack import Determination, Exemption, Pack, Trigger
from .phrases import NEEDS, TESTED, TEXT, Phrase, Reason
from .tested import Tested
from .verdicts import Outcome, Status, Verdict, on_condition

TRIGGER, OFFICIAL, EXEMPTION = "trigger", "official", "exemption"
# Their headings in the report.
TRIGGERS, EXEMPTIONS = "Triggers", "Exemptions"

_ALL_THE_SAME = Phrase("{tested} The text can be read to cover it all the same.")
_FACTS = Phrase("{tested:facts}")
_CITED = Phrase("{title} (§ {citation})")
_EXEMPT = Phrase("Exempt as claimed: {rules:list}. An exemption covers only the activity that it names.")
_TRIGGERED = Phrase("Triggered by {rules:list}.")
_OPEN = Phrase("Still open: {rules:list}.")
_SUPPLY = Phrase("Supply {needs:needs}.")
_NO_TRIGGER = Phrase("No measurable trigger holds. The {official} may still require it at any size.")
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


def _trigger(rule: Trigger, facts: Facts) -> Verdict:
    if rule.official:
        return Verdict(rule, Status.NOT_CHECKED, [TEXT(text=rule.text)], kind=OFFICIAL)
    if rule.unless and evaluate(rule.unless, facts).holds:
        return Verdict(rule, Status.NOT_APPLICABLE, [TESTED(tested=Tested.on(rule.unless, facts))], kind=TRIGGER)
    truth, tested = evaluate(rule, facts), Tested.on(rule, facts)
    verdict = replace(on_condition(rule, tested, TRIGGER), reasons=[TESTED(tested=tested)])
    if truth.holds is False and rule.needs_decision_when:
        truth = evaluate(rule.needs_decision_when, facts)
        if truth.holds:
            doubt = Tested.on(rule.needs_decision_when, facts)
            return verdict.gives(Status.NEEDS_DECISION, _ALL_THE_SAME(tested=doubt))
    verdict = verdict.gives(Status.TRIGGERED if truth.holds else Status.NOT_TRIGGERED, TEXT(text=rule.text))
    return verdict.wanting(truth.needs) if truth.holds is None else verdict


def judge_exemption(rule: Exemption, facts: Facts) -> Verdict:
    """`met` means that the exemption applies. One that may be granted is never more than `needs_decision`."""
    truth, tested, text = evaluate(rule, facts), Tested.on(rule, facts), TEXT(text=rule.text)
    verdict = on_condition(rule, tested, EXEMPTION)
    if truth.holds:
        return verdict.gives(Status.NEEDS_DECISION if rule.discretionary else Status.MET, TESTED(tested=tested), text)
    if rule.needs_decision_when and evaluate(rule.needs_decision_when, facts).holds:
        return verdict.gives(Status.NEEDS_DECISION, _FACTS(tested=Tested.on(rule.needs_decision_when, facts)), text)
    if truth.holds is None:
        return verdict.gives(Status.NOT_CHECKED, TESTED(tested=tested), NEEDS(needs=truth.needs), needs=truth.needs)
    return verdict.gives(Status.NOT_APPLICABLE, TESTED(tested=tested))


def _cited(verdicts: list[Verdict]) -> list[Reason]:
    rules = (each.rule for each in verdicts)
    return [_CITED(title=rule.title[:1].lower() + rule.title[1:], citation=rule.citation) for rule in rules]


def _determined(
    rule: Determination, triggers: list[Verdict], exemptions: list[tuple[Exemption, Verdict]], official: str
) -> Determined:
    applying = [each for _, each in exemptions if each.status is Status.MET]
    # An exemption that was claimed, and would be the applicant's by right, cannot be ignored for want of a figure.
    pending = [each for own, each in exemptions if each.status is Status.NOT_CHECKED and not own.discretionary]
    held = [each for each in triggers if each.status is Status.TRIGGERED]
    settled = (Status.NOT_TRIGGERED, Status.NOT_APPLICABLE)
    unsettled = [each for each in triggers if each.kind == TRIGGER and each.status not in settled]
    if applying:
        return Determined(rule, Outcome.EXEMPT, (_EXEMPT(rules=_cited(applying)),))
    if held and not pending:
        return Determined(rule, Outcome.REQUIRED, (_TRIGGERED(rules=_cited(held)),))
    if not unsettled:
        return Determined(rule, Outcome.NOT_TRIGGERED, (_NO_TRIGGER(official=official),))
    open_points = pending if held else unsettled
    needs = distinct(need for each in open_points for need in each.needs)
    reasons = [_OPEN(rules=_cited(open_points))]
    reasons += [TEXT(text=each.rule.text) for each in open_points if each.kind == TRIGGER]
    if needs:
        reasons.append(_SUPPLY(needs=needs))
    return Determined(rule, Outcome.UNDETERMINED, tuple(reasons), needs)


def determine(pack: Pack, facts: Facts) -> tuple[dict[str, Determined], list[Verdict]]:
    exemptions = [(rule, judge_exemption(rule, facts)) for rule in pack.exemptions]
    determined, verdicts = {}, []
    for name, rule in pack.determinations.items():
        triggers = [_trigger(trigger, facts) for trigger in rule.triggers]
        relevant = [(own, each) for own, each in exemptions if not own.applies_to or name in own.applies_to]
        determined[name] = _determined(rule, triggers, relevant, pack.official)
        verdicts += triggers
    return determined, verdicts + [each for _, each in exemptions]
