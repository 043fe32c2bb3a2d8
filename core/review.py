"""Judges a study against its rule pack."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date

from .errors import ReviewError, Unavailable
from .facts import Facts, Quantity
from .inputs import values
from .inputs.spec import WATERS
from .progress import step
from .rules import siting
from .rules.applicability import Determined, determine, judge_exemption
from .rules.exclusions import judge_exclusions
from .rules.findings import Finding, set_aside
from .rules.infiltration import judge_infiltration, judge_target
from .rules.obligations import Owed, list_obligations, target_findings
from .rules.protective_areas import encroaching, judge_protective_areas
from .rules.runoff import judge_runoff, judge_sediment
from .study import Study
from .units import rounded


@dataclass(frozen=True)
class Review:
    study: Study
    determined: dict[str, Determined]
    findings: list[Finding]
    facts: Facts
    figures: dict[str, float | None] = field(default_factory=dict)
    obligations: list[Owed] = field(default_factory=list)

    @property
    def quantities(self) -> dict[str, Quantity]:
        return {name: fact for name, fact in self.facts.items() if isinstance(fact, Quantity)}


def applicability(study: Study) -> Review:
    determined, findings = determine(study.pack, study.facts)
    # A trigger's place is the land that it measures.
    work = study.metrics.land.disturbed
    place = study.site.boundary if work.is_empty else work
    findings = [replace(each, place=place) if each.kind == "trigger" else each for each in findings]
    return Review(study, determined, findings, study.facts)


def _holidays(text: str) -> list[date]:
    try:
        return [values.day(part) for part in text.replace(";", ",").split(",") if part.strip()]
    except values.Unrecognised:
        raise ReviewError(f"HOLIDAYS is '{text}', but must be dates as YYYY-MM-DD with commas between.") from None


def _later_quantities(study: Study) -> dict[str, Quantity]:
    """Facts that only a whole review measures."""
    after = study.graded_drainage if study.site.has("PROPOSED_DEM") else study.drainage
    found = {
        "internally_drained_pct": Quantity.unknown(after.missing)
        if isinstance(after, Unavailable)
        else after.internal_pct
    }
    if study.pack.protective_areas:
        sqft = sum(each.shape.area for each in encroaching(study) if each.on_site and not each.inside_water)
        lacking = [
            *study.site.lacking("IMPERVIOUS", *WATERS),
            *study.metrics.facts["impervious_existing_sqft"].missing,
        ]
        found["encroachment_sqft"] = (
            Quantity(sqft or None, sqft, float("inf"), tuple(lacking)) if lacking else Quantity.exactly(sqft)
        )
    return found


def _figures(study: Study) -> dict[str, float | None]:
    pack, earthwork, figures = study.pack, study.earthwork, {}
    measured = not isinstance(earthwork, Unavailable) and earthwork.total.value is not None
    for name in ("cut_cy", "fill_cy"):
        figures[name] = rounded(getattr(earthwork, name), "cy") if measured else None
    if pack.infiltration:
        figures |= judge_target(pack.infiltration, study.facts, study.site.boundary.area)[1]
    return figures


def _distinct(findings: list[Finding]) -> list[Finding]:
    """Two practices may share a name, but two findings may not share an id."""
    seen: Counter[str] = Counter()
    result = []
    for each in findings:
        seen[each.id] += 1
        result.append(each if seen[each.id] == 1 else replace(each, id=f"{each.id}|{seen[each.id]}"))
    return result


def review_site(study: Study) -> Review:
    pack, site, progress, rules = study.pack, study.site, study.progress, study.pack.siting
    holidays = _holidays(site.option("holidays", ""))
    step(progress, 5, "Measuring the site")
    base = applicability(study)
    step(progress, 20, "Finding where the water goes")
    facts = {**study.facts, **_later_quantities(study)}
    under: dict[str, list[Finding]] = {"stormwater_management": [], "erosion_control": []}
    stormwater, erosion = under.values()
    step(progress, 50, "Checking the standards")
    if pack.protective_areas:
        stormwater += judge_protective_areas(study, pack.protective_areas, facts)
    if pack.exclusions:
        stormwater += judge_exclusions(study, pack.exclusions)
    if pack.infiltration:
        stormwater += judge_infiltration(study, pack.infiltration, facts)
    step(progress, 60, "Computing runoff")
    if pack.hydrology:
        stormwater += judge_runoff(study, pack.hydrology)
    for setback in rules.setbacks:
        under[setback.under] += siting.judge_setback(study, setback, facts)
    if rules.access:
        stormwater += siting.judge_access(study, rules.access, facts)
    if rules.hydric_soils:
        stormwater.append(siting.judge_hydric_soils(study, rules.hydric_soils))
    stormwater += [judge_exemption(rule, facts) for rule in rules.technical_exemptions]
    if pack.sediment:
        erosion.append(judge_sediment(study, pack.sediment))
    if rules.steep_slopes:
        erosion.append(siting.judge_steep_slopes(study, rules.steep_slopes))
    if rules.runoff_coefficient:
        erosion.append(siting.report_runoff_coefficient(rules.runoff_coefficient, facts))
    if rules.wetland_acreage:
        erosion.append(siting.report_wetland_acreage(study, rules.wetland_acreage))
    if rules.nearby_waters:
        erosion.append(siting.report_nearby_waters(study, rules.nearby_waters))

    findings = list(base.findings)
    for name, standards in under.items():
        determined = base.determined.get(name)
        findings += (
            standards
            if determined is None or determined.may_apply
            else set_aside(standards, f"{determined.title} is {determined.outcome.replace('_', ' ')}.")
        )
    owed = list_obligations(
        pack, base.determined, facts, site.has, site.project["received_date"], site.project["cost_estimate"], holidays
    )
    return Review(study, base.determined, _distinct(findings + target_findings(owed)), facts, _figures(study), owed)
