"""Subwatersheds, runoff and soil loss as rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.units import CUFT_PER_CY, SQFT_PER_ACRE, rounded
from ..drainage.releases import releases, storage_needed_cuft
from ..drainage.runoff import Catchment
from ..erosion.soil_loss import DISCLAIMER, SoilLoss
from ..inputs.needs import Unavailable
from ..land.geometry.paving import paved_after, paved_before
from ..land.terrain.catchments import Subwatershed
from ..rules.standards.peak_discharge import limits_in_force
from ..rules.standards.sediment import Sediment
from ..rules.study import Study
from . import OUTPUTS, Table
from .tables import table

if TYPE_CHECKING:
    from ..land.terrain.drainage import Drainage

_HYDROGRAPH_STEP_H = 0.1


def _ac(sqft: float | None) -> float | None:
    return None if sqft is None else round(sqft / SQFT_PER_ACRE, 5)


def _round(value: float | None, places: int, scale: float = 1) -> float | None:
    return None if value is None else round(value * scale, places)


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
            row["disturbed_sqft"] = rounded(shape.intersection(study.metrics.disturbed).area, "sq ft")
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
                        "name": shed.name,
                        "condition": condition,
                        "geometry": shed.path.line,
                        "length_ft": row["flow_length_ft"],
                        "slope_pct": row["flow_slope_pct"],
                    }
                )
            if all(each["name"] != shed.name for each in rows["outlets"]):
                rows["outlets"].append({**OUTPUTS["outlets"].pick(row), "geometry": shed.outlet})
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
        rows["moved_land"] = [
            {"geometry": shape, "from_name": source, "to_name": target, "area_ac": _ac(shape.area)}
            for source, target, shape in after.moved
        ]
    return [table(name, each) for name, each in rows.items()]


def _rates(study: Study) -> dict[tuple[str, str, str], tuple[float | None, float | None]]:
    """The allowed rate and the storage for it, of each subwatershed that has a point of discharge to itself."""
    if isinstance(design := study.routing.design, Unavailable):
        return {}
    limits, rates = limits_in_force(study), {}
    for discharge in design.discharges:
        areas = design.areas(design.proposed, *discharge.proposed)
        for each in releases(design, discharge, limits) if len(areas) == 1 else []:
            storage_cuft = storage_needed_cuft(design, discharge, each)
            rates[areas[0].shed.name, "proposed", each.storm.name] = each.allowed_cfs, storage_cuft
    return rates


def runoff(study: Study, catchments: list[Catchment]) -> list[Table]:
    rates = _rates(study)
    rows: dict[str, list[dict[str, Any]]] = {"runoff": [], "curve_numbers": [], "travel_times": []}
    for each in catchments:
        which, sqft = {"name": each.shed.name, "condition": each.condition}, each.shed.area_sqft
        for storm in each.storms:
            allowed_cfs, storage_cuft = rates.get((each.shed.name, each.condition, storm.storm.name), (None, None))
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
                    "allowed_cfs": _round(allowed_cfs, 3),
                    "storage_estimate_cuft": _round(storage_cuft, 0),
                    "truncated": each.shed.truncated,
                    "note": each.problem
                    or (None if storm.storm.rain_in else "the storm's depth is not known; give STORM_DEPTHS"),
                }
            )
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


def hydrographs(catchments: list[Catchment]) -> Table:
    rows = []
    for each in catchments:
        for storm in each.storms:
            if flow := storm.hydrograph:
                which = {"name": each.shed.name, "condition": each.condition, "storm": storm.storm.name}
                hours = np.arange(0, flow.hours[-1], _HYDROGRAPH_STEP_H)
                points = zip(hours.round(1).tolist(), np.interp(hours, flow.hours, flow.flow_cfs).round(3).tolist())
                rows += [{**which, "hour": hour, "flow_cfs": cfs} for hour, cfs in points]
    return table("hydrographs", rows)


def soil_loss(study: Study, pieces: list[SoilLoss]) -> Table:
    rule = min(study.in_force(Sediment), key=lambda each: each.tons_ac_yr, default=None)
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
                "limit": rule and rule.tons_ac_yr,
                "note": DISCLAIMER,
                "screening": "unknown"
                if each.tons_ac_yr is None or rule is None
                else "over"
                if rule.is_over(each.tons_ac_yr)
                else "not over",
            }
            for each in pieces
        ),
    )
