"""A study's results as rows, one function for each output layer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from ..errors import Unavailable
from ..facts import QUANTITIES, SITE_METRICS, Quantity
from ..geometry import shapes
from ..geometry.paving import paved_after, paved_before
from ..geometry.waters import Water
from ..hydrology.runoff import Catchment
from ..hydrology.soil_loss import DISCLAIMER, SoilLoss
from ..ordinances.loader import part_of
from ..rules.applicability import judge_exemption
from ..rules.exclusions import checked_practices
from ..rules.findings import Status
from ..study import Study
from ..terrain.catchments import Subwatershed, moved_by_grading
from ..units import CUFT_PER_CY, SQFT_PER_ACRE, rounded
from .outputs import OUTPUTS, Table

if TYPE_CHECKING:
    from ..terrain.drainage import Drainage

_HYDROGRAPH_STEP_H = 0.1


def table(name: str, rows: Iterable[dict[str, Any]]) -> Table:
    return Table(OUTPUTS[name], list(rows))


def _ac(sqft: float | None) -> float | None:
    return None if sqft is None else round(sqft / SQFT_PER_ACRE, 5)


def _round(value: float | None, places: int, scale: float = 1) -> float | None:
    return None if value is None else round(value * scale, places)


def sized(shape: shapely.Geometry, **values: Any) -> dict[str, Any]:
    return {"geometry": shape, "area_sqft": rounded(shape.area, "sq ft"), **values}


def fact_value(name: str, fact: Quantity) -> float | None:
    return None if fact.value is None else rounded(fact.value, QUANTITIES[name][1])


def site(study: Study) -> Table:
    facts = {
        name: fact_value(name, fact)
        for name, fact in study.facts.items()
        if name in SITE_METRICS and isinstance(fact, Quantity)
    }
    return table("site", [{"geometry": study.site.boundary, "name": study.site.name, **facts}])


def protective_areas(study: Study, dissolve: bool = False) -> Table:
    land = study.protective_land
    rows = [
        sized(
            band,
            source=water.source,
            source_id=water.source_id,
            name=water.name,
            width_ft=water.width_ft,
            citation=water.rule.citation,
            basis=str(water.basis),
        )
        for water, band in zip(land.waters, land.bands)
        if not band.is_empty
    ]
    if dissolve and rows:
        together = {name: "; ".join(sorted({row[name] for row in rows})) for name in ("source", "citation", "basis")}
        rows = [sized(land.whole, width_ft=max(row["width_ft"] for row in rows), **together)]
    return table("protective_areas", rows)


def encroachments(study: Study) -> list[Table]:
    """The paving that is or may be proposed; and, apart from it, existing paving and crossings."""
    rules = part_of(study.pack, "protective_areas")
    area = study.site.boundary.area
    facts = {**study.project_facts, "site_sqft": Quantity.exactly(area) if area else Quantity.unknown("SITE")}
    exempt_under = next(
        (rule.citation for rule in rules.exemptions if judge_exemption(rule, facts).status is Status.MET), None
    )
    rows: dict[str, list[dict[str, Any]]] = {"encroachments": [], "unjudged_paving": []}
    for each in study.encroachments:
        status, water, crossing = each.paving["status"], each.water, each.paving["surface"] == "crossing"
        if status != "removed":
            rows["unjudged_paving" if crossing or status == "existing" else "encroachments"].append(
                sized(
                    each.shape,
                    distance_ft=rounded(each.distance_ft, "ft"),
                    citation=rules.paving.citation,
                    width_ft=water.width_ft,
                    width_citation=water.rule.citation,
                    source=water.source,
                    source_id=water.source_id,
                    impervious_id=each.paving.id,
                    status=status,
                    surface=each.paving["surface"],
                    inside_water=each.inside_water,
                    on_site=each.on_site,
                    exempt_under=rules.crossings.citation if crossing else exempt_under,
                )
            )
    return [table(name, each) for name, each in rows.items()]


def top_of_channel(waters: list[Water]) -> Table:
    inside = ((water, shapes.polygonal(water.edge)) for water in waters if water.source != "wetland")
    return table(
        "top_of_channel",
        (
            sized(shape, source=water.source, source_id=water.source_id, name=water.name, basis=str(water.basis))
            for water, shape in inside
            if shape.area
        ),
    )


def infiltration_exclusions(study: Study) -> Table:
    return table(
        "infiltration_exclusions",
        (
            sized(
                zone.shape,
                reason=zone.reason,
                source_id=zone.feature.id,
                distance_ft=zone.distance_ft,
                citation=zone.rule.citation,
                applies_to=zone.applies_to,
                basis=zone.basis,
            )
            for zone in study.zones
        ),
    )


def practices(study: Study) -> Table:
    rows = [sized(each.geometry, source_id=each.id, **each.values) for each in study.practices]
    for row, checked in zip(rows, checked_practices(study, study.pack.exclusions) if study.pack.exclusions else []):
        row |= {"status": str(checked.status), "citation": checked.citation, "explanation": checked.explanation}
    return table("practices", rows)


def _shed_row(study: Study, shed: Subwatershed, condition: str) -> dict[str, Any]:
    site, shape, path = study.site, shed.shape, shed.path
    row = {
        "geometry": shape,
        "name": shed.name,
        "condition": condition,
        "kind": shed.kind,
        "area_ac": _ac(shape.area),
        "total_area_ac": _ac(shed.total_sqft),
        "drains_to": shed.drains_to,
        "snap_ft": _round(shed.snap_ft, 2),
        "truncated": shed.truncated,
        "internally_drained": shed.internally_drained,
        "receiving_water": shed.receiving_water,
        "flow_length_ft": path and round(path.line.length, 1),
        "flow_slope_pct": path and _round(path.slope(), 2, 100),
    }
    if not site.boundary.is_empty and shape.area:
        on_site = shape.intersection(site.boundary).area
        row |= {"onsite_ac": _ac(on_site), "offsite_ac": _ac(max(shape.area - on_site, 0))}
        if site.has("DISTURBANCE"):
            row["disturbed_sqft"] = rounded(shape.intersection(study.metrics.land.disturbed).area, "sq ft")
        if site.has("IMPERVIOUS"):
            paving = site.layer("IMPERVIOUS", shape)
            before, after = paved_before(paving), paved_after(paving)
            row["impervious_post_pct"] = round(100 * shape.intersection(after).area / shape.area, 2)
            if not len(paving.where("status", None)):
                row["impervious_existing_pct"] = round(100 * shape.intersection(before).area / shape.area, 2)
    return row


def drainage(study: Study, before: "Drainage | Unavailable", after: "Drainage | Unavailable") -> list[Table]:
    rows: dict[str, list[dict[str, Any]]] = {
        name: []
        for name in (
            "subwatersheds",
            "proposed_subwatersheds",
            "flow_paths",
            "outlets",
            "flow_channels",
            "kettles",
            "likely_culverts",
            "moved_land",
        )
    }
    for condition, name, found in (
        ("existing", "subwatersheds", before),
        ("proposed", "proposed_subwatersheds", after),
    ):
        for shed in [] if isinstance(found, Unavailable) else found.subwatersheds:
            rows[name].append(row := _shed_row(study, shed, condition))
            if shed.path:
                rows["flow_paths"].append(
                    {
                        **row,
                        "geometry": shed.path.line,
                        "length_ft": row["flow_length_ft"],
                        "slope_pct": row["flow_slope_pct"],
                    }
                )
            if all(each["name"] != shed.name for each in rows["outlets"]):
                rows["outlets"].append({**row, "geometry": shed.outlet})
    if not isinstance(before, Unavailable):
        rows["flow_channels"] = [
            {"geometry": each.line, "drains_ac": _ac(each.drains_sqft)} for each in before.channels
        ]
        rows["likely_culverts"] = [
            {"geometry": each.line, "name": f"Culvert? {number}", "drains_ac": _ac(each.drains_sqft)}
            for number, each in enumerate(before.likely_culverts, 1)
        ]
        rows["kettles"] = [
            {
                "geometry": each.pool,
                "name": f"Depression {number}",
                "storage_cy": _round(each.storage_cuft, 1, 1 / CUFT_PER_CY),
                "storage_acft": _ac(each.storage_cuft),
                "spill_ft": _round(each.spill_ft, 2),
                "bottom_ft": _round(each.bottom_ft, 2),
                "area_ac": _ac(each.pool.area),
                "catchment_ac": _ac(each.catchment_sqft),
                "truncated": each.truncated,
            }
            for number, each in enumerate(before.kettles, 1)
        ]
        if not isinstance(after, Unavailable):
            moves = moved_by_grading(before.subwatersheds, after.subwatersheds, before.cell_ft)
            rows["moved_land"] = [
                {"geometry": shape, "from_name": source, "to_name": target, "area_ac": _ac(shape.area)}
                for source, target, shape in moves
            ]
    return [table(name, each) for name, each in rows.items()]


def patches(name: str, shape: shapely.Geometry) -> Table:
    return table(name, (sized(part) for part in shapely.get_parts(shapes.polygonal(shape)) if part.area))


def runoff(catchments: list[Catchment]) -> list[Table]:
    rows: dict[str, list[dict[str, Any]]] = {"runoff": [], "curve_numbers": [], "travel_times": [], "hydrographs": []}
    for each in catchments:
        which, sqft = {"name": each.shed.name, "condition": each.condition}, each.shed.shape.area
        for storm in each.storms:
            rows["runoff"].append(
                {
                    **which,
                    "storm": storm.storm.name,
                    "rain_in": storm.storm.rain_in,
                    "area_ac": _ac(sqft),
                    "cn": each.cn,
                    "cn_weighted": _round(each.cn_weighted, 2),
                    "cn_source": each.cn and each.cn_source,
                    "tc_min": _round(each.tc_min, 2),
                    "tc_source": each.tc_min and each.tc_source,
                    "runoff_in": _round(storm.runoff_in, 4),
                    "volume_cuft": _round(storm.runoff_in, 0, sqft / 12),
                    "peak_cfs": _round(storm.peak_cfs, 3),
                    "allowed_cfs": _round(storm.allowed_cfs, 3),
                    "storage_estimate_cuft": _round(storm.storage_cuft, 0),
                    "truncated": each.shed.truncated,
                    "note": each.problem or None,
                }
            )
            if flow := storm.hydrograph:
                hours = np.arange(0, flow.hours[-1], _HYDROGRAPH_STEP_H)
                points = zip(hours.round(1).tolist(), np.interp(hours, flow.hours, flow.flow_cfs).round(3).tolist())
                rows["hydrographs"] += [
                    {**which, "storm": storm.storm.name, "hour": hour, "flow_cfs": cfs} for hour, cfs in points
                ]
        rows["curve_numbers"] += [
            {
                **which,
                "geometry": part.shape,
                "cover": part.cover,
                "hsg": part.group,
                "cn": part.cn,
                "rule": part.rule,
                "area_ac": _ac(part.shape.area),
            }
            for part in each.parts
        ]
        rows["curve_numbers"] += [
            {**which, "geometry": gap.shape, "cover": gap.problem.removeprefix("have "), "area_ac": _ac(gap.shape.area)}
            for gap in each.gaps
        ]
        rows["travel_times"] += [
            {
                **which,
                "segment": part.kind,
                "length_ft": round(part.length_ft, 1),
                "slope_pct": round(100 * part.slope, 2),
                "n": _round(part.n, 3),
                "minutes": round(part.minutes, 2),
            }
            for part in each.segments
        ]
    return [table(name, each) for name, each in rows.items()]


def soil_loss(pieces: list[SoilLoss], limit: float | None) -> Table:
    return table(
        "soil_loss",
        (
            {
                "geometry": each.shape,
                "tons_ac_yr": _round(each.tons_ac_yr, 3),
                "r": each.r,
                "k": each.k,
                "ls": _round(each.ls, 4),
                "c": each.c,
                "p": each.p,
                "slope_pct": _round(each.slope, 2, 100),
                "length_ft": _round(each.length_ft, 1),
                "area_ac": _ac(each.shape.area),
                "limit": limit,
                "note": DISCLAIMER,
                "screening": "unknown"
                if each.tons_ac_yr is None or limit is None
                else "over"
                if round(each.tons_ac_yr, 2) > limit
                else "not over",
            }
            for each in pieces
        ),
    )
