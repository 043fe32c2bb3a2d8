"""Builds a pack's classes from TOML, naming the first key that is wrong."""

import dataclasses
import difflib
import math
import types
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..facts import QUANTITIES
from ..inputs.spec import LAYERS, PROJECT_FACTS, RASTERS, TEXTURES, Kind
from ..inputs.values import key
from . import pack

_DEEPEST = 20
_CHOICES = {
    **{field.name: field.values for field in PROJECT_FACTS if field.kind is Kind.CHOICE},
    **{f"practice_{field.name}": field.values for field in LAYERS["PRACTICES"].fields if field.kind is Kind.CHOICE},
}
_WORDS = {str: "text in quotes", float: "a number of 0 or more", int: "a whole number", bool: "true or false"}
_POSITIVE = (
    "run_ft",
    "max_cell_ft",
    "contour_ft",
    "max_ft_per_inch",
    "closer_ft_per_inch",
    "run_per_rise",
    "rain_in",
    "width_ft",
)
_LARGEST = 1e12


class WrongKey(Exception):
    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where} {problem}")


def _hint(word: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(word[:100], known, 1)
    return f"; did you mean {close[0]}?" if close else f"; use one of {', '.join(known)}"


_hints = cache(get_type_hints)


def build(kind: Any, value: Any, where: str = "") -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        options = [each for each in arguments if each is not type(None)]
        return build(str if isinstance(value, str) and str in options else options[0], value, where)
    if origin is Literal:
        if not isinstance(value, str) or value not in arguments:
            raise WrongKey(where, f"is {value!r}{_hint(str(value), arguments)}")
        return value
    if origin is tuple:
        if not isinstance(value, list):
            raise WrongKey(where, "must be a list")
        return tuple(build(arguments[0], item, f"{where}[{index}]") for index, item in enumerate(value, 1))
    if dataclasses.is_dataclass(kind):
        return _table(kind, value, where)
    numeric = isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST
    if not (numeric if kind is float else type(value) is kind and (kind is not int or numeric and value < 10_000)):
        raise WrongKey(where, f"must be {_WORDS[kind]}, not {str(value)[:40]!r}")
    if where.endswith(_POSITIVE) and math.isclose(value, 0, abs_tol=1e-3):
        raise WrongKey(where, "must be more than 0")
    return value


def _table(kind: Any, value: Any, where: str) -> Any:
    if not isinstance(value, dict):
        raise WrongKey(where, "must be a table")
    if where.count(".") > _DEEPEST:
        raise WrongKey(where, "is nested too deeply")
    hints, prefix = _hints(kind), where and f"{where}."
    for name in value:
        if name not in hints:
            raise WrongKey(prefix + name, f"is not a key of a rule pack here{_hint(name, hints)}")
    for field in dataclasses.fields(kind):
        if field.name not in value and field.default is field.default_factory is dataclasses.MISSING:
            raise WrongKey(prefix + field.name, "is missing")
    built = kind(**{name: build(hints[name], item, prefix + name) for name, item in value.items()})
    if isinstance(built, pack.Condition):
        _check_condition(built, where)
    _check_references(built, where)
    return built


def _check_condition(condition: pack.Condition, where: str) -> None:
    forms = sum(map(bool, (condition.fact, condition.all, condition.any)))
    values, limits = (*condition.one_of, *condition.none_of), condition.comparisons()
    optional = isinstance(condition, pack.Obligation) or getattr(condition, "official", False)
    if forms > 1 or (not forms and not optional) or (not condition.fact and (values or limits)):
        raise WrongKey(where, "must have exactly one of fact, all and any")
    if not condition.fact:
        return
    facts = [*QUANTITIES, *_CHOICES, "activities"]
    if condition.fact not in facts:
        raise WrongKey(f"{where}.fact", f"is {condition.fact!r}{_hint(condition.fact, facts)}")
    if condition.fact in QUANTITIES and (values or not limits):
        raise WrongKey(where, f"must compare {condition.fact} by at_least, more_than, at_most or less_than")
    if condition.fact not in QUANTITIES and (limits or not values):
        raise WrongKey(where, f"must test {condition.fact} by one_of or none_of")
    for name, limit in limits:
        if isinstance(limit, str) and limit not in QUANTITIES:
            raise WrongKey(f"{where}.{name}", f"must be a number with no quotes, or a measured fact, not {limit!r}")
    for value in values:
        if value != key(value) or value not in _CHOICES.get(condition.fact, values):
            known = _CHOICES.get(condition.fact, [key(value)])
            raise WrongKey(
                f"{where}.{'one_of' if value in condition.one_of else 'none_of'}", f"has {value!r}{_hint(value, known)}"
            )


def _among(where: str, given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for each in given:
        if each not in known:
            raise WrongKey(where, f"has {each!r}{_hint(each, known)}")


def _check_references(built: Any, where: str) -> None:
    if isinstance(built, pack.WetlandWidth) and not (built.min_ft <= built.max_ft and built.share <= 1):
        raise WrongKey(where, "needs min_ft no greater than max_ft, and a share from 0 to 1")
    if isinstance(built, pack.Determination) and all(trigger.official for trigger in built.triggers):
        raise WrongKey(f"{where}.triggers", "needs at least one trigger that can be measured")
    if isinstance(built, pack.Infiltration | pack.Separation) and not built.rows:
        raise WrongKey(f"{where}.rows", "needs at least one row")
    if isinstance(built, pack.FineSoil):
        _among(f"{where}.textures", built.textures, TEXTURES.split())
    if isinstance(built, pack.Obligation):
        _among(f"{where}.shown_by", built.shown_by, [*LAYERS, *RASTERS])
    if isinstance(built, pack.Hydrology):
        names = [storm.name for storm in built.storms]
        _among(f"{where}.storms.release_to", filter(None, (storm.release_to for storm in built.storms)), names)
        _among(f"{where}.sheet_flow_storm", [built.sheet_flow_storm], names)
        _among(f"{where}.kettle_storm", [built.kettle_storm], names)
    if isinstance(built, pack.Pack):
        if not built.determinations:
            raise WrongKey("erosion_control", "is missing; a pack needs it, or stormwater_management, or extends")
        if built.infiltration:
            storms = [storm.name for storm in built.hydrology.storms] if built.hydrology else []
            _among("infiltration.storm_share.storm", [built.infiltration.storm_share.storm], storms)
