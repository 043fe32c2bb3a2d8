"""Judges a study against its rule pack, and gives a finished Review: data that the report only reads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import shapely

from ..base.progress import step
from ..drainage.design import Design
from ..drainage.model.account import account_of
from ..drainage.performance import Performance
from ..drainage.runoff import Catchment
from ..inputs.facts import Facts, Quantity
from ..inputs.frame import Frame
from ..inputs.needs import Unavailable
from ..inputs.notes import Notes
from ..inputs.spec import LAYERS, WATERS
from ..land.geometry.exclusions import ExclusionZones
from ..land.geometry.plausibility import doubt_implausible
from ..land.geometry.water_classes import Widths
from ..rules import applicability as determinations
from ..rules.applicability import Determined
from ..rules.calendars import holidays_of
from ..rules.disputes import held_to_base
from ..rules.obligations import TARGET, Owed, list_obligations, target_verdicts
from ..rules.packs.pack import USUAL_FT_PER_INCH, Pack
from ..rules.standard import Figures, Standard, apply
from ..rules.study import Study
from ..rules.status import Finding, LayerRead, Verdict
from . import Table
from .plan import Plan, base_differences, plan_of
from .review_layers import review_layers

_SECTION_OF_KIND = {
    determinations.TRIGGER: determinations.TRIGGERS,
    determinations.OFFICIAL: determinations.TRIGGERS,
    determinations.EXEMPTION: determinations.EXEMPTIONS,
    TARGET: "Other targets",
}
# What the maps would mislead without.
_MAPPED = (*WATERS, "WELLS", "KARST", "DEM")
Judged = tuple[Verdict, Standard[Any] | None]


@dataclass(frozen=True, kw_only=True)
class Review:
    pack: Pack
    name: str
    project: dict[str, Any]
    frame: Frame
    boundary: shapely.Geometry
    disturbed: shapely.Geometry
    facts: Facts
    determined: dict[str, Determined]
    findings: list[Finding]
    notes: Notes
    provenance: dict[str, Any]
    # The rest is only in a whole review.
    figures: Figures = field(default_factory=dict)
    obligations: list[Owed] = field(default_factory=list)
    layers: dict[str, Table] = field(default_factory=dict)
    plan: Plan = field(default_factory=Plan)
    catchments: list[Catchment] = field(default_factory=list)
    design: Design | None = None
    performance: Performance | None = None
    # What was read from the applicant's HydroCAD project.
    model: dict[str, Any] | None = None
    not_supplied: tuple[str, ...] = ()
    distribution: str | None = None
    kettle_runoff_in: float | None = None
    # Whether the pack has protective areas or exclusions to draw.
    has_constraints: bool = False
    max_ft_per_inch: float = USUAL_FT_PER_INCH

    @property
    def quantities(self) -> dict[str, Quantity]:
        return {name: fact for name, fact in self.facts.items() if isinstance(fact, Quantity)}


def _read(study: Study, names: Iterable[str]) -> tuple[LayerRead, ...]:
    site, found = study.site, []
    for name in dict.fromkeys(names):
        if site.is_opened(name) or name not in (*LAYERS, *site.rasters):
            count = site.count(name) if name in LAYERS and site.has(name) else None
            found.append(LayerRead(name, site.has(name), count))
    return tuple(found)


def _findings(study: Study, judged: Sequence[Judged]) -> list[Finding]:
    """Two practices may share a name, but two findings may not share an id."""
    uses: Counter[str] = Counter()
    taken, findings = set[str](), []
    for verdict, standard in judged:
        name = unique = "|".join(filter(None, (verdict.rule.citation, verdict.subject)))
        while unique in taken:
            uses[name] += 1
            unique = f"{name}|{uses[name] + 1}"
        taken.add(unique)
        kind = verdict.kind or (standard.kind if standard else "")
        section = standard.section if standard and kind == standard.kind else _SECTION_OF_KIND[kind]
        own = verdict.rule.id or verdict.rule.title
        rule_id = own if standard is None or verdict.rule is standard else f"{standard.id}: {own}"
        under = getattr(standard or verdict.rule, "under", None)
        findings.append(Finding(unique, rule_id, kind, section, verdict, _read(study, verdict.layers), under))
    return findings


def _determine(study: Study) -> tuple[dict[str, Determined], list[Judged]]:
    doubt_implausible(study.site)
    determined, verdicts = determinations.determine(study.pack, study.facts)
    # A trigger's place is the land that it measures.
    work = study.metrics.disturbed
    place = study.site.boundary if work.is_empty else work
    placed = (replace(each, place=place) if each.kind == determinations.TRIGGER else each for each in verdicts)
    return determined, [(each, None) for each in placed]


def _finished(study: Study, determined: dict[str, Determined], judged: Sequence[Judged]) -> Review:
    site = study.site
    return Review(
        pack=study.pack,
        name=site.name,
        project=site.project,
        frame=site.frame,
        boundary=site.boundary,
        disturbed=study.metrics.disturbed,
        facts=study.facts,
        determined=determined,
        findings=_findings(study, judged),
        notes=site.notes,
        provenance={"whitebox_tools": study.whitebox_version, **site.provenance()},
    )


def applicability(study: Study) -> Review:
    return _finished(study, *_determine(study))


def _cut_and_fill(study: Study) -> Figures:
    earthwork = study.terrain.earthwork
    if isinstance(earthwork, Unavailable) or earthwork.total.value is None:
        return {"cut_cy": None, "fill_cy": None}
    return {"cut_cy": round(float(earthwork.cut_cy), 1), "fill_cy": round(float(earthwork.fill_cy), 1)}


def review_site(study: Study) -> Review:
    pack, site, progress = study.pack, study.site, study.progress
    holidays = holidays_of(site.option("holidays"))
    step(progress, 5, "Measuring the site")
    # First, as it may put a layer in doubt.
    differences = base_differences(study)
    determined, judged = _determine(study)
    step(progress, 20, "Finding where the water goes")
    later = ["internally_drained_pct", *(["encroachment_sqft"] if pack.standards_of(Widths) else [])]
    facts = {**study.facts, **{name: study.facts[name] for name in later}}
    figures, standards = _cut_and_fill(study), pack.standards_of(Standard)
    for done, standard in enumerate(standards):
        step(progress, 50 + 18 * done / len(standards), f"Checking: {standard.title}")
        verdicts, own_figures = apply(standard, study)
        verdicts = held_to_base(verdicts, standard, study)
        if (governing := determined.get(standard.under or "")) and not governing.may_apply:
            verdicts = [each.set_aside(governing.in_short) for each in verdicts]
        judged += [(each, standard) for each in verdicts]
        figures = own_figures | figures
    received, cost = site.project["received_date"], site.project["cost_estimate"]
    owed = list_obligations(pack, determined, study.facts, site.is_from_applicant, received, cost, holidays)
    checked = {verdict.rule.citation for verdict, standard in judged if standard and standard.kind == TARGET}
    judged += [(each, None) for each in target_verdicts(owed) if each.rule.citation not in checked]
    step(progress, 70, "Drawing the layers")
    layers, not_supplied = review_layers(study), site.lacking(*_MAPPED)
    return replace(
        _finished(study, determined, judged),
        facts=facts,
        figures=figures,
        obligations=owed,
        layers=layers | {"base_differences": differences},
        plan=plan_of(study, [row["geometry"] for row in layers["subwatersheds"].rows]),
        catchments=[] if isinstance(study.routing.catchments, Unavailable) else study.routing.catchments,
        design=None if isinstance(study.routing.design, Unavailable) else study.routing.design,
        performance=None if isinstance(study.routing.performance, Unavailable) else study.routing.performance,
        model=account_of(study.model, study.model_differences + study.model_contradictions) if study.model else None,
        not_supplied=not_supplied,
        distribution=site.option("distribution", pack.hydrology.distribution) if pack.hydrology else None,
        kettle_runoff_in=study.kettle_runoff_in,
        has_constraints=bool(pack.standards_of(Widths) or pack.standards_of(ExclusionZones)),
        max_ft_per_inch=pack.max_ft_per_inch(study.facts),
    )
