"""Reviews a folder of submittals against shared base layers, doing only what has changed."""

import csv
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from pathlib import Path

from ...base.ownership import Ledger
from ...base.progress import Progress, Silent, step, stop_if_cancelled
from ...base.staging import Stage, Staging
from ...base.swapping import refuse_held
from ...errors import Cancelled, ReviewError
from ...inputs.formats.memory import MemorySource
from ...inputs.request import Request
from ...inputs.site import Site
from ...inputs.sources import Source
from ...report import names
from ...report.findings_file import read_document
from ...report.formulas import as_text
from ...report.html import templates
from ...report.packet import DrawExhibit, write_review
from ...report.plan_file import replaceable
from ...report.protected import Guard
from ...report.wording import still_needed
from ...results.review import review_site
from ...rules.standards import pack_for
from ...rules.study import Study
from .fingerprints import review_fingerprint, shared_fingerprint

FINGERPRINT = ".fingerprint"
SUMMARIES = _SUMMARY, _INDEX = "summary.csv", "index.html"
_HELD_FEATURES = 100_000
_MOST_THREADS = 4


@dataclass(frozen=True)
class Row:
    submittal: str
    status: str
    site: str = ""
    ordinance: str = ""
    erosion_control: str = ""
    stormwater_management: str = ""
    not_met: int | None = None
    needs_decision: int | None = None
    inputs_missing: int | None = None
    disturbed_sqft: float | None = None
    impervious_added_sqft: float | None = None
    report: str = ""
    error: str = ""


def _held(source: Source) -> Source:
    """A base layer is read once. One too large to hold is read round each site, through its own index."""
    if source.count() > _HELD_FEATURES:
        return source
    return MemorySource.holding(source)


def _row(submittal: Path, folder: Path, status: str) -> Row:
    document = read_document(folder / names.FINDINGS)
    statuses = [each["status"] for each in document["findings"]]
    return Row(
        submittal.name,
        status,
        document["site"],
        document["ordinance"],
        erosion_control=document["determinations"].get("erosion_control", ""),
        stormwater_management=document["determinations"].get("stormwater_management", ""),
        not_met=statuses.count("not_met"),
        needs_decision=statuses.count("needs_decision"),
        inputs_missing=len(still_needed(document)),
        disturbed_sqft=document["facts"]["disturbed_sqft"],
        impervious_added_sqft=document["facts"]["impervious_added_sqft"],
        report=f"{folder.name}/{names.REPORT}",
    )


def _folder_name(submittal: Path) -> str:
    """Windows cannot end a folder's name with a dot or a space."""
    name = submittal.stem.strip(".")
    return name if name and not name.endswith(" ") else submittal.name


def _write_summary(scratch: Path, rows: list[Row]) -> None:
    with (scratch / _SUMMARY).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow(each.name for each in fields(Row))
        csv.writer(file).writerows(map(as_text, asdict(row).values()) for row in rows)
    (scratch / _INDEX).write_text(templates().get_template("index.html").render(rows=rows), encoding="utf-8")


def review_folder(
    submittals: Path,
    shared: Request,
    summary: Stage,
    draw_exhibit: DrawExhibit,
    qgis_version: str,
    progress: Progress,
    warn: Callable[[str], object],
) -> list[Row]:
    output = summary.folder
    paths = (
        sorted(each for each in submittals.iterdir() if each.suffix.lower() == ".gpkg") if submittals.is_dir() else []
    )
    paths = [each for each in paths if not any(base.exists() and each.samefile(base) for base in shared.paths())]
    if not paths:
        raise ReviewError(f"There is no submittal in {submittals}. SUBMITTALS must be a folder of GeoPackages.")
    refuse_held([output / _SUMMARY, output / _INDEX])
    step(progress, 1, "Reading the base layers")
    held = {name: [*map(_held, sources)] for name, sources in shared.layers.items()}
    shared = replace(
        shared, layers={}, rasters={}, base_layers=held, base_rasters=shared.rasters, layers_are_shared=True
    )
    base, with_exhibit = shared_fingerprint(shared), not shared.setting("skip_exhibit")
    expected = [names.FINDINGS, names.GEOPACKAGE, names.REPORT, names.LETTER, names.PLAN]
    expected += [names.EXHIBIT] * with_exhibit

    def review(path: Path) -> Row:
        stop_if_cancelled(progress)
        folder, request = output / _folder_name(path), replace(shared, submittal=path)
        try:
            fingerprint, marker = review_fingerprint(base, path, folder), folder / FINGERPRINT
            finished = all((folder / name).is_file() for name in (*expected, FINGERPRINT))
            finished = finished and not Ledger(folder, names.FINDINGS).is_half_swapped
            if finished and marker.read_text() == fingerprint and not shared.setting("redo"):
                return _row(path, folder, "unchanged")
            with closing(Site(request)) as site, Staging(warn) as staging:
                staging.guard = Guard(request.paths())
                stage = staging.stage(folder, replaceable(folder))
                reviewed = partial(review_site, Study(site, pack_for(site), Silent(progress)))
                draw = draw_exhibit if with_exhibit else None
                write_review(reviewed, request, stage, qgis_version, draw, Silent(progress))
                (stage.scratch / FINGERPRINT).write_text(fingerprint)
            return _row(path, folder, "reviewed")
        except (Cancelled, ModuleNotFoundError):
            raise
        except Exception as error:  # noqa: BLE001 - whatever one submittal does, the rest go on
            return Row(
                path.name, "failed", error=str(error) if isinstance(error, ReviewError) else f"Unexpected {error!r}"
            )

    rows = []
    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, _MOST_THREADS)) as pool:
        for row in pool.map(review, paths):
            rows.append(row)
            step(progress, 2 + 96 * len(rows) / len(paths), f"{row.submittal}: {row.status}")
    _write_summary(summary.scratch, rows)
    return rows
