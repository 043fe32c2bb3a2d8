"""The infiltration target, pretreatment, soil exemptions, and separation from groundwater and bedrock."""

from typing import Any

import shapely

from ..facts import Facts, Quantity
from ..geometry import shapes
from ..hydrology.curve_numbers import as_used
from ..hydrology.hydrographs import runoff_in
from ..inputs.layer import Feature, Layer
from ..ordinances.loader import part_of
from ..ordinances.pack import Infiltration, Rule, Separation
from ..study import Study
from ..units import area, figure, listed, rounded
from .conditions import describe, evaluate, stated, with_practice
from .exclusions import may_infiltrate
from .findings import Finding, Status, finding, is_near, names, not_checked, sentences

KIND = "infiltration"


def judge_target(rules: Infiltration, facts: Facts, site_sqft: float) -> tuple[Finding, dict[str, float | None]]:
    """The finding, and the table's figures as facts."""
    verdicts = [(row, evaluate(row, facts)) for row in rules.rows]
    possible = [row for row, verdict in verdicts if verdict.holds is not False]
    missing = [name for _, verdict in verdicts for name in verdict.missing]
    connected = facts["connected_impervious_pct"]
    unknown: dict[str, float | None] = {"infiltration_target_pct": None, "infiltration_area_cap_sqft": None}
    if "IMPERVIOUS" in missing or not possible or not isinstance(connected, Quantity):
        return not_checked(rules, KIND, missing or ["a row that fits"]), unknown
    demands = [
        f"{row.title}: infiltrate {row.infiltrate_pct:g}% of the pre-development volume, on at most "
        f"{area(site_sqft * row.area_cap_pct / 100)} ({row.area_cap_pct:g}% of the site)"
        for row in possible
    ]
    text = f"Connected impervious area is {stated(connected, '%')} of the site. The row is {'; or '.join(demands)}."
    near = any(
        is_near(connected.value, limit)
        for row in rules.rows
        for _, limit in row.comparisons()
        if not isinstance(limit, str)
    )
    details: dict[str, Any] = {
        "measured": None if connected.value is None else rounded(connected.value, "%"),
        "unit": "%",
        "near": near,
    }
    if len(possible) > 1:
        return finding(rules, KIND, Status.NEEDS_DECISION, text, missing=missing, **details), unknown
    figures: dict[str, float | None] = {
        "infiltration_target_pct": possible[0].infiltrate_pct,
        "infiltration_area_cap_sqft": rounded(site_sqft * possible[0].area_cap_pct / 100, "sq ft"),
    }
    return finding(
        rules,
        KIND,
        Status.NOT_CHECKED,
        sentences(text, rules.text),
        is_target=True,
        area_sqft=figures["infiltration_area_cap_sqft"],
        **details,
    ), figures


def _storm_share(study: Study, rules: Infiltration, facts: Facts) -> Finding:
    rule, boundary = rules.storm_share, study.site.boundary
    applies = evaluate(rule, facts)
    if applies.holds is False:
        return finding(
            rule, KIND, Status.NOT_APPLICABLE, f"It is for low-density residential land. {describe(rule, facts)}"
        )
    rain_in = part_of(study.pack, "hydrology").rain_in(rule.storm)
    cn, missing = study.site_curve_number
    of_rain = figure(rule.share_pct / 100 * rain_in / 12 * boundary.area, "cu ft")
    if cn is None or applies.holds is None:
        text = (
            f"This needs {listed((*applies.missing, *missing))}. As a share of the {rule.storm} rain on the "
            f"site it would be {of_rain}."
        )
        return finding(rule, KIND, Status.NOT_CHECKED, text, missing=(*applies.missing, *missing))
    depth_in = float(runoff_in(rain_in, as_used(cn)))
    volume = rule.share_pct / 100 * depth_in / 12 * boundary.area
    text = (
        f"Infiltrate at least {figure(volume, 'cu ft')}: {rule.share_pct:g}% of the developed site's "
        f"{rule.storm} runoff ({depth_in:.2f} in, at curve number {as_used(cn):g}). As a share of the rain it "
        f"would be {of_rain}."
    )
    return finding(rule, KIND, Status.NOT_CHECKED, text, limit=rounded(volume, "cu ft"), unit="cu ft", is_target=True)


def _pretreatment(rules: Infiltration, practice: Feature, facts: Facts) -> Finding:
    rule, verdict = rules.pretreatment, evaluate(rules.pretreatment, facts)
    details = {"place": practice.geometry, "features": [practice]}
    if verdict.holds is None:
        return not_checked(rule, KIND, verdict.missing, practice.label, **details)
    if verdict.holds:
        return finding(rule, KIND, Status.NEEDS_DECISION, rule.text, practice.label, **details)
    return finding(rule, KIND, Status.NOT_APPLICABLE, "Its runoff needs no pretreatment.", practice.label, **details)


def _separation(rule: Separation, practice: Feature, facts: Facts, borings: Layer | None) -> Finding:
    subject, details = practice.label, {"place": practice.geometry, "features": [practice]}
    rows, unsure = [], list[str]()
    for row in rule.rows:
        verdict = evaluate(row, facts)
        unsure += verdict.missing
        rows += [row] * (verdict.holds is not False)
        if verdict.holds:
            break
    least_ft, most_ft = min((row.min_ft for row in rows), default=0), max((row.min_ft for row in rows), default=0)
    if not most_ft:
        return finding(
            rule,
            KIND,
            Status.NOT_APPLICABLE,
            f"None is required for {rows[0].title if rows else 'this practice'}.",
            subject,
            **details,
        )
    near = [] if borings is None else borings.near(practice.geometry, rule.boring_within_ft).features
    nearest = min((round(each.geometry.distance(practice.geometry), 2) for each in near), default=0)
    near = [each for each in near if round(each.geometry.distance(practice.geometry), 2) == nearest]
    levels = [
        (each[field], field.removesuffix("_ft"), each)
        for each in near
        for field in ("groundwater_ft", "bedrock_ft")
        if each[field] is not None
    ]
    lacking = [
        f"BORINGS.{field}" for field in ("groundwater_ft", "bedrock_ft") if any(each[field] is None for each in near)
    ]
    lacking += ["BORINGS" if borings is None else f"a boring within {rule.boring_within_ft:g} ft"] * (not near)
    if not levels or practice["bottom_ft"] is None:
        return not_checked(
            rule,
            KIND,
            [*lacking, *["PRACTICES.bottom_ft"] * (practice["bottom_ft"] is None)],
            subject,
            limit=most_ft,
            unit="ft",
            **details,
        )
    level, what, boring = max(levels, key=lambda each: each[:2])
    gap_ft = rounded(practice["bottom_ft"] - level, "ft")
    needed = (
        f"{rows[0].title} needs {most_ft:g} ft"
        if least_ft == most_ft
        else f"it needs {least_ft:g} to {most_ft:g} ft, depending on {listed(tuple(dict.fromkeys(unsure)))}"
    )
    text = (
        f"Its bottom is {figure(abs(gap_ft), 'ft')} {'above' if gap_ft >= 0 else 'below'} {what} in "
        f"{boring.label}; {needed}."
    )
    if gap_ft < least_ft:
        status, missing = Status.NOT_MET, []
    elif gap_ft < most_ft:
        status, missing = Status.NEEDS_DECISION, unsure
    else:
        status, missing = Status.NOT_CHECKED if lacking else Status.MET, lacking
        text = sentences(text, f"This also needs {listed(lacking)}." if lacking else None)
    details["features"] = [practice, boring]
    return finding(
        rule, KIND, status, text, subject, measured=gap_ft, limit=most_ft, unit="ft", missing=missing, **details
    )


def _soil_exemption(
    rule: Rule,
    known: list[Feature],
    poor: list[Feature],
    what: str,
    missing: str,
    boundary: shapely.Geometry,
    **details: Any,
) -> Finding:
    if not known:
        return not_checked(rule, "exemption", [missing])
    if not poor:
        return finding(
            rule, "exemption", Status.NOT_APPLICABLE, f"None of the data for the site shows {what}.", **details
        )
    place = shapes.union(each.geometry for each in poor).intersection(boundary)
    return finding(
        rule,
        "exemption",
        Status.NEEDS_DECISION,
        f"There is {what} at {names(poor)}. {rule.text}",
        place=place,
        features=poor,
        **details,
    )


def judge_infiltration(study: Study, rules: Infiltration, facts: Facts) -> list[Finding]:
    site, boundary = study.site, study.site.boundary
    findings = [judge_target(rules, facts, boundary.area)[0], _storm_share(study, rules, facts)]
    borings = site.layer("BORINGS", site.footprint, rules.separation.boring_within_ft)
    practices = may_infiltrate(study.practices)
    for practice in practices:
        own = with_practice(facts, practice)
        findings += [
            _pretreatment(rules, practice, own),
            _separation(rules.separation, practice, own, borings if site.has("BORINGS") else None),
        ]
    for rule in () if practices else (rules.pretreatment, rules.separation):
        none = finding(rule, KIND, Status.NOT_APPLICABLE, "The plan has no infiltration practice.")
        findings.append(none if site.has("PRACTICES") else not_checked(rule, KIND, ["PRACTICES"]))
    on_site = borings.near(boundary, 0).features
    tested = [each for each in on_site if each["rate_inhr"] is not None]
    limit = rules.slow_soil.less_than_inhr
    slow = [each for each in tested if each["rate_inhr"] < limit]
    slowest = min((each["rate_inhr"] for each in tested), default=None)
    findings.append(
        _soil_exemption(
            rules.slow_soil,
            tested,
            slow,
            f"a measured rate under {limit:g} in/h",
            "BORINGS.rate_inhr",
            boundary,
            measured=slowest,
            limit=limit,
            unit="in/h",
        )
    )
    textured = [each for each in (*on_site, *site.layer("SOILS", boundary.buffer(-0.1))) if each["texture"]]
    fine = [each for each in textured if each["texture"] in rules.fine_soil.textures]
    return [
        *findings,
        _soil_exemption(rules.fine_soil, textured, fine, "a clay or clay loam texture", "BORINGS.texture", boundary),
    ]
