"""A saved mapping from someone else's fields, values and CAD layers to ours."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import ReviewError
from ..text_files import read_toml
from . import values
from .spec import LAYERS, Field

FORMAT = 1


@dataclass(frozen=True)
class CadRule:
    pattern: str
    layer: str
    values: dict[str, Any]


@dataclass
class Mappings:
    # By (layer, our field): their field; their values to ours; a value for blanks.
    fields: dict[tuple[str, str], str] = field(default_factory=dict)
    values: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    defaults: dict[tuple[str, str], Any] = field(default_factory=dict)
    cad: list[CadRule] = field(default_factory=list)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path

    def wrong(self, where: str, problem: str) -> ReviewError:
        return ReviewError(f"Mapping ({self.path.name}): {where} {problem}.")

    def table(self, where: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self.wrong(where, "must be a table")
        return value

    def layer(self, where: str, name: Any) -> str:
        if str(name).upper() not in LAYERS:
            raise self.wrong(where, f"does not name a layer; the layers are {', '.join(LAYERS)}")
        return str(name).upper()

    def field(self, where: str, layer: str, name: str) -> Field:
        if name not in LAYERS[layer].by_name:
            raise self.wrong(where, f"is not a field of {layer}; its fields are {', '.join(LAYERS[layer].by_name)}")
        return LAYERS[layer].by_name[name]

    def value(self, where: str, spec: Field, value: Any) -> Any:
        try:
            return values.parse(spec, value)
        except values.Unrecognised:
            raise self.wrong(where, f"must be {values.accepted(spec)}") from None

    def cad_rule(self, pattern: str, entry: Any) -> CadRule:
        where = f"cad.{pattern}"
        entry = {"layer": entry} if isinstance(entry, str) else dict(self.table(where, entry))
        layer = self.layer(f"{where}.layer", entry.pop("layer", ""))
        given = {
            name: self.value(f"{where}.{name}", self.field(f"{where}.{name}", layer, name), value)
            for name, value in entry.items()
        }
        return CadRule(pattern, layer, given)


def load_mappings(path: Path) -> Mappings:
    reader, document, result = _Reader(path), read_toml(path, "Mapping"), Mappings()
    if document.pop("format", FORMAT) != FORMAT:
        raise reader.wrong(
            "format", f"is not {FORMAT}, with no quotes; a higher one needs a newer release of the plugin"
        )
    result.cad = [reader.cad_rule(*item) for item in reader.table("cad", document.pop("cad", {})).items()]
    for heading, entries in document.items():
        layer = reader.layer(heading, heading)
        for name, entry in reader.table(heading, entries).items():
            where = f"{heading}.{name}"
            spec, entry = reader.field(where, layer, name), reader.table(where, entry)
            for unknown in entry.keys() - {"field", "values", "default"}:
                raise reader.wrong(f"{where}.{unknown}", "is not one of field, values and default")
            if "field" in entry:
                result.fields[layer, name] = str(entry["field"])
            if "default" in entry:
                result.defaults[layer, name] = reader.value(f"{where}.default", spec, entry["default"])
            result.values[layer, name] = {
                values.key(theirs): reader.value(f"{where}.values.{theirs}", spec, ours)
                for theirs, ours in reader.table(f"{where}.values", entry.get("values", {})).items()
            }
    return result


def mappings_text(mappings: Mappings, unrecognised: dict[tuple[str, str], set[str]]) -> str:
    """The mapping in use as TOML, with a blank to fill in for each value that was not recognised."""

    def quoted(value: Any) -> str:
        return json.dumps("" if value is None else str(value), ensure_ascii=False)

    lines = [f"format = {FORMAT}"]
    for pair in sorted({*mappings.fields, *mappings.values, *mappings.defaults, *unrecognised}):
        lines += ["", "[{}.{}]".format(*pair)]
        for word, table in (("field", mappings.fields), ("default", mappings.defaults)):
            if pair in table:
                lines.append(f"{word} = {quoted(table[pair])}")
        known = {**dict.fromkeys(sorted(unrecognised.get(pair, ()))), **mappings.values.get(pair, {})}
        if known:
            lines.append(f"# Each value is {values.accepted(LAYERS[pair[0]].by_name[pair[1]])}; blank is unknown.")
            lines += [f"values.{quoted(theirs)} = {quoted(ours)}" for theirs, ours in known.items()]
    if mappings.cad:
        lines += ["", "[cad]"]
    for rule in mappings.cad:
        entries = ", ".join(f"{name} = {quoted(value)}" for name, value in {"layer": rule.layer, **rule.values}.items())
        lines.append(f"{quoted(rule.pattern)} = {{ {entries} }}")
    return "\n".join(lines) + "\n"
