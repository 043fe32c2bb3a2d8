"""Writes docs/standards.md: every key of a rule pack, from its declaration.

python3 tools/dev.py exec python tools/make_standards.py
"""

import dataclasses
import inspect
import types
from collections.abc import Iterator
from typing import Any, Literal, Union, get_args, get_origin

from stormwater_review.core.base.about import ROOT
from stormwater_review.core.base.entries import Among, Mark, Rule
from stormwater_review.core.rules.packs.checking import Key, keys_of
from stormwater_review.core.rules.packs.conditions import Condition
from stormwater_review.core.rules.packs.pack import Pack, StandardEntry
from stormwater_review.core.rules.standards import standard_types

_GENERATED = "<!-- Written by tools/make_standards.py. Change the code, and run it again. -->"
_PLAIN = {str: "text", float: "number", int: "whole number", bool: "true or false"}
_SHARED = {Rule: "[rule](#rule)", Condition: "[condition](#condition)"}


def _values(kind: Any, marks: tuple[object, ...] = ()) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return " or ".join(_values(each, marks) for each in arguments if each is not type(None))
    if origin is tuple:
        return f"list: {_values(arguments[0], marks)}"
    among = arguments if origin is Literal else next((each.values for each in marks if isinstance(each, Among)), ())
    if among:
        return ", ".join(f"`{each}`" for each in among)
    if kind is StandardEntry:
        return "[standard](#every-standard)"
    if dataclasses.is_dataclass(kind):
        return _SHARED.get(kind, "table")
    return next((each.value for each in marks if isinstance(each, Mark)), _PLAIN[kind])


def _tables_in(kind: Any) -> list[Any]:
    if dataclasses.is_dataclass(kind):
        return [] if kind in (*_SHARED, StandardEntry) else [kind]
    return [table for each in get_args(kind) for table in _tables_in(each)]


def _about(table: Any) -> str:
    return " ".join(inspect.cleandoc(table.__doc__).split())


def _keys(table: Any, known: tuple[Any, ...], path: str = "") -> Iterator[str]:
    """A table's own keys, and then each table under it. Those of the `known` classes stand elsewhere."""
    bases = [each for each in known if issubclass(table, each)]
    own: dict[str, Key] = {
        name: key for name, key in keys_of(table).items() if all(name not in keys_of(each) for each in bases)
    }
    shared = [_SHARED[each] for each in bases if each in _SHARED and not (each is Rule and StandardEntry in bases)]
    yield _about(table) + (f" It has the keys of a {' and of a '.join(shared)}." if shared else "")
    if own:
        rows = (
            f"| `{name}` | {_values(key.kind, key.marks)} | {'yes' if key.is_required else ''} | {key.words} |"
            for name, key in own.items()
        )
        yield "\n".join(["| Key | Takes | Required | What |", "| --- | --- | --- | --- |", *rows])
    for name, key in own.items():
        for inner in _tables_in(key.kind):
            if path or name != "stormwater_management":  # it has erosion_control's keys
                yield f"#### `{path}{name}`"
                yield from _keys(inner, tuple(_SHARED), f"{path}{name}.")


def standards_page() -> str:
    parts = [_GENERATED, "# Standards and keys", "Every key that a [rule pack](rule-packs.md) can have.", "## The pack"]
    parts += _keys(Pack, ())
    parts += ["## Rule", *_keys(Rule, ()), "## Condition", *_keys(Condition, ())]
    parts += ["## Every standard", *_keys(StandardEntry, (Rule,)), "Its `id` is required.", "## Types of standard"]
    for name, standard in standard_types().items():
        about, *keys = _keys(standard, (StandardEntry, *_SHARED), f"{name}.")
        parts += [f"### {name}", f"{about} The report has it under {standard.section}.", *keys]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    (ROOT / "docs" / "standards.md").write_text(standards_page(), encoding="utf-8")
