"""The site, its protective areas and its exclusions as rows, one function for each output layer."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import shapely

from ..base.units import rounded
from ..inputs.facts import QUANTITIES, SITE_METRICS, Quantity
from ..inputs.layer import Feature
from ..inputs.needs import Need
from ..land.geometry import shapes
from ..land.geometry.practices import may_infiltrate
from ..land.geometry.waters import Water
from ..rules.evidence import weighed
from ..rules.packs.conditions import evaluate
from ..rules.phrases import say
from ..rules.standard import held_open
from ..rules.standards.infiltration_exclusions import InfiltrationExclusions
from ..rules.standards.protective_areas import ProtectiveAreas
from ..rules.study import Study
from ..rules.status import Status, not_checked, worst
from . import OUTPUTS, Table


def table(name: str, rows: Iterable[dict[str, Any]]) -> Table:
    return Table(OUTPUTS[name], list(rows))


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
    for rules, each in ((one, piece) for one in study.in_force(ProtectiveAreas) for piece in study.constraints.encroachments(one)):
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


def _credit(study: Study, standards: list[InfiltrationExclusions], practice: Feature) -> dict[str, str]:
    """The worst of a practice's verdicts on the exclusions."""
    citation, verdicts = "; ".join(each.citation for each in standards), []
    if not may_infiltrate([practice]):
        return {
            "status": Status.NOT_APPLICABLE,
            "citation": citation,
            "explanation": "It is not an infiltration practice.",
        }
    for rules in standards:
        measured = rules.measure(study)
        own = rules.judge_practice(practice, measured, study.facts)
        own += [not_checked(rules, [Need(name)]) for name in measured.lacking if name == "SOURCE_AREAS"]
        verdicts += held_open(
            [weighed(replace(each, layers=each.layers or rules.layers), study.site) for each in own],
            evaluate(rules.when, study.facts),
        )
    status = worst(each.status for each in verdicts)
    deciding = [each for each in verdicts if each.status is status]
    return {
        "status": status,
        "citation": citation if status is Status.MET else "; ".join(each.rule.citation for each in deciding),
        "explanation": say(reason for each in deciding for reason in each.reasons),
    }


def practices(study: Study) -> Table:
    standards, rows = study.in_force(InfiltrationExclusions), []
    for each in study.practices:
        row = sized(each.geometry, source_id=each.id, **OUTPUTS["practices"].pick(each.values))
        rows.append(row | _credit(study, standards, each) if standards else row)
    return table("practices", rows)


def patches(name: str, shape: shapely.Geometry) -> Table:
    return table(name, (sized(part) for part in shapely.get_parts(shapes.polygonal(shape)) if part.area))
