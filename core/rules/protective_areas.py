"""Judges proposed paving against the protective areas. Decided on true distance, never on a drawn buffer."""

import math
from dataclasses import replace
from itertools import groupby
from typing import Any

import shapely

from ..errors import Unavailable
from ..facts import Facts
from ..geometry import shapes
from ..geometry.protective_areas import Encroachment
from ..geometry.waters import Doubt, Water
from ..inputs.layer import Feature, Layer
from ..inputs.spec import LAYERS, WATERS
from ..ordinances.pack import ProtectiveAreas
from ..study import Study
from ..units import area, figure, listed, rounded
from .applicability import judge_exemption
from .findings import Finding, Status, finding, not_checked, sentences, set_aside

KIND = "protective_area"


def _not_crossings(paving: Layer) -> Layer:
    return paving.take(paving["surface"] != "crossing")


def _what(features: list[Feature]) -> str:
    surfaces = {feature["surface"] for feature in features}
    return "paving" if surfaces & {None, "other"} or len(surfaces) > 2 else listed(sorted(surfaces))


def _features(pieces: list[Encroachment]) -> list[Feature]:
    return [feature for piece in pieces for feature in (piece.paving, *piece.water.features)]


def _by_width(
    rules: ProtectiveAreas, waters: list[Water], band: shapely.Geometry, paving: Layer, boundary: shapely.Geometry
) -> Finding:
    """One finding for all waters that take one of the widths, however they were split into features."""
    width_rule = waters[0].rule
    proposed, unsure = (shapes.overlap(paving.where("status", status).union, boundary) for status in ("proposed", None))
    clearances = [shapes.distance(water.edge, proposed) for water in waters]
    clear_ft, water = min(
        zip(clearances, waters), key=lambda pair: (round(pair[0] - pair[1].width_ft, 2), -pair[1].width_ft)
    )
    whose = (
        f"the {water.width_ft:g} ft protective area of {water.name or f'the {width_rule.title}'} (§ "
        f"{width_rule.citation})"
    )
    details = {
        "limit": water.width_ft,
        "unit": "ft",
        "reading": sentences(width_rule.reading, rules.paving.reading),
        "features": water.features,
    }
    if math.isfinite(clear_ft):
        details["measured"] = rounded(clear_ft, "ft")
    nearest = (
        f"{figure(clear_ft, 'ft')} from the "
        f"{water.basis.removeprefix('half of width_ft').strip(', ') or 'bank, by width_ft'}"
    )

    def result(status: Status, text: str, **more: object) -> Finding:
        return finding(rules.paving, KIND, status, text, width_rule.title, **{**details, **more})

    breached = [each for each, clear in zip(waters, clearances) if rounded(clear, "ft") < each.width_ft]
    if breached:
        place = shapes.overlap(band, proposed)
        if len(breached) > 1 and len({each.name for each in breached}) + (water.name is None) > 1:
            whose = (
                f"the protective areas of {len(breached)} mapped features, each a {width_rule.title} (§ "
                f"{width_rule.citation})"
            )
        involved = [
            feature
            for each in breached
            for feature in paving.where("status", "proposed").near(each.edge, each.width_ft - 0.005).near(boundary, 0)
        ]
        text = (
            f"{area(place.area)} of proposed {_what(involved)} lie in {whose}; the nearest edge is {nearest}. "
            f"{rules.paving.text}"
        )
        features = [*involved, *(feature for each in breached for feature in each.features)]
        place = shapely.shortest_line(water.edge, proposed) if place.is_empty else place
        return result(Status.NOT_MET, text, area_sqft=rounded(place.area, "sq ft"), place=place, features=features)
    if any(rounded(shapes.distance(each.edge, unsure), "ft") < each.width_ft for each in waters):
        place = shapes.overlap(band, unsure)
        text = f"{area(place.area)} of paving with no status lie in {whose}. It fails if it is proposed."
        return result(
            Status.NEEDS_DECISION,
            text,
            area_sqft=rounded(place.area, "sq ft"),
            place=place,
            missing=["IMPERVIOUS_STATUS"],
        )
    # Paving off the site that is certainly too near has its own finding; the rest may be in doubt like any other.
    off_site = paving.where("status", "proposed", None).union.difference(boundary)
    clear = all(rounded(shapes.distance(each.edge, off_site), "ft") >= each.width_ft for each in waters)
    if doubt := _doubt(rules, waters, shapes.union([proposed, unsure, off_site if clear else shapes.EMPTY])):
        return result(Status.NEEDS_DECISION, **doubt)
    text = f"No proposed paving on the site lies in {whose}" + (
        f"; the nearest is {nearest}." if math.isfinite(clear_ft) else "."
    )
    return result(Status.MET, text, place=shapes.overlap(band, boundary))


def _why(rules: ProtectiveAreas, water: Water, doubt: Doubt) -> str:
    if doubt.width_ft > water.width_ft:
        return f"its type or designation is unknown and could call for {doubt.width_ft:g} ft"
    if doubt.missing == "CHANNELS":
        return (
            f"its bank is not surveyed, and we allow {rules.top_of_channel.centreline_allowance_ft:g} ft for a channel"
        )
    return "the DEM places it only to within a cell"


def _doubt(rules: ProtectiveAreas, waters: list[Water], paved: shapely.Geometry) -> dict[str, Any] | None:
    """A finding's details, if something unknown could put paving that is clear into a protective area."""
    doubts = [
        (each, doubt)
        for each in waters
        for doubt in each.doubts
        if rounded(shapes.distance(doubt.edge, paved), "ft") < doubt.width_ft
    ]
    if not doubts:
        return None
    water, clear_ft = doubts[0][0], min(shapes.distance(each.edge, paved) for each, _ in doubts)
    place = shapes.overlap(shapes.union(shapes.buffer(doubt.edge, doubt.width_ft) for _, doubt in doubts), paved)
    text = (
        f"Paving is {figure(clear_ft, 'ft')} from the {water.rule.title} as mapped, outside its {water.width_ft:g} ft; "
        f"but {listed(sorted({_why(rules, *pair) for pair in doubts}))}. "
        f"Up to {area(place.area)} could lie in its protective area (§ {water.rule.citation})."
    )
    features, missing = (
        [feature for each, _ in doubts for feature in each.features],
        [doubt.missing for _, doubt in doubts],
    )
    return {"text": text, "measured": rounded(clear_ft, "ft"), "place": place, "features": features, "missing": missing}


def _pieces(
    rules: ProtectiveAreas, pieces: list[Encroachment], status: Status, subject: str, text: str, crossing: bool = False
) -> list[Finding]:
    if not pieces:
        return []
    place = shapes.union(piece.shape for piece in pieces)
    sqft = rounded(place.area, "sq ft")
    rule = rules.crossings if crossing else rules.paving
    return [
        finding(
            rule,
            KIND,
            status,
            f"{area(sqft)} {text}",
            subject,
            measured=sqft,
            unit="sq ft",
            area_sqft=sqft,
            place=place,
            features=_features(pieces),
        )
    ]


def _flow_channels(study: Study, rules: ProtectiveAreas) -> list[Finding]:
    rule, drainage = replace(rules.flow_channel, title="Concentrated flow channels"), study.drainage
    if isinstance(drainage, Unavailable):
        return [not_checked(rule, KIND, [drainage.missing])]
    largest = max((each.drains_sqft for each in drainage.channels), default=0)
    if drainage.truncated:
        text = (
            f"Land beyond the DEM drains to the site, so a channel that drains over {rule.more_than_ac:g} "
            "acres may have been missed."
        )
        return [finding(rule, KIND, Status.NOT_CHECKED, text, missing=["a wider DEM"])]
    if not largest:
        return [
            finding(
                rule,
                KIND,
                Status.NOT_APPLICABLE,
                f"No channel on or beside the site drains over {rule.more_than_ac:g} acres.",
            )
        ]
    return []


def encroaching(study: Study) -> list[Encroachment]:
    return [
        each
        for each in study.encroachments
        if each.paving["status"] == "proposed" and each.paving["surface"] != "crossing"
    ]


def judge_exemptions(rules: ProtectiveAreas, facts: Facts) -> tuple[list[Finding], Finding | None]:
    """A finding for each exemption, and the first that lifts the whole standard."""
    exemptions = [judge_exemption(rule, facts) for rule in rules.exemptions]
    return exemptions, next((each for each in exemptions if each.status is Status.MET), None)


def judge_protective_areas(study: Study, rules: ProtectiveAreas, facts: Facts) -> list[Finding]:
    site, land, boundary = study.site, study.protective_land, study.site.boundary
    paving, findings = _not_crossings(site.paving), []
    near = [
        (water, band)
        for water, band in zip(land.waters, land.bands)
        if water.edge.dwithin(boundary, water.width_ft)
        or any(each.edge.dwithin(site.footprint, each.width_ft) for each in water.doubts)
    ]
    for _, group in groupby(
        sorted(near, key=lambda pair: pair[0].rule.citation), key=lambda pair: pair[0].rule.citation
    ):
        waters, bands = zip(*group)
        if site.has("IMPERVIOUS"):
            findings.append(_by_width(rules, list(waters), shapes.union(bands), paving, boundary))
        else:
            findings.append(
                not_checked(rules.paving, KIND, ["IMPERVIOUS"], waters[0].rule.title, place=shapes.union(bands))
            )
    findings += [
        not_checked(rules.paving, KIND, [name], f"{LAYERS[name].label.lower()} not supplied")
        for name in site.lacking(*WATERS)
    ]
    judged = encroaching(study)
    if not findings and not judged:
        findings.append(
            finding(
                rules.paving,
                KIND,
                Status.MET,
                "No mapped water or wetland has a protective area that reaches the site.",
            )
        )
    findings += _pieces(
        rules,
        [each for each in judged if not each.on_site],
        Status.NOT_MET,
        "off the site",
        f"of proposed paving off the site lie in a water or its protective area. {rules.paving.text}",
    )
    graded = shapes.without_slivers(
        shapes.overlap(study.metrics.land.disturbed, land.whole).difference(study.metrics.land.post)
    )
    if not graded.is_empty:
        text = f"{area(graded.area)} of protective area will be disturbed but not paved. {rules.vegetation.text}"
        findings.append(
            finding(
                rules.vegetation,
                KIND,
                Status.NEEDS_DECISION,
                text,
                measured=rounded(graded.area, "sq ft"),
                unit="sq ft",
                place=graded,
            )
        )
    findings += _flow_channels(study, rules)

    exemptions, applying = judge_exemptions(rules, facts)
    if applying:
        findings = set_aside(findings, f"Exempt: {applying.title.lower()} (§ {applying.citation}).")
    for claim in (each for each in exemptions if each.status is Status.NEEDS_DECISION):
        note = f"It may be exempt under § {claim.citation}."
        findings = [
            replace(each, status=Status.NEEDS_DECISION, explanation=f"{each.explanation} {note}")
            if each.status is Status.NOT_MET
            else each
            for each in findings
        ]
    inside = [each for each in judged if each.inside_water and each.on_site]
    findings += _pieces(
        rules,
        inside,
        Status.NEEDS_DECISION if applying else Status.NOT_MET,
        "inside a water or wetland",
        "of proposed paving lie inside a channel, lake or wetland itself. That needs a lawful fill or "
        "other state approval.",
    )
    existing = [each for each in study.encroachments if each.paving["status"] == "existing" and each.on_site]
    findings += _pieces(
        rules,
        existing,
        Status.NOT_APPLICABLE,
        "existing",
        "of existing paving lie in a water or its protective area. Only proposed paving is judged.",
    )
    crossings = [each for each in study.encroachments if each.paving["surface"] == "crossing"]
    crossing = _pieces(
        rules,
        crossings,
        Status.MET,
        "",
        "of crossings lie in a water or its protective area, and are exempt.",
        crossing=True,
    )
    crossing = crossing or [
        finding(
            rules.crossings, KIND, Status.NOT_APPLICABLE, "No surface marked as a crossing lies in a protective area."
        )
    ]
    return [*findings, replace(crossing[0], kind="exemption"), *exemptions]
