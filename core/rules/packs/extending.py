"""Lays one pack's TOML over another's. Tables merge key by key, and lists of entries by `id`."""

import dataclasses
from typing import Any

from ...base.entries import WrongKey, hint
from .conditions import Condition

_CONDITION_KEYS = {field.name for field in dataclasses.fields(Condition)}
_WIDTH_KEYS = {"share", "min_ft", "max_ft"}
_OPPOSITES = ({"at_least", "more_than"}, {"at_most", "less_than"})
# The first of these that an entry has tells it from the others in its list.
_IDENTITY = ("id", "citation", "name", "title")


class Entry(dict[str, Any]):
    """A TOML table that knows where it stands in the user's file, however it is moved or merged."""

    def __init__(self, values: Any, where: str) -> None:
        super().__init__(values)
        self.where = where

    def at(self, key: str) -> str:
        return ".".join(filter(None, (self.where, key)))


def located(value: Any, where: str = "", depth: int = 0) -> Any:
    if depth > 40:
        raise WrongKey(where[:80], "is nested too deeply")
    if isinstance(value, list):
        return [located(item, f"{where}[{index}]{_tag(item)}", depth + 1) for index, item in enumerate(value, 1)]
    if isinstance(value, dict):
        return Entry(
            {name: located(item, f"{where}.{name}" if where else name, depth + 1) for name, item in value.items()},
            where,
        )
    return value


def _tag(item: object) -> str:
    return f"({item['id'][:60]})" if isinstance(item, dict) and isinstance(item.get("id"), str) else ""


def identity(entry: object) -> str | None:
    name = next((entry[key] for key in _IDENTITY if key in entry), None) if isinstance(entry, dict) else None
    return name if isinstance(name, str) else None


def is_removal(value: object) -> bool:
    return isinstance(value, dict) and value.get("remove") is True


def refuse_twins(value: object) -> None:
    """Two entries of one list may not share an id. One that removes may be followed by one that adds."""
    items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    seen: dict[str, Entry] = {}
    for item in items:
        refuse_twins(item)
        if isinstance(value, list) and (name := identity(item)) is not None and not is_removal(item):
            if name in seen:
                raise WrongKey(item.where, f"and {seen[name].where} are both {name!r}; give each an id of its own")
            seen[name] = item


def _stale(base: Entry, change: Entry) -> set[str]:
    """A new condition, operator or kind of width replaces the old one, and does not add to it."""
    if change.keys() & {"all", "any"} or change.get("fact", base.get("fact")) != base.get("fact"):
        return _CONDITION_KEYS
    stale = set[str]().union(*(pair for pair in _OPPOSITES if pair & change.keys()))
    if "width_ft" in change:
        stale |= _WIDTH_KEYS
    return stale | {"width_ft"} if "share" in change else stale


def _merged_table(base: Entry, change: Entry) -> Entry:
    if change.get("type", base.get("type")) != base.get("type"):
        raise WrongKey(
            change.at("type"), f"differs from that of the inherited {base.get('id')}; use a new id, or remove it first"
        )
    stale = _stale(base, change)
    result = Entry({name: value for name, value in base.items() if name not in stale}, change.where)
    for name, value in change.items():
        if is_removal(value):
            result.pop(name, None)
        elif name == "when":  # half of another's condition would mean something that nobody wrote
            result[name] = value
        else:
            result[name] = merged(result.get(name), value)
    return result


def _merged_list(base: list[Entry], change: list[Any]) -> list[Any]:
    entries: dict[object, Any] = {identity(entry): entry for entry in base}
    for number, entry in enumerate(change):
        name, known = identity(entry), [each for each in entries if isinstance(each, str)]
        if name is None:  # the checks will say what it lacks
            entries[number] = entry
        elif is_removal(entry):
            if entries.pop(name, None) is None:
                raise WrongKey(entry.where, f"names no entry to remove{hint(name, known)}")
        elif name in entries:
            entries[name] = _merged_table(entries[name], entry)
        elif "title" not in entry and "name" not in entry:
            raise WrongKey(
                entry.where, f"has no title to stand alone, and {name!r} is not inherited{hint(name, known)}"
            )
        else:
            entries[name] = entry
    return list(entries.values())


def merged(base: Any, change: Any) -> Any:
    """A list of plain values, or of tables with no identity, is replaced whole."""
    if isinstance(base, Entry) and isinstance(change, Entry):
        return _merged_table(base, change)
    if isinstance(base, list) and isinstance(change, list) and base and identity(base[0]) is not None:
        return _merged_list(base, change)
    return change
