"""One module for each type of standard, and the packs that are made of them. No list names the modules."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from ...errors import ReviewError
from ...inputs.site import Site
from ...inputs.spec import DEFAULT_PACK, ORDINANCES, PACKS
from ..packs.loader import read_pack
from ..packs.pack import Pack
from ..standard import TYPES, Standard

S = TypeVar("S", bound=Standard[Any])


def standard_types() -> dict[str, type[Standard[Any]]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f".{module.name}", __name__)
    return dict(sorted(TYPES.items()))


def load_pack(path: Path) -> Pack:
    return read_pack(path, standard_types())


@cache
def bundled(name: str) -> Pack:
    return load_pack(PACKS / f"{name}.toml")


def choose_pack(rule_pack: str | None, ordinance: str | None, has_default: bool = False) -> Pack:
    if rule_pack:
        return load_pack(Path(rule_pack))
    if ordinance or has_default:
        return bundled(ordinance or DEFAULT_PACK)
    raise ReviewError(f"Choose an ORDINANCE ({', '.join(ORDINANCES)}), or give a RULE_PACK of your own.")


def packs_at_hand(rule_pack: str | None, ordinance: str | None) -> Callable[[str | None], Pack | None]:
    """Finds a pack by its id. The run's own, or else the default, stands for a project that names none."""
    own = choose_pack(rule_pack, ordinance, has_default=True)
    return lambda name: own if name in (None, own.id) else bundled(name) if name in ORDINANCES else None


def pack_for(site: Site, has_default: bool = False) -> Pack:
    pack = choose_pack(site.option("rule_pack"), site.project["ordinance"], has_default)
    for warning in pack.warnings:
        site.notes.add(warning)
    return pack


def required(pack: Pack, kind: type[S]) -> list[S]:
    """For a single tool, which has nothing to do under an ordinance that lacks its type of standard."""
    if found := pack.standards_of(kind):
        return found
    having = [each for each in ORDINANCES if bundled(each).standards_of(kind)]
    raise ReviewError(
        f"{pack.title} has no rules on {kind.type_name.replace('_', ' ')}. Use {' or '.join(having)}, which has."
    )
