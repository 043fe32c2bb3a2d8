"""What keeps an assurance from being released, and the facts of a project that a pack's conditions test."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from ..facts import Choice, Facts, Quantity
from ..ordinances.clocks import ReleaseCondition
from ..ordinances.conditions import evaluate
from ..ordinances.pack import Pack


def facts_of(project: Mapping[str, Any]) -> Facts:
    """Its own columns, which the office can edit, outrank those of its review. What is absent is unknown."""
    try:
        stated = dict(json.loads(project.get("facts") or "{}"))
    except (ValueError, TypeError, RecursionError):
        stated = {}
    facts: dict[str, Quantity | Choice] = {}
    for name, value in [*stated.items(), *((name, project.get(name)) for name in ("disturbed_sqft", "land_use"))]:
        if isinstance(value, int | float) and math.isfinite(value):
            facts[name] = Quantity.exactly(value)
        elif isinstance(value, str | list):
            facts[name] = Choice(frozenset([value] if isinstance(value, str) else map(str, value)))
    return facts


def unmet(pack: Pack, project: Mapping[str, Any], events: Iterable[Mapping[str, Any]]) -> list[ReleaseCondition]:
    """`events` are the project's that stand."""
    happened, facts = {each["event"] for each in events}, facts_of(project)
    return [
        each
        for each in pack.release_conditions
        if happened.isdisjoint(each.met_by) and evaluate(each.when, facts).holds is not False
    ]
