"""Finds the approved review, and reads what it recorded."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from ..base.geopackages import connect
from ..base.ownership import sha256_of
from ..base.units import listed
from ..casefile import rounds
from ..casefile.records import Document, Round
from ..casefile.stored import read_stored
from ..errors import ReviewError
from ..inputs.formats.gdal_sources import GdalSource
from ..inputs.frame import Frame
from . import names
from .findings_file import read_document
from .project_folder import refuse_half_swapped

Row = dict[str, Any]
_APPROVED = ("approved", "approved_with_conditions")
_RECORDED = ("site", "ordinance", "ordinance_title", "findings", "provenance")
_READ = (names.FINDINGS, names.PLAN, names.GEOPACKAGE)


def approves(issued: Round | None) -> bool:
    return issued is not None and issued["letter"]["outcome"] in _APPROVED


@dataclass(frozen=True)
class Approved:
    folder: Path
    document: Document
    # None for a review that was never issued.
    issued: Round | None
    # Those with which the plan was routed.
    options: dict[str, Any]

    @property
    def is_approved(self) -> bool:
        return approves(self.issued)

    def rows(self, table: str) -> list[Row]:
        tables: dict[str, Any] = dict(self.document)
        return tables.get(table) or []

    def drawn(self, table: str, frame: Frame, *fields: str) -> list[Row]:
        """Rows of review.gpkg, which holds the village's layers and the ground's results too."""
        source = GdalSource(str(self.folder / names.GEOPACKAGE), table, f"{table} ({names.GEOPACKAGE})")
        records = source.read(fields)
        return [
            {"geometry": shapely.make_valid(frame.site_link.to_feet(shape))}
            | {name: records.columns[name].tolist()[row] for name in fields}
            for row, shape in enumerate(shapely.from_wkb(records.wkb))
            if shape is not None
        ]


def approved_folder(folder: Path) -> tuple[Path, Round | None]:
    if (folder / rounds.FILE).is_file():
        return folder, read_stored(folder / rounds.FILE, "The round", Round, (rounds.FORMAT,))
    approved = [each for each in rounds.issued_rounds(folder) if approves(each)]
    return (rounds.folder_of(folder, approved[-1]["number"]), approved[-1]) if approved else (folder, None)


def open_approved(given: Path) -> Approved:
    """`given` is a round's folder or a project's."""
    folder, issued = approved_folder(given)
    refuse_half_swapped(folder)
    if lacking := [name for name in _READ if not (folder / name).is_file()]:
        raise ReviewError(
            f"REVIEW ({folder}) has no {listed(lacking)}. Choose the project's folder, or review the approved plan "
            "again into a new one."
        )
    digests = {each["name"]: each["sha256"] for each in issued["files"]} if issued else {}
    if altered := [name for name in _READ if issued and digests.get(name) != sha256_of(folder / name)]:
        raise ReviewError(
            f"In {folder}, {listed(altered)} changed after the round was issued. Restore it from a backup."
        )
    try:
        with connect(folder / names.PLAN) as database:
            options = json.loads(database.execute("SELECT options FROM stormwater_submittal").fetchone()[0])
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise ReviewError(
            f"{folder / names.PLAN} is not a plan that a review wrote. Review the approved plan into a new folder."
        ) from error
    document = read_document(folder / names.FINDINGS)
    if lacking := [name for name in _RECORDED if name not in document]:
        raise ReviewError(f"{names.FINDINGS} in {folder} has no {listed(lacking)}. Review the approved plan again.")
    return Approved(folder, document, issued, options)
