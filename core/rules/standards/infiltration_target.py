"""The share of the pre-development infiltration that a site must keep, from a table."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import WrongKey
from ...base.units import rounded
from ...drainage.performance import Performance, Range
from ...inputs.facts import Facts
from ...inputs.needs import Need, Needs, Unavailable
from ...land.geometry.practices import may_infiltrate
from ..annual_claims import Annual, claimed, judge_annual
from ..evidence import weighed
from ..packs.conditions import Condition, evaluate, quantity
from ..phrases import Phrase
from ..standard import Figures, Standard
from ..study import Study
from ..tested import is_near, stated
from ..verdicts import Status, Verdict, not_checked, worst
from .design_rate import DesignRate, slowest_boring
from .infiltration_exclusions import InfiltrationExclusions
from .routing_doubts import baseline_doubts, year_doubts

_ROW = Phrase(
    "{row.title}: infiltrate {row.infiltrate_pct:g}% of the pre-development volume; no more than {cap:area} "
    "({row.area_cap_pct:g}% of the site) can be required for that",
    "infiltrate {row.infiltrate_pct:g}% of the pre-development volume, as a site that is {row.title}; no more than "
    "{cap:area} ({row.area_cap_pct:g}% of the site) need be given to that",
)
_AREA = Phrase("The effective infiltration area that earns credit is {sqft:area}.")
_AT_CAP = Phrase("That is all that can be required, so decide whether the shortfall stands.", "")
_EXCLUDED = Phrase("{names:list} earns no credit, as it lies in an exclusion.")
_UNSETTLED = Phrase("The credit of {names:list} is not settled: see its exclusions and its design rate.", "")
_ROWS = Phrase(
    "Connected impervious area is {share} of the site. The row is {rows:or}.",
    "Connected impervious area is {share} of the site. The plan must {rows:or}.",
)


@dataclass(frozen=True, kw_only=True)
class InfiltrationRow(Condition):
    """A row of the table, with the condition under which it holds."""

    title: Annotated[str, "the row in words; an extending pack merges rows by it"]
    id: Annotated[str, "tells apart two rows of one title"] = ""
    infiltrate_pct: Annotated[float, "the share of the pre-development volume"]
    area_cap_pct: Annotated[float, "the most of the site that can be required for it"]

    def cap_sqft(self, site_sqft: float) -> float:
        return rounded(site_sqft * self.area_cap_pct / 100, "sq ft")


def uncredited(study: Study) -> tuple[list[str], list[str]]:
    """The practices whose infiltration earns no credit, and those of which that is not known."""
    excluded, unsettled = [], []
    for practice in (each for each in study.practices if may_infiltrate([each]) or each["rate_inhr"]):
        statuses = [
            weighed(verdict, study.site).status
            for rules in study.in_force(InfiltrationExclusions)
            for verdict in rules.judge_practice(practice, rules.measure(study), study.all_facts)
        ]
        for rule in study.in_force(DesignRate):
            boring = slowest_boring(study, practice, rule.boring_within_ft)
            if boring is None:
                statuses.append(Status.NOT_CHECKED)
            elif (practice["rate_inhr"] or 0) > boring["rate_inhr"]:
                statuses.append(Status.NEEDS_DECISION)
        if worst(statuses) is Status.NOT_MET:
            excluded.append(practice.label)
        elif worst(statuses) is Status.NEEDS_DECISION or (
            worst(statuses) is Status.NOT_CHECKED and not study.site.boundary.is_empty
        ):
            unsettled.append(practice.label)
    return excluded, unsettled


def our_infiltration(study: Study, performance: Performance) -> tuple[Range | None, Needs]:
    """A missing rate or soil gives no figure."""
    rate = Need("PRACTICES", "rate_inhr")
    lacks_rate = any(
        rate in each.needs and each.feature and may_infiltrate([each.feature]) for each in performance.practices
    )
    needs = (*performance.needs_before, *([rate] if lacks_rate else []))
    return None if needs else performance.infiltration_pct(*uncredited(study)), needs


@dataclass(frozen=True)
class Infiltration:
    site_sqft: float
    annual: Annual
    excluded: list[str]
    unsettled: list[str]
    effective_sqft: float | None


@dataclass(frozen=True, kw_only=True)
class InfiltrationTarget(Standard[Infiltration]):
    """Picks the row of an infiltration table, and holds the applicant's figure to it and to our range for the
    [average year](average-year.md)."""

    type_name = "infiltration_target"
    kind, section = "infiltration", "Infiltration"
    reads = ("IMPERVIOUS", "PRACTICES", "STAGE_AREAS", "OUTLET_DEVICES", "SUBWATERSHEDS", "SOILS", "CLAIMS")

    rows: Annotated[tuple[InfiltrationRow, ...], "the table"]

    def check(self) -> None:
        if not self.rows:
            raise WrongKey("rows", "needs at least one row")

    def measure(self, study: Study) -> Infiltration:
        site, performance, (excluded, unsettled) = study.site, study.performance, uncredited(study)
        claim = claimed(site, "infiltration_pct")
        if isinstance(performance, Unavailable):
            return Infiltration(
                site.boundary.area, Annual(claim, None, None, performance.needs), excluded, unsettled, None
            )
        ours, needs = our_infiltration(study, performance)
        if site.lacking("PRACTICES") and not performance.practices:
            ours, needs = None, (*needs, Need("PRACTICES"))
        has_none = ours is not None and not any(each.may_infiltrate for each in performance.practices)
        credited = [
            each.effective_sqft or 0
            for each in performance.practices
            if each.place.name not in (*excluded, *unsettled) and each not in performance.idle
        ]
        doubts = (*year_doubts(study, performance), *baseline_doubts(study))
        annual = Annual(claim, ours, performance, needs, has_none, doubts)
        return Infiltration(site.boundary.area, annual, excluded, unsettled, sum(credited))

    def _against_row(self, start: Verdict, row: InfiltrationRow, measured: Infiltration) -> Verdict:
        annual, remarks = measured.annual, []
        if measured.effective_sqft is not None and annual.ours:
            remarks.append(_AREA(sqft=measured.effective_sqft))
        if measured.excluded:
            remarks.append(_EXCLUDED(names=measured.excluded))
        if measured.unsettled and annual.ours and annual.ours.low < row.infiltrate_pct:
            annual = replace(annual, doubts=(*annual.doubts, _UNSETTLED(names=measured.unsettled)))
        verdict = judge_annual(start.gives(start.status, *remarks), annual, row.infiltrate_pct)
        is_at_cap = (measured.effective_sqft or 0) >= row.cap_sqft(measured.site_sqft)
        return (
            verdict.gives(Status.NEEDS_DECISION, _AT_CAP())
            if is_at_cap and verdict.status is Status.NOT_MET
            else verdict
        )

    def _possible(self, facts: Facts) -> tuple[list[InfiltrationRow], Needs]:
        truths = [(row, evaluate(row, facts)) for row in self.rows]
        needs = tuple(need for _, truth in truths for need in truth.needs)
        return [] if Need("IMPERVIOUS") in needs else [row for row, truth in truths if truth.holds is not False], needs

    def judge(self, measured: Infiltration, facts: Facts) -> list[Verdict]:
        site_sqft = measured.site_sqft
        (rows, needs), connected = self._possible(facts), quantity(facts, "connected_impervious_pct")
        if not rows:
            return [not_checked(self, needs or [Need("RULE_PACK", words="a row that fits")])]
        limits = [limit for row in self.rows for _, limit in row.comparisons() if not isinstance(limit, str)]
        demands = [_ROW(row=row, cap=site_sqft * row.area_cap_pct / 100) for row in rows]
        is_settled = len(rows) == 1
        verdict = Verdict(
            self,
            Status.NEEDS_DECISION,
            [_ROWS(share=stated(connected, "%"), rows=demands)],
            measured=None if connected.value is None else rounded(connected.value, "%"),
            unit="%",
            near=any(is_near(connected.value, limit) for limit in limits),
            needs=() if is_settled else needs,
            is_target=is_settled,
            area_sqft=rows[0].cap_sqft(site_sqft) if is_settled else None,
        )
        return [self._against_row(verdict, rows[0], measured) if is_settled else verdict]

    def figures(self, measured: Infiltration, facts: Facts) -> Figures:
        site_sqft, ours = measured.site_sqft, measured.annual.ours
        rows = self._possible(facts)[0]
        row = rows[0] if len(rows) == 1 else None
        return {
            "infiltration_target_pct": row.infiltrate_pct if row else None,
            "infiltration_area_cap_sqft": row.cap_sqft(site_sqft) if row else None,
            "infiltration_pct_low": ours.low if ours else None,
            "infiltration_pct_high": ours.high if ours else None,
            "infiltration_pct_claimed": measured.annual.claim,
            "effective_infiltration_sqft": measured.effective_sqft and rounded(measured.effective_sqft, "sq ft"),
        }
