"""Makes every comparison, and writes the page, the JSON and the GeoPackage."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import shapely

from ...base import about
from ...base.units import listed
from ...land.geometry import shapes
from ...report import svg
from ...report.html import templates
from ...report.vector_files import stored, write_geopackage
from ...results import OUTPUTS
from ...results.as_built import GEOPACKAGE, JSON, PAGE
from ...results.tables import table
from ...rules.status import Status, worst
from .basins import basin_checks, common_shift, datum_doubt, practice_checks
from .built_site import BuiltSite
from .checks import TOLERANCES, Check
from .outlets import outlet_checks
from .paving import paving_checks, paving_of
from .releases import Routing
from .standards import judge_as_built
from .studies import Studies

FORMAT = 1
_DIFFERS = (Status.NOT_MET, Status.NEEDS_DECISION)
_DESIGN = ("STAGE_AREAS", "OUTLET_DEVICES")


def _of_basins(studies: Studies) -> Iterator[Check]:
    for name in studies.basin_names:
        doubt = datum_doubt(studies, name)
        for each in (*basin_checks(studies, name), *outlet_checks(studies, name)):
            yield replace(each, explanation="", as_built=None).lacks(doubt) if doubt else each


def _warnings(studies: Studies, unread: list[str], unjudged: int) -> Iterator[str]:
    approved, plan, survey = studies.approved, studies.plan, studies.survey
    if not approved.is_approved:
        yield "No letter approved this review. The survey is compared with it all the same."
    if plan.pack.sha256 != approved.document["provenance"]["rule_pack_sha256"]:
        yield "The rule pack has changed since the review. The allowed rates are those of the review."
    old, new = (
        [
            {name: value for name, value in row.values.items() if value is not None}
            for name in _DESIGN
            for row in layer(name)
        ]
        for layer in (plan.site.layer, survey.site.layer)
    )
    if old and old == new:
        yield "Every stage and outlet is exactly as designed. Check that this is a survey, and not the design."
    if unread:
        yield f"The survey's {listed(unread)} differ from the plan's, and were not used. Review them as a new plan."
    if unjudged:
        yield f"The result leaves out {unjudged} of the approved findings, which could not be checked again."
    yield from survey.site.notes.texts()


def _rows(checks: list[Check]) -> list[dict[str, Any]]:
    uses, rows = Counter[str](), []
    for each in checks:
        uses[name := f"{each.kind}|{each.subject}"] += 1
        own = {"id": name if uses[name] == 1 else f"{name}|{uses[name]}", "status": str(each.status)}
        rows.append(OUTPUTS["as_built"].pick(vars(each) | own) | {"geometry": each.place})
    return rows


def _map(studies: Studies, paving: shapely.Geometry, differing: list[dict[str, Any]]) -> svg.Map:
    site, placed = studies.plan.site, [row for row in differing if row["geometry"]]
    layers = [
        table("as_built", placed),
        table("site", [{"geometry": site.boundary}]),
        table("practices", studies.approved.drawn("practices", site.frame, "name", "kind")),
        table("impervious", studies.approved.drawn("impervious", site.frame, "status")),
        table("protective_areas", studies.approved.drawn("protective_areas", site.frame, "source")),
    ]
    pins = {row["pin"]: row["geometry"] for row in differing if row["geometry"]}
    return svg.Map("built", layers, shapes.union([site.boundary, paving, *pins.values()]), pins)


def write_comparison(studies: Studies, folder: Path) -> dict[str, Any]:
    """Returns the JSON's content."""
    approved, frame = studies.approved, studies.plan.site.frame
    parts = approved.drawn("curve_numbers", frame, "name", "condition", "cover", "cn")
    paving = paving_of(studies, [row for row in parts if row["condition"] == "proposed"])
    routing = Routing.of(studies, parts, paving)
    checks = [*common_shift(studies), *routing.checks(), *_of_basins(studies), *paving_checks(studies, paving)]
    checks += practice_checks(studies)
    with closing(BuiltSite(studies, paving)) as site:
        judged, unread = judge_as_built(studies, site, parts, paving), site.unread()
        checks = [*judged.checks, *site.field_checks(), *checks]
    rows = _rows(checks)
    places = [row["geometry"] for row in rows if row["status"] in _DIFFERS and row["geometry"]]
    pins = {place: number for number, place in enumerate(dict.fromkeys(places), 1)}
    for row in rows:
        row["pin"] = pins.get(row["geometry"]) if row["status"] in _DIFFERS else None
    document = {
        "format": FORMAT,
        "site": approved.document["site"],
        "ordinance_title": approved.document["ordinance_title"],
        "round": approved.issued and approved.issued["number"],
        "approved_on": approved.issued["letter"]["date"] if approved.issued and approved.is_approved else None,
        "result": str(worst(each.status for each in checks)),
        "counts": {
            str(one): sum(each.status is one for each in checks) for one in (*_DIFFERS, Status.NOT_CHECKED, Status.MET)
        },
        "checks": [{name: value for name, value in row.items() if name != "geometry"} for row in rows],
        "not_checked_again": judged.not_checked_again,
        "no_worse": judged.no_worse,
        "curve_numbers": routing.curve_numbers(),
        "tolerances": TOLERANCES,
        "warnings": list(_warnings(studies, unread, len(judged.not_checked_again))),
        "provenance": {
            "plugin": about.version(),
            "created": date.today().isoformat(),
            **studies.survey.site.provenance(),
        },
    }
    differing = [row for row in rows if row["status"] in _DIFFERS]
    write_geopackage(folder / GEOPACKAGE, [stored(table("as_built", differing), frame)])
    page = (
        templates().get_template("as_built.html").render(built=document, drawing=_map(studies, paving.added, differing))
    )
    (folder / PAGE).write_text(page, encoding="utf-8")
    (folder / JSON).write_text(json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False), encoding="utf-8")
    return document
