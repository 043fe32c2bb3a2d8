"""Conditions, in three-valued logic: one holds, does not, or cannot be told without some input."""

import operator
from collections import ChainMap
from dataclasses import dataclass
from typing import Annotated

from ...base.units import rounded
from ...inputs.facts import QUANTITIES, Choice, Facts, Quantity
from ...inputs.layer import Feature
from ...inputs.needs import Need, Needs, distinct

OPERATORS = {"at_least": operator.ge, "more_than": operator.gt, "at_most": operator.le, "less_than": operator.lt}
PRACTICE_CHOICES = ("kind", "source", "regional")


@dataclass(frozen=True, kw_only=True)
class Condition:
    """One `fact` with a test, or `all` or `any` of other conditions. A limit may be another fact's name."""

    fact: Annotated[str, "a measured fact, a project fact, or one of the pack's own"] = ""
    at_least: Annotated[float | str | None, 'the text\'s "or more"'] = None
    more_than: Annotated[float | str | None, 'the text\'s "in excess of" or "over"'] = None
    at_most: Annotated[float | str | None, 'the text\'s "or less" or "within"'] = None
    less_than: Annotated[float | str | None, 'the text\'s "under"'] = None
    one_of: Annotated[tuple[str, ...], "the fact has one of these values"] = ()
    none_of: Annotated[tuple[str, ...], "the fact has none of these values"] = ()
    all: Annotated[tuple["Condition", ...], "every one of these holds"] = ()
    any: Annotated[tuple["Condition", ...], "at least one of these holds"] = ()

    @property
    def may_be_empty(self) -> bool:
        return False

    def comparisons(self) -> list[tuple[str, float | str]]:
        limits = ((name, getattr(self, name)) for name in OPERATORS)
        return [(name, limit) for name, limit in limits if limit is not None]

    def leaves(self) -> list["Condition"]:
        return [self] if self.fact else [leaf for each in (*self.all, *self.any) for leaf in each.leaves()]


@dataclass(frozen=True)
class Truth:
    holds: bool | None
    needs: Needs = ()


def quantity(facts: Facts, name: float | str) -> Quantity:
    if not isinstance(name, str):
        return Quantity.exactly(name)
    fact = facts.get(name)
    return fact if isinstance(fact, Quantity) else Quantity.unknown(Need(words=name))


def label_and_unit(facts: Facts, name: str) -> tuple[str, str]:
    return QUANTITIES.get(name) or (quantity(facts, name).label, quantity(facts, name).unit)


def _combined(truths: list[Truth], decisive: bool) -> Truth:
    if any(each.holds is decisive for each in truths):
        return Truth(decisive)
    if all(each.holds is not None for each in truths):
        return Truth(not decisive)
    return Truth(None, distinct(need for each in truths for need in each.needs))


def _compare(fact: Quantity, name: str, limit: Quantity, unit: str) -> Truth:
    extremes = ((fact.low, limit.high), (fact.high, limit.low))
    answers = {OPERATORS[name](rounded(value, unit), rounded(bound, unit)) for value, bound in extremes}
    if len(answers) == 1 and limit.value is not None:
        return Truth(answers.pop())
    return Truth(None, (*(fact.needs if fact.low != fact.high else ()), *limit.needs))


def evaluate(condition: Condition | None, facts: Facts) -> Truth:
    """No condition always holds."""
    if condition is None:
        return Truth(True)
    if not condition.fact:
        parts = [evaluate(each, facts) for each in condition.any or condition.all]
        return _combined(parts, decisive=bool(condition.any))
    if limits := condition.comparisons():
        fact, unit = quantity(facts, condition.fact), label_and_unit(facts, condition.fact)[1]
        return _combined([_compare(fact, name, quantity(facts, limit), unit) for name, limit in limits], decisive=False)
    choice = facts.get(condition.fact, Choice(None, (Need(words=condition.fact),)))
    if not isinstance(choice, Choice) or choice.values is None:
        return Truth(None, choice.needs)
    return Truth(
        (not condition.one_of or not choice.values.isdisjoint(condition.one_of))
        and choice.values.isdisjoint(condition.none_of)
    )


def failing(condition: Condition, facts: Facts) -> Condition:
    """The parts of a condition that are known not to hold."""
    if condition.fact:
        return condition
    parts = (each for each in (*condition.all, *condition.any) if evaluate(each, facts).holds is False)
    return Condition(any=tuple(failing(each, facts) for each in parts))


def with_practice(facts: Facts, practice: Feature) -> Facts:
    depth = practice["depth_ft"] or None  # a zero is a blank
    own: dict[str, Quantity | Choice] = {
        f"practice_{name}": Choice.of(practice[name], Need("PRACTICES", name)) for name in PRACTICE_CHOICES
    }
    own["practice_depth_ft"] = (
        Quantity.unknown(Need("PRACTICES", "depth_ft")) if depth is None else Quantity.exactly(depth)
    )
    return ChainMap(own, facts)  # type: ignore[arg-type]
