"""What a review's findings say of its project, as a row of the register."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
from pyproj import Transformer

from ..casefile.records import Document
from ..report import names
from ..report.approved import approved_folder
from ..report.findings_file import read_document
from ..report.review_file import site_outline
from .facilities import facility_rows
from .store import Row


def project_row(document: Document, crs_wkt: str, folder: Path | None = None) -> Row:
    outline = document.get("site_outline") or (site_outline(folder / names.GEOPACKAGE) if folder else None)
    to_register = Transformer.from_crs("EPSG:4326", crs_wkt, always_xy=True)
    amounts = [each["amount"] for each in document["obligations"] if each["amount"] is not None]
    return {
        "geometry": outline
        and shapely.transform(shapely.from_wkt(outline), lambda xy: np.column_stack(to_register.transform(*xy.T))),
        "ordinance": document["ordinance"],
        "holder": document["letter"]["addressee"] or None if "letter" in document else None,
        "land_use": document["project"].get("land_use"),
        "disturbed_sqft": document["facts"].get("disturbed_sqft"),
        "erosion_control": document["determinations"].get("erosion_control"),
        "stormwater_management": document["determinations"].get("stormwater_management"),
        "assurance": max(amounts, default=None),
        "facts": json.dumps({**document["facts"], **document["project"]}, ensure_ascii=False),
        "review": folder and str(folder.resolve()),
    }


def reviewed(folder: Path, event: str, crs_wkt: str, warn: Callable[[str], object]) -> tuple[Row, list[Row] | None]:
    """The project, and with an approval or a permit its facilities, which are those of its last approved round."""
    is_approval = event in ("approved", "permit_issued")
    folder = approved_folder(folder)[0] if is_approval else folder
    document = read_document(folder / names.FINDINGS)
    facilities = facility_rows(document, folder, crs_wkt) if is_approval else None
    if is_approval and facilities is None:
        warn(f"The review has no {names.PLAN}, so no facility was entered. Review the approved plan again.")
    return project_row(document, crs_wkt, folder), facilities
