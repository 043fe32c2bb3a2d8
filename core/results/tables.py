"""The site, its protective areas and its exclusions as rows, one function for each output layer."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import shapely

from ..base.units import rounded
from ..inputs.facts import QUANTITIES, SITE_METRICS, Quantity
from ..land.geometry import shapes
from ..land.geometry.practices import may_infiltrate
from ..land.geometry.waters import Water
from ..rules.checks import Check
from ..rules.judge import Judge
from ..rules.packs.conditions import quantity
from ..rules.phrases import TEXT, say
from ..rules.standard import checks_of
from ..rules.standards.infiltration_exclusions import InfiltrationExclusions
from ..rules.standards.protective_areas import ProtectiveAreas
from ..rules.status import Status, worst
from ..rules.study import Study
from . import OUTPUTS, Table


def table(name: str, rows: Iterable[dict[str, Any]]) -> Table:
    return Table(OUTPUTS[name], list(rows))


def sized(shape: shapely.Geometry, **values: Any) -> dict[str, Any]:
    return {"geometry": shape, "area_sqft": rounded(shape.area, "sq ft"), **values}


def fact_value(name: str, fact: Quantity) -> float | None:
    return None if fact.value is None else rounded(fact.value, QUANTITIES[name][1])


def site(study: Study) -> Table:
    facts = {name: fact_value(name, quantity(study.facts, name)) for name in SITE_METRICS}
    return table("site", [{"geometry": study.site.boundary, "name": study.site.name, **facts}])


def protective_areas(study: Study, dissolve: bool = False) -> Table:
    lands = [study.constraints.protective_land(each) for each in study.in_force(ProtectiveAreas)]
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
        for land in lands
        for water, band in zip(land.waters, land.bands)
        if not band.is_empty
    ]
    if dissolve and rows:
        together = {name: "; ".join(sorted({row[name] for row in rows})) for name in ("source", "citation", "basis")}
        rows = [
            sized(shapes.union(land.whole for land in lands), width_ft=max(row["width_ft"] for row in rows), **together)
        ]
    return table("protective_areas", rows)


def encroachments(study: Study) -> list[Table]:
    """The paving that is or may be proposed; and, apart from it, existing paving and crossings."""
    rows: dict[str, list[dict[str, Any]]] = {"encroachments": [], "unjudged_paving": []}
    for rules, each in (
        (one, piece) for one in study.in_force(ProtectiveAreas) for piece in study.constraints.encroachments(one)
    ):
        status, water, crossing = each.paving["status"], each.water, each.is_exempt_crossing
        exempt = rules.crossings if crossing else rules.exempt_under(study)
        if status != "removed":
            is_apart = crossing or status == "existing"
            rows["unjudged_paving" if is_apart else "encroachments"].append(
                sized(
                    each.shape,
                    distance_ft=rounded(each.distance_ft, "ft"),
                    citation=rules.citation,
                    width_ft=water.width_ft,
                    width_citation=water.rule.citation,
                    source=water.source,
                    source_id=water.source_id,
                    impervious_id=each.paving.id,
                    status=status,
                    surface=each.paving["surface"],
                    inside_water=each.inside_water,
                    on_site=each.on_site,
                    exempt_under=exempt.citation if exempt else None,
                    **({} if is_apart else {"exempt": "yes" if exempt else "no"}),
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
            for rules in study.in_force(InfiltrationExclusions)
            for zone in study.constraints.zones(rules)
        ),
    )


def practices(study: Study, judge: Judge) -> Table:
    """Each with the worst of its verdicts on the exclusions, and of those that could not be checked for any."""
    standards, rows = study.in_force(InfiltrationExclusions), []
    verdicts = [each for rules in standards for each in judge.verdicts(partial(checks_of, rules))]
    for practice in study.practices:
        rows.append(sized(practice.geometry, source_id=practice.id, **OUTPUTS["practices"].pick(practice.values)))
        own = [each for each in verdicts if each.about and each.about.id == practice.id]
        reason = TEXT(text="It is not an infiltration practice.")
        if may_infiltrate([practice]):
            own += [each for each in verdicts if not each.about and each.status is Status.NOT_CHECKED]
            reason = TEXT(text="No exclusion covers it.")
        if own := own or judge.on_checks(Check(each).absent(reason) for each in standards):
            status = worst(each.status for each in own)
            deciding = [each for each in own if each.status is status]
            cited = standards if status.is_pass else [each.rule for each in deciding]
            rows[-1] |= {
                "status": status,
                "citation": "; ".join(each.citation for each in cited),
                "explanation": say(reason for each in deciding for reason in each.reasons),
            }
    return table("practices", rows)


def patches(name: str, shape: shapely.Geometry) -> Table:
    return table(name, (sized(part) for part in shapely.get_parts(shapes.polygonal(shape)) if part.area))
