"""Builds a pack's classes from TOML, naming the first key that is wrong."""

import dataclasses
import difflib
import types
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from ...base.entries import Among, Mark, WrongKey, hint
from ...drainage.method import Storm
from ...inputs.facts import QUANTITIES
from ...inputs.spec import ACTIVITIES, LAYERS, PROJECT_FACTS, Kind
from ...inputs.values import key
from .conditions import OPERATORS, PRACTICE_CHOICES, Condition
from .extending import Entry
from .pack import Exemption, Obligation, OwnFact, Pack, StandardEntry, Trigger

_CHOICES = {
    **{field.name: field.values for field in PROJECT_FACTS if field.kind is Kind.CHOICE},
    **{f"practice_{name}": LAYERS["PRACTICES"].by_name[name].values for name in PRACTICE_CHOICES},
}
_WORDS = {str: "text in quotes", float: "a number of 0 or more", int: "a whole number", bool: "true or false"}
_LARGEST = 1e12
_MOST_RAIN_IN = 20
_SMALLEST = 1e-3
Types = Mapping[str, type[StandardEntry]]


class Key(NamedTuple):
    kind: Any
    words: str
    marks: tuple[object, ...]
    is_required: bool


@cache
def keys_of(table: Any) -> dict[str, Key]:
    """The keys that a class takes: its fields that have words."""
    hints, keys = get_type_hints(table, include_extras=True), {}
    for field in dataclasses.fields(table):
        if get_origin(hints[field.name]) is Annotated:
            kind, words, *marks = get_args(hints[field.name])
            is_required = field.default is field.default_factory is dataclasses.MISSING
            keys[field.name] = Key(kind, words, tuple(marks), is_required)
    return keys


def _among(where: str, given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for each in given:
        if each not in known:
            raise WrongKey(where, f"has {each!r}{hint(each, known)}")


class Builder:
    """Storms and facts are built first, since other entries name them."""

    def __init__(self, standard_types: Types, is_strict: bool) -> None:
        self._types, self._is_strict = standard_types, is_strict
        self._quantities = {name: unit for name, (_, unit) in QUANTITIES.items()}
        self._choices = dict(_CHOICES)
        self.warnings: list[str] = []
        self._storms: list[str] = []

    def pack(self, document: Entry) -> Pack:
        for fact in self._value(tuple[OwnFact, ...], document.get("facts", []), "facts"):
            if fact.unit:
                self._quantities[fact.id] = fact.unit
            else:
                self._choices[fact.id] = fact.choices
        if isinstance(method := document.get("hydrology"), dict) and isinstance(method.get("storms"), list):
            self._storms = [str(storm.get("name")) for storm in method["storms"] if isinstance(storm, dict)]
        return self._table(Pack, document, "")

    def _senseless(self, where: str, problem: str) -> None:
        """Format 1 took such entries, and so still must."""
        if self._is_strict:
            raise WrongKey(where, problem)
        self.warnings.append(f"{where} {problem}.")

    def _check_sense(self, built: object, entry: Entry) -> None:
        if isinstance(built, Storm) and (built.rain_in or 0) > _MOST_RAIN_IN:
            self._senseless(entry.at("rain_in"), f"is over {_MOST_RAIN_IN}; give it in inches")
        about_site = built.when if isinstance(built, StandardEntry) else None
        about_site = built if isinstance(built, Trigger | Exemption | Obligation) else about_site
        for leaf in about_site.leaves() if about_site else []:
            if leaf.fact.startswith("practice_"):
                self._senseless(entry.where, f"tests {leaf.fact}, which only a condition about practices can")
        if not isinstance(built, Condition):
            return
        for name, limit in built.comparisons():
            if isinstance(limit, str) and self._quantities[limit] != self._quantities[built.fact]:
                self._senseless(entry.at(name), f"is {limit}, which is not in {self._quantities[built.fact]}")
        lows = [limit for limit in (built.at_least, built.more_than) if isinstance(limit, int | float)]
        highs = [limit for limit in (built.at_most, built.less_than) if isinstance(limit, int | float)]
        if (
            lows
            and highs
            and not all(
                OPERATORS[name]((max(lows) + min(highs)) / 2, limit)
                for name, limit in built.comparisons()
                if not isinstance(limit, str)
            )
        ):
            self._senseless(entry.where, "has limits that no value can meet; check each")
        for word in (*built.one_of, *built.none_of) if built.fact == "activities" else ():
            if word not in ACTIVITIES and (close := difflib.get_close_matches(word, ACTIVITIES, 1, 0.85)):
                self.warnings.append(f"{entry.where} names a new activity, {word}; did you mean {close[0]}?")

    def _value(self, kind: Any, value: Any, where: str) -> Any:
        origin, arguments = get_origin(kind), get_args(kind)
        if origin in (Union, types.UnionType):
            options = [each for each in arguments if each is not type(None)]
            return self._value(str if isinstance(value, str) and str in options else options[0], value, where)
        if origin is Literal:
            if not isinstance(value, str) or value not in arguments:
                raise WrongKey(where, f"is {value!r}{hint(str(value), arguments)}")
            return value
        if origin is tuple:
            if not isinstance(value, list):
                raise WrongKey(where, "must be a list")
            return tuple(self._value(arguments[0], item, f"{where}[{index}]") for index, item in enumerate(value, 1))
        if dataclasses.is_dataclass(kind):
            return self._table(kind, value, where)
        numeric = isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST
        if not (numeric if kind is float else type(value) is kind and (kind is not int or numeric and value < 10_000)):
            raise WrongKey(where, f"must be {_WORDS[kind]}, not {str(value)[:40]!r}")
        return value

    def _type_of(self, entry: Entry) -> type[StandardEntry]:
        name = entry.get("type")
        if not isinstance(name, str) or name not in self._types:
            problem = "is missing" if name is None else f"is {name!r}"
            raise WrongKey(entry.at("type"), f"{problem}{hint(str(name or ''), sorted(self._types))}")
        return self._types[name]

    def _table(self, kind: Any, entry: Any, where: str) -> Any:
        if not isinstance(entry, Entry):
            raise WrongKey(where, "must be a table")
        kind = self._type_of(entry) if kind is StandardEntry else kind
        keys = keys_of(kind)
        for name in entry:
            if name not in keys:
                raise WrongKey(entry.at(name), f"is not a key of a rule pack here{hint(name, keys)}")
        for name, declared in keys.items():
            if declared.is_required and name not in entry:
                raise WrongKey(entry.at(name), f"is missing; it gives {declared.words}")
        values = {name: self._value(keys[name].kind, item, entry.at(name)) for name, item in entry.items()}
        for name, value in values.items():
            for mark in keys[name].marks:
                self._check_mark(mark, value, entry.at(name))
        built = kind(**values)
        if isinstance(built, Condition):
            self._check_condition(built, entry)
        self._check_sense(built, entry)
        try:
            if hasattr(built, "check"):
                built.check()
        except WrongKey as error:
            raise WrongKey(entry.at(error.where), error.problem) from None
        return built

    def _check_mark(self, mark: object, value: Any, where: str) -> None:
        if mark is Mark.POSITIVE and value <= _SMALLEST:
            raise WrongKey(where, "must be more than 0")
        if mark is Mark.STORM:
            _among(where, [value], self._storms)
        if mark is Mark.QUANTITY:
            _among(where, [value], self._quantities)
        if isinstance(mark, Among):
            _among(where, value, mark.values)

    def _check_condition(self, condition: Condition, entry: Entry) -> None:
        fact, forms = condition.fact, sum(map(bool, (condition.fact, condition.all, condition.any)))
        values, limits = (*condition.one_of, *condition.none_of), condition.comparisons()
        if forms > 1 or (not forms and not condition.may_be_empty) or (not fact and (values or limits)):
            raise WrongKey(entry.where, "must have exactly one of fact, all and any")
        if not fact:
            return
        if fact not in (facts := [*self._quantities, *self._choices, "activities"]):
            raise WrongKey(entry.at("fact"), f"is {fact!r}{hint(fact, facts)}")
        if fact in self._quantities and (values or not limits):
            raise WrongKey(entry.where, f"must compare {fact} by at_least, more_than, at_most or less_than")
        if fact not in self._quantities and (limits or not values):
            raise WrongKey(entry.where, f"must test {fact} by one_of or none_of")
        for name, limit in limits:
            if isinstance(limit, str) and limit not in self._quantities:
                raise WrongKey(entry.at(name), f"must be a number with no quotes, or a measured fact, not {limit!r}")
        for name, given in (("one_of", condition.one_of), ("none_of", condition.none_of)):
            for value in given:
                _among(entry.at(name), [value], self._choices.get(fact, [key(value)]))
