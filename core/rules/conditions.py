"""Three-valued logic: a condition holds, does not, or cannot be told without some input."""

import math
import operator
from dataclasses import dataclass
from typing import Any

from ..facts import QUANTITIES, Choice, Facts, Quantity
from ..inputs.layer import Feature
from ..inputs.spec import PROJECT_FACTS
from ..ordinances.pack import Condition
from ..units import figure, listed, rounded
from .findings import is_near

_OPERATORS = {
    "at_least": (operator.ge, "{} or more"),
    "more_than": (operator.gt, "more than {}"),
    "at_most": (operator.le, "{} or less"),
    "less_than": (operator.lt, "less than {}"),
}
_LABELS = {field.name: field.label for field in PROJECT_FACTS}


@dataclass(frozen=True)
class Verdict:
    holds: bool | None
    missing: tuple[str, ...] = ()


def _quantity(facts: Facts, name: float | str) -> Quantity:
    if not isinstance(name, str):
        return Quantity.exactly(name)
    fact = facts.get(name)
    return fact if isinstance(fact, Quantity) else Quantity.unknown(name)


def _combined(verdicts: list[Verdict], decisive: bool) -> Verdict:
    if any(each.holds is decisive for each in verdicts):
        return Verdict(decisive)
    if all(each.holds is not None for each in verdicts):
        return Verdict(not decisive)
    return Verdict(None, tuple(dict.fromkeys(name for each in verdicts for name in each.missing)))


def _compare(fact: Quantity, name: str, limit: Quantity, unit: str) -> Verdict:
    compare = _OPERATORS[name][0]
    extremes = ((fact.low, limit.high), (fact.high, limit.low))
    answers = {compare(rounded(value, unit), rounded(bound, unit)) for value, bound in extremes}
    if len(answers) == 1 and limit.value is not None:
        return Verdict(answers.pop())
    return Verdict(None, (*(fact.missing if fact.low != fact.high else ()), *limit.missing))


def evaluate(condition: Condition | None, facts: Facts) -> Verdict:
    """No condition always holds."""
    if condition is None:
        return Verdict(True)
    if not condition.fact:
        return _combined(
            [evaluate(each, facts) for each in condition.any or condition.all], decisive=bool(condition.any)
        )
    if condition.fact in QUANTITIES:
        fact, unit = _quantity(facts, condition.fact), QUANTITIES[condition.fact][1]
        return _combined(
            [_compare(fact, name, _quantity(facts, limit), unit) for name, limit in condition.comparisons()],
            decisive=False,
        )
    choice = facts.get(condition.fact, Choice(None, (condition.fact,)))
    if not isinstance(choice, Choice) or choice.values is None:
        return Verdict(None, choice.missing)
    return Verdict(
        (not condition.one_of or not choice.values.isdisjoint(condition.one_of))
        and choice.values.isdisjoint(condition.none_of)
    )


def with_practice(facts: Facts, practice: Feature) -> Facts:
    depth = practice["depth_ft"]
    return {
        **facts,
        **{
            f"practice_{name}": Choice.of(practice[name], f"PRACTICES.{name}")
            for name in ("kind", "source", "regional")
        },
        "practice_depth_ft": Quantity.unknown("PRACTICES.depth_ft") if depth is None else Quantity.exactly(depth),
    }


def stated(fact: Quantity, unit: str) -> str:
    """A quantity in words, with no more certainty than it has."""
    if fact.low == math.inf:
        return "beyond anything in the layers"
    if fact.high == math.inf:
        return f"at least {figure(fact.low, unit)}" if fact.low else "unknown"
    if fact.value is not None and fact.high - fact.low <= 0.02 * fact.value:
        return figure(fact.value, unit)
    if (unit, fact.low, fact.high) == ("%", 0, 100):
        return "unknown"
    return (
        f"from {figure(fact.low, '')} to {figure(fact.high, unit)}"
        if fact.low
        else f"at most {figure(fact.high, unit)}"
    )


def _describe(leaf: Condition, facts: Facts) -> str:
    if leaf.fact in QUANTITIES:
        label, unit = QUANTITIES[leaf.fact]
        limits = [(name, _quantity(facts, limit).value) for name, limit in leaf.comparisons()]
        wanted = " and ".join(
            _OPERATORS[name][1].format(figure(value, unit)) for name, value in limits if value is not None
        )
        return f"{label} is {stated(_quantity(facts, leaf.fact), unit)}{f'; the test is {wanted}' if wanted else ''}."
    choice = facts.get(leaf.fact)
    values = choice.values if isinstance(choice, Choice) else None
    if leaf.fact == "activities":
        claimed = sorted((values or frozenset()).intersection((*leaf.one_of, *leaf.none_of)))
        return (
            f"Claimed: {listed(claimed)}." if claimed else f"Not claimed ({', '.join((*leaf.one_of, *leaf.none_of))})."
        )
    value = (
        "not given"
        if values is None
        else listed(sorted(values))
        .replace("one_two_family", "one- or two-family")
        .replace("csm", "certified survey map")
    )
    return f"{_LABELS.get(leaf.fact, leaf.fact)}: {value}."


def describe(condition: Condition, facts: Facts) -> str:
    return " ".join(dict.fromkeys(_describe(leaf, facts) for leaf in condition.leaves()))


def measurement(condition: Condition, facts: Facts) -> dict[str, Any]:
    """The first measured fact and its limit, and whether any is near its limit."""
    found = []
    for leaf in condition.leaves():
        for _, limit in leaf.comparisons():
            value, unit = _quantity(facts, leaf.fact).value, QUANTITIES[leaf.fact][1]
            found.append((None if value is None else rounded(value, unit), _quantity(facts, limit).value, unit))
    if not found:
        return {}
    return {
        "measured": found[0][0],
        "limit": found[0][1],
        "unit": found[0][2],
        "near": any(is_near(*each[:2]) for each in found),
    }
