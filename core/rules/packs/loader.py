"""Reads a rule pack of any format, which may extend a bundled one."""

import dataclasses
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.entries import Rule, WrongKey, hint
from ...base.units import listed
from ...drainage.method import Storm
from ...errors import ReviewError
from ...inputs.spec import ORDINANCES, PACKS
from ...inputs.text_files import read_toml
from . import format_1
from .checking import Builder, Types
from .extending import Entry, located, merged, refuse_twins
from .pack import FORMAT, Pack, citations, walk

# A pack written before these existed must still load, and must not take on another town's deadlines and penalties.
_AFTER_APPROVAL = ("clocks", "release_conditions", "papers")
_INHERITABLE = ("facts", "erosion_control", "stormwater_management", "exemptions", "hydrology", "average_year",
                "standards", "obligations", "exhibit", "sections", *_AFTER_APPROVAL)  # fmt: skip


def _words(document: Entry, name: str) -> list[str] | None:
    given = document.pop(name, None)
    if given is not None and not (isinstance(given, list) and all(isinstance(each, str) for each in given)):
        raise WrongKey(name, "must be a list of texts in quotes")
    return given


def _texts(value: Any, *keys: str) -> set[str]:
    """Every value of these keys, at any depth."""
    if isinstance(value, dict):
        own = {value[key] for key in keys if isinstance(value.get(key), str)}
        return own | _texts(list(value.values()), *keys)
    return set().union(*(_texts(each, *keys) for each in value)) if isinstance(value, list) else set()


def _slips(pack: Pack, base: Entry | None) -> Iterator[str]:
    """What is allowed, but more likely a mistake."""
    if adrift := [each.id for each in pack.standards if each.under and each.under not in pack.determinations]:
        yield f"{listed(adrift, 3)} cannot be set aside, as `under` names a determination that the pack lacks."
    if base is None:
        return
    cited, words, storms = _texts(base, "citation"), _texts(base, "text", "reading"), _texts(base, "name")
    rules = (each for each in walk(pack) if isinstance(each, Rule) and each.citation not in cited)
    if kept := [each.citation for each in rules if {each.text, each.reading} & words]:
        yield f"You renumbered {listed(kept)}, but kept the inherited text or reading. Check that its words are yours."
    named = {
        value
        for part in walk(pack)
        if not isinstance(part, Storm)
        for value in vars(part).values()
        if isinstance(value, str)
    }
    for storm in pack.hydrology.storms if pack.hydrology and storms else ():
        if storm.name not in storms | named:
            yield f"The storm {storm.name} is new, and no standard uses it{hint(storm.name, sorted(storms))}"


def _smallest_storm_first(pack: Pack) -> Pack:
    if pack.hydrology is None or not all(storm.rain_in for storm in pack.hydrology.storms):
        return pack
    storms = tuple(sorted(pack.hydrology.storms, key=lambda storm: storm.rain_in or 0))
    return dataclasses.replace(pack, hydrology=dataclasses.replace(pack.hydrology, storms=storms))


def _base(document: Entry, parent: object, path: Path) -> Entry:
    if not isinstance(parent, str) or parent not in ORDINANCES:
        raise WrongKey("extends", f"must be one of {', '.join(ORDINANCES)}")
    base: Entry = located(read_toml(PACKS / f"{parent}.toml", "Rule pack"), f"the inherited {parent}")
    for name in _words(document, "without") or []:
        if name not in _INHERITABLE:
            raise WrongKey("without", f"has {name!r}{hint(name, _INHERITABLE)}")
        base.pop(name, None)
    # A changed pack must never be printed under the bundled one's name.
    base.update(id=path.stem, title=f"{base['title']}, as changed by {path.name}")
    return base


def _drop_unwanted(base: Entry, document: Entry, allowed: list[str] | None) -> None:
    for name in (each for each in _AFTER_APPROVAL if each not in document):
        cited = _texts(base.get(name), "citation")
        if "obligations" not in base or not (allowed is None or all(each.startswith(tuple(allowed)) for each in cited)):
            base.pop(name, None)


def _read(path: Path, types: Types) -> Pack:
    document: Entry = located(read_toml(path, "Rule pack"))
    stored, parent = document.get("format", 1), document.pop("extends", None)
    if type(stored) is not int or stored not in (1, FORMAT):
        raise WrongKey("format", f"is not {FORMAT}, with no quotes; a higher one needs a newer release of the plugin")
    base, allowed = None if parent is None else _base(document, parent, path), _words(document, "inherits")
    warnings = format_1.upgrade(document, base) if stored == 1 else []
    for name in (each for each in format_1.PARTS if each in document):
        raise WrongKey(name, "is a table of format 1; in format 2, write it as an entry of [[standards]]")
    if base:
        _drop_unwanted(base, document, allowed)
    refuse_twins(document)
    whole = merged(base, document)
    builder = Builder(types, is_strict=stored == FORMAT)
    pack, theirs = builder.pack(whole), _texts(base, "citation")
    warnings += builder.warnings
    if stored == FORMAT:
        pack = _smallest_storm_first(pack)
        warnings += _slips(pack, base)
    inherited = [each for each in citations(pack) if each in theirs]
    if allowed is not None and (unlisted := [each for each in inherited if not each.startswith(tuple(allowed))]):
        raise WrongKey(
            "inherits", f"does not list {listed(unlisted, 1_000)}; renumber or remove each, or add it to the list"
        )
    if allowed is None and inherited and (own := [each for each in citations(pack) if each not in theirs]):
        warnings.append(
            f"It cites {listed(own, 3)} of its own, but {len(inherited)} of its citations are still those of {parent}. "
            "The report lists them under Sources. Renumber or remove them, or accept them with `inherits`."
        )
    return dataclasses.replace(
        pack,
        sha256=hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest(),
        extends=parent or "",
        inherited=tuple(inherited),
        warnings=tuple(f"Rule pack ({path.name}): {each}" for each in warnings),
    )


def read_pack(path: Path, types: Types) -> Pack:
    """`types` are the types of standard that it may use."""
    try:
        return _read(path, types)
    except WrongKey as error:
        text = str(error).strip()
        raise ReviewError(f"Rule pack ({path.name}): {text}{'' if text.endswith('?') else '.'}") from None
