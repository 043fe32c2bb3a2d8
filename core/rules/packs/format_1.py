"""Reads a pack of format 1, whole or extending, by moving each of its tables to its place in format 2."""

from typing import Any

from ...base.entries import WrongKey, hint
from .extending import Entry, identity, is_removal, merged

_STORMWATER, _EROSION = "stormwater_management", "erosion_control"
# What format 1 implied of each of its widths.
_CLASSES: dict[str, dict[str, Any]] = {
    "resource_water": {"waters": ["stream", "lake"], "designations": ["orw", "erw"]},
    "stream": {"waters": ["stream"], "flows": ["perennial", "intermittent"]},
    "lake": {"waters": ["lake"]},
    "highly_susceptible": {"waters": ["wetland"], "susceptibilities": ["high"]},
    "wetland": {"waters": ["wetland"], "susceptibilities": ["standard"], "otherwise": True},
    "less_susceptible": {"waters": ["wetland"], "susceptibilities": ["less"]},
}
# The type of standard, which is its id too, that each table of a part becomes.
_INFILTRATION = {
    "storm_share": "infiltration_volume",
    "pretreatment": "pretreatment",
    "separation": "separation",
    "slow_soil": "slow_soil",
    "fine_soil": "fine_soil",
}
_HYDROLOGY = {
    "peaks": "peak_discharge",
    "watershed_boundaries": "watershed_boundaries",
    "large_channels": "large_channels",
}
_SITING = {
    "access": _STORMWATER,
    "hydric_soils": _STORMWATER,
    "steep_slopes": _EROSION,
    "runoff_coefficient": _EROSION,
    "wetland_acreage": _EROSION,
    "nearby_waters": _EROSION,
}
_SITING_LISTS = {"setbacks": "setback", "technical_exemptions": "technical_exemption"}
_CONDITION = ("fact", "at_least", "more_than", "at_most", "less_than", "one_of", "none_of", "all", "any")
# An entry with a title and one of these can stand alone.
_SUBSTANCE = {"fact", "all", "any", "official", "practices", "group", "kind", "treatment"}
# Format 1 had no key for this outside its protective areas.
_LARGE_CHANNEL_AC = 130
PARTS = ("protective_areas", "exclusions", "infiltration", "sediment", "siting")


def _take(parent: Entry, name: str) -> Entry | None:
    table = parent.pop(name, None)
    if table is not None and not isinstance(table, Entry):
        raise WrongKey(parent.at(name), "must be a table")
    return table


def _take_list(parent: Entry, name: str) -> list[Entry]:
    entries = parent.pop(name, [])
    if not isinstance(entries, list) or not all(isinstance(each, Entry) for each in entries):
        raise WrongKey(parent.at(name), "must be a list of tables")
    return entries


class _Upgrade:
    def __init__(self, base: Entry | None) -> None:
        self._base = base or Entry({}, "")
        self._inherited: dict[str, dict[str, Any]] = {each["id"]: each for each in self._base.get("standards", [])}
        self._channel_ac: object = None
        self.standards: list[Entry] = []
        self.warnings: list[str] = []

    def _remove(self, *types: str) -> None:
        self.standards += [
            Entry({"id": name, "remove": True}, name) for name, each in self._inherited.items() if each["type"] in types
        ]

    def _add(self, table: Entry | None, kind: str, under: str) -> None:
        if is_removal(table):
            self._remove(kind)
        elif table is not None:
            self.standards.append(Entry({**table, "id": kind, "type": kind, "under": under}, table.where))

    def _condition_under(self, table: Entry | None, name: str, kind: str) -> Entry | None:
        """Format 1 wrote these conditions among the table's other keys."""
        if table is not None and (keys := {key: table.pop(key) for key in _CONDITION if key in table}):
            table[name] = merged(self._inherited.get(kind, {}).get(name), Entry(keys, table.where))
        return table

    def protective_areas(self, part: Entry) -> None:
        standard, classes = _take(part, "paving") or Entry({}, part.at("paving")), []
        for name, implied in _CLASSES.items():
            if (width := _take(part, name)) is not None:
                names = width.pop("names", None)
                if names is not None and name not in ("stream", "lake"):
                    width["names" if name == "resource_water" else "types"] = names
                classes.append(Entry({**width, **implied, "id": name}, width.where))
        for name in part.keys() - {"flow_channel", "top_of_channel", "vegetation", "crossings", "exemptions"}:
            raise WrongKey(part.at(name), f"is not a key of a rule pack here{hint(name, _CLASSES)}")
        if isinstance(channel := part.get("flow_channel"), dict):
            self._channel_ac = channel.get("more_than_ac")
        standard.update(part, classes=classes)
        self._add(standard, "protective_areas", _STORMWATER)

    def infiltration(self, part: Entry) -> None:
        tables = {kind: _take(part, name) for name, kind in _INFILTRATION.items()}
        self._add(part, "infiltration_target", _STORMWATER)
        self._condition_under(tables["infiltration_volume"], "when", "infiltration_volume")
        self._condition_under(tables["pretreatment"], "practices", "pretreatment")
        for kind, table in tables.items():
            self._add(table, kind, _STORMWATER)

    def _limits(self, storms: list[Entry]) -> list[Entry]:
        """Format 1 gave each release rate on its storm."""
        limits = {each["storm"]: each for each in self._inherited.get("peak_discharge", {}).get("limits", [])}
        for storm in storms:
            name, existing = str(storm.get("name")), storm.pop("release_to", None)
            if is_removal(storm) or existing == "":
                limits.pop(name, None)
            elif existing is not None:
                limits[name] = Entry({"storm": name, "existing_storm": existing}, storm.where)
        return list(limits.values())

    def hydrology(self, part: Entry) -> None:
        tables = {kind: _take(part, name) for name, kind in _HYDROLOGY.items()}
        if storms := _take_list(part, "storms"):
            part["storms"] = storms
            peaks = tables["peak_discharge"] or Entry({}, part.at("peaks"))
            if limits := self._limits(storms):
                tables["peak_discharge"] = Entry({**peaks, "limits": limits}, peaks.where)
            else:
                tables["peak_discharge"] = Entry({"remove": True}, peaks.where)
        if (channels := tables["large_channels"]) is not None and "large_channels" not in self._inherited:
            channels["needs_extra_storm"] = True
            channels["more_than_ac"] = _LARGE_CHANNEL_AC if self._channel_ac is None else self._channel_ac
        for kind, table in tables.items():
            self._add(table, kind, _STORMWATER)

    def siting(self, part: Entry) -> None:
        for name, kind in _SITING_LISTS.items():
            ids = {each["citation"]: each["id"] for each in self._inherited.values() if each["type"] == kind}
            if is_removal(part.get(name)):
                del part[name]
                self._remove(kind)
            for entry in self.told_apart(_take_list(part, name)):
                own = identity(entry) or ""
                entry.update(id=ids.get(own, f"{kind} {own}"), type=kind)
                if kind == "technical_exemption":
                    entry.pop("applies_to", None)  # it had no effect here
                    entry["under"] = _STORMWATER
                self.standards.append(entry)
        for name, under in _SITING.items():
            self._add(_take(part, name), name, under)
        for name in part:
            raise WrongKey(part.at(name), f"is not a key of a rule pack here{hint(name, [*_SITING, *_SITING_LISTS])}")

    def told_apart(self, entries: list[Any]) -> list[Any]:
        """Entries that share a citation are each a rule. One too slight for that changes the one before it."""
        kept: list[Any] = []
        latest: dict[str, int] = {}
        for entry in entries:
            name = identity(entry)
            if name is None or is_removal(entry):
                latest.pop(name or "", None)
            elif name not in latest:
                latest[name] = len(kept)
            elif "title" in entry and entry.keys() & _SUBSTANCE:
                if "treatment" in entry:  # a section, which decides nothing
                    continue
                entry["id"] = f"{name} {len(kept) + 1}"
            else:
                self.warnings.append(f"{entry.where} repeats {name!r}, and was read as a change to the earlier entry.")
                kept[latest[name]] = merged(kept[latest[name]], entry)
                continue
            kept.append(entry)
        return kept

    def tell_all_apart(self, table: Entry) -> None:
        for name, value in table.items():
            if isinstance(value, Entry):
                self.tell_all_apart(value)
            elif isinstance(value, list):
                table[name] = self.told_apart(value)

    def run(self, document: Entry) -> None:
        if "standards" in document or "facts" in document:
            raise WrongKey("format", "must be 2 in a pack that has standards or facts; add the line format = 2")
        self.tell_all_apart(document)
        types = {
            "protective_areas": ["protective_areas"],
            "infiltration": ["infiltration_target", *_INFILTRATION.values()],
            "hydrology": list(_HYDROLOGY.values()),
            "siting": [*_SITING, *_SITING_LISTS.values()],
        }
        for name in ("protective_areas", "exclusions", "infiltration", "hydrology", "siting", "sediment"):
            if (part := _take(document, name)) is None:
                continue
            if name == "hydrology":
                document[name] = part
            if name == "exclusions":
                self._add(part, "infiltration_exclusions", _STORMWATER)
            elif name == "sediment":
                self._add(part, "sediment", _EROSION)
            elif is_removal(part):
                self._remove(*types[name])
            else:
                getattr(self, name)(part)
        if self._channel_ac is not None and "large_channels" in self._inherited:
            self._follow_channel_area()
        # A standard checks the figure of a target with its citation. If the pack changes that target, it cannot.
        changed = (
            {identity(each) for each in document.get("obligations", [])}
            if isinstance(document.get("obligations"), list)
            else set()
        )
        for name, each in self._inherited.items():
            if each["type"] == "suspended_solids" and (
                each["citation"] in changed or is_removal(document.get("obligations"))
            ):
                self.standards.append(Entry({"id": name, "remove": True}, name))
        document.update(format=2, standards=self.standards)

    def _follow_channel_area(self) -> None:
        """In format 1, one area served both rules on channels."""
        own = next((each for each in self.standards if each["id"] == "large_channels"), None)
        if own is None:
            self.standards.append(own := Entry({"id": "large_channels"}, "protective_areas.flow_channel"))
        own["more_than_ac"] = self._channel_ac


def upgrade(document: Entry, base: Entry | None) -> list[str]:
    """Changes the document in place. `base` is the pack that it extends. Returns any warnings."""
    work = _Upgrade(base)
    work.run(document)
    return work.warnings
