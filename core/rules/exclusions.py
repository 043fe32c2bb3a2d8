"""Checks each infiltration practice against the exclusions that cover its runoff."""

from dataclasses import dataclass

from ..facts import Facts
from ..geometry import shapes
from ..geometry.exclusions import WATER_TABLE, Zone
from ..geometry.practices import INFILTRATING
from ..inputs.layer import Feature
from ..ordinances.pack import Exclusions, SourceAreaExclusion
from ..study import Study
from ..units import area, figure, listed, rounded
from .conditions import Verdict, evaluate, with_practice
from .findings import Finding, Status, finding, names, not_checked, worst

KIND = "exclusion"
_NO_CREDIT = "Infiltration there earns no credit."


@dataclass(frozen=True)
class CheckedPractice:
    status: Status
    citation: str
    explanation: str


def may_infiltrate(practices: list[Feature]) -> list[Feature]:
    return [each for each in practices if each["kind"] in (*INFILTRATING, None)]


def _distances(practice: Feature, zones: list[Zone]) -> list[tuple[float, Zone]]:
    pairs = ((rounded(practice.geometry.distance(zone.feature.geometry), "ft"), zone) for zone in zones)
    return sorted(pairs, key=lambda pair: (pair[0], pair[1].reason))


def _inside(practice: Feature, covered: Verdict) -> tuple[Status, tuple[str, ...]]:
    """The status of a practice that lies in a zone, and what would settle it."""
    missing = (*covered.missing, *(("PRACTICES.kind",) if practice["kind"] is None else ()))
    return Status.NEEDS_DECISION if missing else Status.NOT_MET, missing


def _wells(rules: Exclusions, practice: Feature, zones: list[Zone], facts: Facts, supplied: bool) -> Finding:
    rule, covered, subject = rules.wells, evaluate(rules.wells.covers, facts), practice.label
    details = {"place": practice.geometry, "features": [practice]}
    if covered.holds is False:
        return finding(
            rule,
            KIND,
            Status.NOT_APPLICABLE,
            f"The well distances do not cover this runoff. They cover {rule.applies_to}.",
            subject,
            **details,
        )
    if not supplied:
        return not_checked(rule, KIND, ["WELLS"], subject, **details)
    wells = _distances(practice, zones)
    within = [pair for pair in wells if pair[0] <= pair[1].distance_ft]
    doubtful = [pair for pair in wells if pair[1].feature["kind"] is None and pair[0] <= rule.community_ft]
    if not wells:
        return finding(rule, KIND, Status.MET, f"No well lies within {rule.community_ft:g} ft.", subject, **details)
    distance_ft, zone = (
        within
        or doubtful
        or sorted(
            wells, key=lambda pair: pair[0] - (pair[1].distance_ft if pair[1].feature["kind"] else rule.community_ft)
        )
    )[0]
    kind = zone.feature["kind"]
    limit_ft = zone.distance_ft if within or kind else rule.community_ft
    details |= {"measured": distance_ft, "limit": limit_ft, "unit": "ft", "features": [practice, zone.feature]}
    text = f"It is {figure(distance_ft, 'ft')} from a {f'{kind} well' if kind else 'well of unknown kind'}"
    if within:
        status, missing = _inside(practice, covered)
        doubt = f" Whether that covers its runoff depends on {listed(missing)}." if missing else f" {_NO_CREDIT}"
        return finding(
            rule,
            KIND,
            status,
            f"{text}, within the {limit_ft:g} ft exclusion.{doubt}",
            subject,
            missing=missing,
            **details,
        )
    if doubtful:
        text += (
            f": excluded if that is a community well ({rule.community_ft:g} ft), but not if it is private "
            f"({rule.private_ft:g} ft)."
        )
        return finding(
            rule, KIND, Status.NEEDS_DECISION, text, subject, missing=["WELLS.kind", *covered.missing], **details
        )
    return finding(rule, KIND, Status.MET, f"{text}, outside the {limit_ft:g} ft exclusion.", subject, **details)


def _karst_feature(rules: Exclusions, practice: Feature, distance_ft: float, zone: Zone) -> Finding:
    rule, gradient = rules.karst, zone.gradient
    text, limit_ft = f"It is {figure(distance_ft, 'ft')} from a karst feature", rule.upgradient_ft
    status, missing = _inside(practice, Verdict(True))
    in_reach = practice.geometry.intersection(shapes.buffer(zone.feature.geometry, rule.upgradient_ft + 0.02))
    settled = gradient is not None and gradient.basis == WATER_TABLE
    if distance_ft <= rule.around_ft:
        text, limit_ft = (
            f"{text}, within the {rule.around_ft:g} ft that apply in every direction. {_NO_CREDIT}",
            rule.around_ft,
        )
    elif distance_ft > rule.upgradient_ft:
        status, missing, text = Status.MET, (), f"{text}, beyond {rule.upgradient_ft:g} ft."
    elif gradient and settled and in_reach.intersects(gradient.higher):
        text = f"{text}, and upgradient of it by the water table. {_NO_CREDIT}"
    elif gradient and settled and not in_reach.intersects(gradient.unknown):
        status, missing, limit_ft, text = (
            Status.MET,
            (),
            rule.around_ft,
            f"{text}, and downgradient of it by the water table.",
        )
    else:
        hint = (
            ""
            if not gradient or settled
            else (
                f" The ground there is {'higher' if in_reach.intersects(gradient.higher) else 'lower'}, but "
                "groundwater may not follow it."
            )
        )
        status, missing, text = (
            Status.NEEDS_DECISION,
            ("WATER_TABLE",),
            f"{text}, and is excluded if it lies upgradient.{hint}",
        )
    return finding(
        rule,
        KIND,
        status,
        text,
        practice.label,
        measured=distance_ft,
        limit=limit_ft,
        unit="ft",
        missing=missing,
        place=practice.geometry,
        features=[practice, zone.feature],
    )


def _karst(rules: Exclusions, practice: Feature, zones: list[Zone], supplied: bool) -> Finding:
    details = {"place": practice.geometry, "features": [practice]}
    if not supplied:
        return not_checked(rules.karst, KIND, ["KARST"], practice.label, **details)
    each = [_karst_feature(rules, practice, *pair) for pair in _distances(practice, zones)]
    if not each:
        return finding(
            rules.karst,
            KIND,
            Status.MET,
            f"No karst feature lies within {rules.karst.upgradient_ft:g} ft.",
            practice.label,
            **details,
        )
    return min(each, key=lambda one: list(Status).index(one.status))


def _source_area(rule: SourceAreaExclusion, practice: Feature, zones: list[Zone], facts: Facts) -> Finding | None:
    under = [
        zone
        for zone in zones
        if zone.reason in (rule.kind, "unknown")
        and zone.shape.intersection(practice.geometry).area > shapes.SLIVER_SQFT
    ]
    covered = evaluate(rule.covers, facts)
    if not under or covered.holds is False:
        return None
    status, missing = _inside(practice, covered)
    doubt = evaluate(rule.needs_decision_when, facts) if rule.needs_decision_when else Verdict(False)
    unknown = ("SOURCE_AREAS.kind",) * all(zone.reason == "unknown" for zone in under)
    if unknown or doubt.holds is not False:
        status, missing = Status.NEEDS_DECISION, (*missing, *doubt.missing, *unknown)
    place = shapes.overlap(shapes.union(zone.shape for zone in under), practice.geometry)
    text = (
        f"{area(place.area)} of it lie in {'a source area of unknown kind' if unknown else 'such an area'}. "
        f"The exclusion covers {rule.applies_to}."
    )
    return finding(
        rule,
        KIND,
        status,
        text,
        practice.label,
        measured=rounded(place.area, "sq ft"),
        unit="sq ft",
        missing=missing,
        place=place,
        features=[practice, *(zone.feature for zone in under)],
    )


def check_practice(study: Study, rules: Exclusions, practice: Feature) -> list[Finding]:
    facts, site, zones = with_practice(study.stated_facts, practice), study.site, study.zones
    return [
        _wells(rules, practice, [zone for zone in zones if zone.feature.layer == "WELLS"], facts, site.has("WELLS")),
        _karst(rules, practice, [zone for zone in zones if zone.reason == "karst"], site.has("KARST")),
        *filter(None, (_source_area(rule, practice, zones, facts) for rule in rules.source_areas)),
    ]


def checked_practices(study: Study, rules: Exclusions) -> list[CheckedPractice]:
    checked = []
    for practice in study.practices:
        if not may_infiltrate([practice]):
            checked.append(
                CheckedPractice(Status.NOT_APPLICABLE, rules.citation, "It is not an infiltration practice.")
            )
            continue
        findings = check_practice(study, rules, practice)
        findings += [not_checked(rules, KIND, [name]) for name in study.site.lacking("SOURCE_AREAS")]
        status = worst(each.status for each in findings)
        deciding = [each for each in findings if each.status is status]
        citation = rules.citation if status is Status.MET else "; ".join(each.citation for each in deciding)
        checked.append(CheckedPractice(status, citation, " ".join(each.explanation for each in deciding)))
    return checked


def judge_exclusions(study: Study, rules: Exclusions) -> list[Finding]:
    site, practices = study.site, may_infiltrate(study.practices)
    findings = [each for practice in practices for each in check_practice(study, rules, practice)]
    layers = [(rules.wells, "WELLS"), (rules.karst, "KARST"), *((rule, "SOURCE_AREAS") for rule in rules.source_areas)]
    for rule, layer in layers:
        if any(each.citation == rule.citation for each in findings):
            continue
        own = [zone for zone in study.zones if zone.rule in (rule, rules) and zone.feature.layer == layer]
        place = shapes.overlap(shapes.union(zone.shape for zone in own), site.boundary)
        if missing := site.lacking(layer, *["PRACTICES"] * bool(own)):
            findings.append(not_checked(rule, KIND, missing, place=place))
        elif not own:
            findings.append(finding(rule, KIND, Status.NOT_APPLICABLE, "There are none on or near the site."))
        elif getattr(rule, "follows_runoff", False) and any(each["source"] != "roof" for each in practices):
            text = (
                f"No practice lies on {names(zone.feature for zone in own)}, but its runoff earns no credit "
                "anywhere. Confirm that it drains to no infiltration practice."
            )
            findings.append(
                finding(rule, KIND, Status.NEEDS_DECISION, text, place=place, features=[zone.feature for zone in own])
            )
        else:
            text = f"It covers {area(place.area)} of the site; no infiltration practice that it applies to lies there."
            findings.append(finding(rule, KIND, Status.MET if practices else Status.NOT_APPLICABLE, text, place=place))
    return findings
