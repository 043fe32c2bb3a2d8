"""Loads a bundled rule pack, or a user's own, which may extend a bundled one."""

import dataclasses
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import ReviewError
from ..inputs.spec import ORDINANCES
from ..text_files import read_toml
from .checking import WrongKey, build
from .pack import DEFAULT_PACK, FORMAT, Condition, Pack

_FOLDER = Path(__file__).parent
_IDENTITY = ("citation", "name", "title")
_CONDITION_KEYS = {field.name for field in dataclasses.fields(Condition)}
_OPPOSITES = ({"at_least", "more_than"}, {"at_most", "less_than"})


def _merged(base: Any, change: Any, where: str) -> Any:
    """Tables merge key by key, and lists of rules by citation; anything else is replaced."""
    if isinstance(base, dict) and isinstance(change, dict):
        # A new condition, or a new operator, replaces the old one and does not add to it.
        stale = set().union(*(pair for pair in _OPPOSITES if pair & change.keys()))
        if change.keys() & {"all", "any"} or change.get("fact", base.get("fact")) != base.get("fact"):
            stale = _CONDITION_KEYS
        result = {name: value for name, value in base.items() if name not in stale}
        for name, value in change.items():
            if isinstance(value, dict) and value.get("remove") is True:
                result.pop(name, None)
            else:
                result[name] = _merged(result.get(name), value, f"{where}{name}.")
        return result
    identity = next(
        (
            name
            for name in _IDENTITY
            if isinstance(base, list) and base and isinstance(base[0], dict) and name in base[0]
        ),
        None,
    )
    if identity is None or not isinstance(change, list):
        return change
    rules = {rule[identity]: rule for rule in base}
    for index, rule in enumerate(change, 1):
        place = f"{where[:-1]}[{index}]"
        if not isinstance(rule, dict) or not isinstance(rule.get(identity), str):
            raise WrongKey(f"{place}.{identity}", "is missing")
        if rule.get("remove") is not True:
            rules[rule[identity]] = _merged(rules.get(rule[identity]), rule, f"{place}.")
        elif rules.pop(rule[identity], None) is None:
            raise WrongKey(f"{place}.{identity}", "names no rule to remove")
    return list(rules.values())


def load_pack(path: Path) -> Pack:
    document = read_toml(path, "Rule pack")
    try:
        if document.get("format", FORMAT) != FORMAT:
            raise WrongKey(
                "format", f"is not {FORMAT}, with no quotes; a higher one needs a newer release of the plugin"
            )
        if (parent := document.pop("extends", None)) is not None:
            if parent not in ORDINANCES:
                raise WrongKey("extends", f"must be one of {', '.join(ORDINANCES)}")
            base = read_toml(_FOLDER / f"{parent}.toml", "Rule pack")
            # A changed pack must never be printed under the bundled one's name.
            base |= {"id": path.stem, "title": f"{base['title']}, as changed by {path.name}"}
            document = _merged(base, document, "")
        pack: Pack = build(Pack, document)
    except WrongKey as error:
        raise ReviewError(
            f"Rule pack ({path.name}): {str(error).rstrip('?')}{'?' if str(error).endswith('?') else '.'}"
        ) from None
    return dataclasses.replace(pack, sha256=hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest())


@cache
def bundled(name: str) -> Pack:
    return load_pack(_FOLDER / f"{name}.toml")


def choose_pack(rule_pack: str | None, ordinance: str | None, has_default: bool = False) -> Pack:
    if rule_pack:
        return load_pack(Path(rule_pack))
    if ordinance or has_default:
        return bundled(ordinance or DEFAULT_PACK)
    raise ReviewError(f"Choose an ORDINANCE ({', '.join(ORDINANCES)}), or give a RULE_PACK of your own.")


def part_of(pack: Pack, name: str) -> Any:
    """A part that only some ordinances have."""
    if (part := getattr(pack, name)) is None:
        having = [each for each in ORDINANCES if getattr(bundled(each), name)]
        raise ReviewError(
            f"{pack.title} has no rules on {name.replace('_', ' ')}. Use {' or '.join(having)}, which has."
        )
    return part


def walk(part: Any) -> Iterator[Any]:
    """Every table in a pack."""
    if isinstance(part, tuple):
        for item in part:
            yield from walk(item)
    elif dataclasses.is_dataclass(part):
        yield part
        yield from walk(tuple(vars(part).values()))


def activities_named(pack: Pack) -> set[str]:
    tests = (each for each in walk(pack) if isinstance(each, Condition) and each.fact == "activities")
    return {value for test in tests for value in (*test.one_of, *test.none_of)}
