"""What the applicant owes: plans, map items, targets, deadlines, financial assurance and duties."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date, timedelta

from ..facts import Facts
from ..ordinances.pack import Obligation, Pack
from ..units import listed
from .applicability import Determined
from .conditions import evaluate
from .findings import Finding, Outcome, Status, finding, sentences


@dataclass(frozen=True)
class Owed:
    rule: Obligation
    text: str
    # False where it hangs on an open determination or a missing fact.
    certain: bool
    # Whether the submittal has the layers for it; None where no layer could show it.
    supplied: bool | None
    due: date | None
    amount: float | None
    missing: tuple[str, ...]


def working_days_after(start: date, days: int, holidays: Collection[date] = ()) -> date:
    while days:
        start += timedelta(days=1)
        days -= start.weekday() < 5 and start not in holidays
    return start


def list_obligations(
    pack: Pack,
    determined: dict[str, Determined],
    facts: Facts,
    has: Callable[[str], bool],
    received: date | None,
    cost: float | None,
    holidays: Collection[date],
) -> list[Owed]:
    owed = []
    for rule in pack.obligations:
        under = [each for name, each in determined.items() if rule.under in (None, name) and each.may_apply]
        verdict = evaluate(rule, facts)
        if not under or verdict.holds is False:
            continue
        text, due, amount, missing = rule.text, None, None, verdict.missing
        if rule.working_days is not None:
            due = received and working_days_after(received, rule.working_days, holidays)
            when = f"By {due:%A, %B} {due.day}, {due.year}: " if due else "Within "
            text = sentences(f"{when}{rule.working_days} working days from receipt.", rule.text)
            missing += ("RECEIVED_DATE",) * (received is None)
        if rule.plus_pct is not None:
            amount = None if cost is None else round(cost * (1 + rule.plus_pct / 100), 2)
            strict = (
                f" (${cost / (1 - rule.plus_pct / 100):,.0f} if the margin is taken of the guarantee)"
                if cost and rule.plus_pct < 100
                else ""
            )
            sum_text = "At least" if amount is None else f"At least ${amount:,.0f}{strict}:"
            text = sentences(f"{sum_text} the cost of the plans plus {rule.plus_pct:g}%.", rule.text)
            missing += ("COST_ESTIMATE",) * (cost is None)
        certain = verdict.holds is True and any(each.outcome is Outcome.REQUIRED for each in under)
        supplied = all(map(has, rule.shown_by)) if rule.shown_by else None
        owed.append(Owed(rule, text, certain, supplied, due, amount, missing))
    return owed


def target_findings(owed: list[Owed]) -> list[Finding]:
    """Standards that need a model or a design that we do not have."""
    return [
        finding(
            each.rule,
            "target",
            Status.NOT_CHECKED,
            sentences(
                each.text or "For the applicant to show.",
                f"Whether it applies depends on {listed(each.missing)}." if each.missing else None,
            ),
            missing=each.missing,
            is_target=True,
        )
        for each in owed
        if each.rule.group == "target"
    ]
