"""Which requirements apply: a finding for every trigger and exemption, and the determinations that follow."""

from dataclasses import dataclass

from ..facts import Facts
from ..ordinances.pack import Exemption, Pack, Trigger
from ..units import listed
from .conditions import describe, evaluate, measurement
from .findings import Finding, Outcome, Status, finding, sentences


@dataclass(frozen=True)
class Determined:
    name: str
    title: str
    citation: str
    outcome: Outcome
    explanation: str
    missing: tuple[str, ...] = ()

    @property
    def may_apply(self) -> bool:
        return self.outcome in (Outcome.REQUIRED, Outcome.UNDETERMINED)


def _trigger(rule: Trigger, facts: Facts) -> Finding:
    if rule.official:
        return finding(rule, "official", Status.NOT_CHECKED, rule.text)
    verdict, text = evaluate(rule, facts), describe(rule, facts)
    if verdict.holds is False and rule.needs_decision_when:
        doubt = evaluate(rule.needs_decision_when, facts)
        if doubt.holds:
            text = sentences(
                text, describe(rule.needs_decision_when, facts), "The text can be read to cover it all the same."
            )
            return finding(rule, "trigger", Status.NEEDS_DECISION, text, **measurement(rule, facts))
        verdict = doubt
    status = {True: Status.TRIGGERED, False: Status.NOT_TRIGGERED, None: Status.NOT_CHECKED}[verdict.holds]
    needs = verdict.missing and f"This needs {listed(verdict.missing)}."
    return finding(
        rule,
        "trigger",
        status,
        sentences(text, rule.text, needs or None),
        missing=verdict.missing,
        **measurement(rule, facts),
    )


def judge_exemption(rule: Exemption, facts: Facts) -> Finding:
    """`met` means that the exemption applies. One that may be granted is never more than `needs_decision`."""
    verdict, text, details = evaluate(rule, facts), describe(rule, facts), measurement(rule, facts)
    if verdict.holds:
        return finding(
            rule,
            "exemption",
            Status.NEEDS_DECISION if rule.discretionary else Status.MET,
            sentences(text, rule.text),
            **details,
        )
    if rule.needs_decision_when and evaluate(rule.needs_decision_when, facts).holds:
        text = sentences(
            describe(rule.needs_decision_when, facts).partition("; the test")[0].rstrip(".") + ".", rule.text
        )
        return finding(rule, "exemption", Status.NEEDS_DECISION, text, **details)
    if verdict.holds is None:
        return finding(
            rule,
            "exemption",
            Status.NOT_CHECKED,
            sentences(text, f"This needs {listed(verdict.missing)}."),
            missing=verdict.missing,
            **details,
        )
    return finding(rule, "exemption", Status.NOT_APPLICABLE, text, **details)


def _cited(findings: list[Finding]) -> str:
    return listed([f"{each.title[0].lower()}{each.title[1:]} (§ {each.citation})" for each in findings])


def determine(pack: Pack, facts: Facts) -> tuple[dict[str, Determined], list[Finding]]:
    exemptions = [(rule, judge_exemption(rule, facts)) for rule in pack.exemptions]
    determined, findings = {}, []
    for name, rules in pack.determinations.items():
        triggers = [_trigger(rule, facts) for rule in rules.triggers]
        findings += triggers
        relevant = [(rule, each) for rule, each in exemptions if not rule.applies_to or name in rule.applies_to]
        applying = [each for _, each in relevant if each.status is Status.MET]
        # An exemption that was claimed, and would be the applicant's by right, cannot be ignored for want of a figure.
        pending = [each for rule, each in relevant if each.status is Status.NOT_CHECKED and not rule.discretionary]
        held = [each for each in triggers if each.status is Status.TRIGGERED]
        unsettled = [each for each in triggers if each.kind == "trigger" and each.status is not Status.NOT_TRIGGERED]
        missing: tuple[str, ...] = ()
        if applying:
            outcome, text = (
                Outcome.EXEMPT,
                f"Exempt as claimed: {_cited(applying)}. An exemption covers only the activity that it names.",
            )
        elif held and not pending:
            outcome, text = Outcome.REQUIRED, f"Triggered by {_cited(held)}."
        elif unsettled:
            outcome, open_points = Outcome.UNDETERMINED, pending if held else unsettled
            missing = tuple(dict.fromkeys(item for each in open_points for item in each.missing))
            why = [rule.text for rule in rules.triggers if any(each.citation == rule.citation for each in open_points)]
            text = sentences(
                f"Still open: {_cited(open_points)}.", *why, f"Supply {listed(missing)}." if missing else None
            )
        else:
            outcome, text = (
                Outcome.NOT_TRIGGERED,
                f"No measurable trigger holds. The {pack.official} may still require it at any size.",
            )
        determined[name] = Determined(name, rules.title, rules.citation, outcome, text, missing)
    return determined, findings + [each for _, each in exemptions]
