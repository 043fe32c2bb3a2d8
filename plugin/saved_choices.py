"""Choices as text, for the QGIS project and for a review's folder. Each path is kept both relative and absolute."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from qgis.core import QgsPathResolver

from ..core.base.staging import staged
from ..core.casefile.records import Document
from ..core.errors import ReviewError
from ..core.inputs.options import SETTINGS
from ..core.inputs.spec import Kind
from ..core.report.names import CHOICES
from .choices import ApplicantsFiles, Choices, Parcels, Picked

FORMAT = 1


def _convert_paths(entry: dict[str, Any], convert: Callable[[Any], Any]) -> None:
    places = [(entry, "folder"), (entry, "rule_pack")]
    places += [(entry["values"], name) for name in entry["values"] if SETTINGS[name.lower()].kind is Kind.FILE]
    places += [(entry["files"], name) for name in ("source", "mapping") if entry["files"]]
    places += [(each, "path") for each in _layers_in(entry)]
    for holder, name in places:
        if holder[name]:
            holder[name] = convert(holder[name])


def _layers_in(entry: dict[str, Any]) -> list[dict[str, Any]]:
    return [each for layers in ([entry["site"]], *entry["layers"].values()) for each in layers if each]


def _entry(choices: Choices, resolver: QgsPathResolver) -> dict[str, Any]:
    entry = asdict(choices)
    _convert_paths(entry, lambda path: [resolver.writePath(path), path])
    return entry


def _choices(entry: dict[str, Any], resolver: QgsPathResolver) -> Choices:
    def found(pair: list[str]) -> str:
        """Files that were moved along come first; those left behind, such as a county's, are where they were."""
        moved = resolver.readPath(pair[0])
        return pair[1] if not os.path.exists(moved) and os.path.exists(pair[1]) else moved

    for each in _layers_in(entry):
        if each["path"]:
            each["source"] = each["source"].replace(each["path"][1], found(each["path"]), 1)
    _convert_paths(entry, found)
    for name, kind in (("site", Picked), ("parcels", Parcels), ("files", ApplicantsFiles)):
        entry[name] = kind(**entry[name]) if entry[name] else None
    entry["layers"] = {name: [Picked(**each) for each in layers] for name, layers in entry["layers"].items()}
    return Choices(**entry)


def to_text(sites: list[Choices], resolver: QgsPathResolver, **more: Any) -> str:
    return json.dumps({"format": FORMAT, **more, "sites": [_entry(each, resolver) for each in sites]}, indent=1)


def from_text(text: str | bytes, resolver: QgsPathResolver, where: str) -> tuple[list[Choices], dict[str, Any]]:
    try:
        stored = json.loads(text)
        if stored["format"] != FORMAT:
            raise ReviewError(f"The choices saved in {where} have format {stored['format']}. Update the plugin.")
        return [_choices(each, resolver) for each in stored["sites"]], stored
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ReviewError(
            f"The choices saved in {where} cannot be read ({error}). Choose them again in Review site."
        ) from error


def inputs_digest(document: Document) -> str:
    """Tells whether a folder has been reviewed from other inputs since, as by a script."""
    inputs = [document["site"], document["ordinance"], document["provenance"]["inputs"]]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def save_in_folder(choices: Choices) -> None:
    path = Path(choices.folder) / CHOICES
    with staged(path.parent) as scratch:
        (scratch / CHOICES).write_text(to_text([choices], QgsPathResolver(str(path))), encoding="utf-8")


def read_from_folder(folder: Path) -> Choices | None:
    if not (path := folder / CHOICES).is_file():
        return None
    sites, _ = from_text(path.read_bytes(), QgsPathResolver(str(path)), str(path))
    for each in sites:
        each.folder = str(folder)
    return sites[0] if sites else None
