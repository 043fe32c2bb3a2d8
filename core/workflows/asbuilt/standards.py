"""Every standard of the pack, judged on the site as built and set beside the approved review.

The approved plan is judged again too, with the inputs that this run has. So what the survey changes is told apart
from what only a surface, a model or the village's layers could show."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ...base.progress import Silent
from ...base.units import listed
from ...casefile.decisions import basis_of, has_changed
from ...casefile.records import FindingEntry
from ...drainage.basins import Basin
from ...drainage.design import Design
from ...drainage.performance import Performance
from ...inputs.needs import NotSupplied, Unavailable
from ...inputs.site import Site
from ...report.approved import Row
from ...report.document import build_document
from ...report.wording import counterparts, status_words
from ...results.plan import as_polygon
from ...results.review import review_site
from ...rules.standards.peak_discharge import PeakDischarge
from ...rules.status import Status
from ...rules.study import Study
from .built_site import WORKS, BuiltSite
from .checks import LEVEL_FT, SIZE_SHARE, Check
from .paving import Paving
from .recorded_design import recorded_design
from .studies import Studies

_FAILS = (Status.NOT_MET, Status.NEEDS_DECISION)


class _Routed(Study):
    """A study whose runoff is that of the approved review, where it cannot work out its own or its own is less."""

    def __init__(self, site: Site, studies: Studies, recorded: Callable[[list[Basin]], Design]) -> None:
        super().__init__(site, studies.plan.pack, Silent(studies.plan.progress))
        self._basin_names, self._recorded, self._is_recorded = studies.basin_names, recorded, False

    @cached_property
    def design(self) -> Design | Unavailable:
        own = super().design
        if isinstance(self.basins, Unavailable) or not self.hydrology:
            return own
        basins = {name: Basin(name, None) for name in self._basin_names} | {each.name: each for each in self.basins}
        recorded = self._recorded(list(basins.values()))
        if not {each.name for each in self.hydrology.storms} <= {each.name for each in recorded.storms}:
            return own
        if isinstance(own, Unavailable) or any(each.needs for each in own.proposed.areas.values()):
            self._is_recorded = True
            return recorded
        for place, each in own.proposed.areas.items():
            if (raised := recorded.proposed.areas.get(place)) and (raised.cn or 0) > (each.cn or 0):
                own.proposed.areas[place] = replace(each, cn=raised.cn, storms=raised.storms)
        return own

    @cached_property
    def performance(self) -> Performance | Unavailable:
        """The record holds no covers, which the average year needs."""
        return NotSupplied("SUBWATERSHEDS") if self.design and self._is_recorded else super().performance


def _is_same(old: FindingEntry | None, new: FindingEntry) -> bool:
    return old is not None and not has_changed(basis_of(old), new) and old["missing"] == new["missing"]


def _worsening(old: FindingEntry, new: FindingEntry) -> Status | None:
    """Of a finding that fails, or is for the engineer, as it was before."""
    status = Status(new["status"])
    if old["measured"] is None or new["measured"] is None:
        return None if old["explanation"] == new["explanation"] else Status.NEEDS_DECISION
    was, now = (abs((each["measured"] or 0) - (each["limit"] or 0)) for each in (old, new))
    slack = (LEVEL_FT if new["unit"] == "ft" else SIZE_SHARE * was) + 1e-6
    works = [{(one["layer"], one["id"]) for one in each["features"] if one["layer"] in WORKS} for each in (old, new)]
    is_wider = (new["area_sqft"] or 0) > (1 + SIZE_SHARE) * (old["area_sqft"] or 0) or len(works[1]) > len(works[0])
    # A figure that is in doubt may lie on either side of its limit, so a move either way may be for the worse.
    is_two_sided = status is Status.NEEDS_DECISION and bool(new["limit"])
    return status if is_wider or (abs(now - was) if is_two_sided else now - was) > slack else None


def _raised(old: FindingEntry | None, again: FindingEntry | None, new: FindingEntry) -> Status | None:
    """What the survey makes of a finding, if that is no pass. `again` is the approved plan's with this run's inputs."""
    status, earlier = Status(new["status"]), [each for each in (old, again) if each]
    if _is_same(again, new):
        return None
    if status in _FAILS:
        # Either may differ from it only by resting on other inputs.
        if alike := [_worsening(each, new) for each in earlier if each["status"] == status]:
            return alike[0] if all(alike) else None
        return None if old and old["status"] == Status.NOT_MET else status
    if status is Status.NOT_CHECKED:
        if again is None or again["status"] != status:
            return None if old and old["status"] == status else status
        return status if old and old["status"] != status and set(new["missing"]) - set(again["missing"]) else None
    # A duty that is new, or an exemption that is lost, may bring standards that the plan was never held to.
    is_lost = new["kind"] == "exemption" and status is Status.NOT_APPLICABLE
    before = (Status.MET, Status.NEEDS_DECISION) if is_lost else (Status.NOT_TRIGGERED, Status.NOT_CHECKED)
    has_turned = (is_lost or status is Status.TRIGGERED) and all(each["status"] in before for each in earlier)
    return Status.NEEDS_DECISION if earlier and has_turned else None


def _rule(finding: FindingEntry) -> tuple[str, str]:
    return finding["citation"], finding["kind"]


@dataclass
class Judged:
    checks: list[Check] = field(default_factory=list)
    # Findings of the approved review, each with its title, citation and a note.
    not_checked_again: list[Row] = field(default_factory=list)
    no_worse: list[Row] = field(default_factory=list)


def _row(finding: FindingEntry, note: str) -> Row:
    return {"id": finding["id"], "title": finding["title"], "citation": finding["citation"], "note": note}


def judge_as_built(studies: Studies, site: BuiltSite, parts: list[Row], paving: Paving) -> Judged:
    approved, recorded = studies.approved.document, partial(recorded_design, studies, parts=parts)
    plan = build_document(review_site(_Routed(studies.plan.site, studies, recorded)), [], "")
    review = review_site(_Routed(site, studies, partial(recorded, paving=paving)))
    built = build_document(review, [], "")
    agains = {each["id"]: each for each in plan["findings"]}
    olds = counterparts(approved, built) | counterparts(approved, plan)
    # Routing holds these to the approved rates, storm by storm.
    routed = {(each.citation, each.kind) for each in review.pack.standards_of(PeakDischarge)}
    routed &= {_rule(each) for each in approved["findings"] if each["status"] != Status.NOT_APPLICABLE}
    unchecked = {_rule(each) for each in plan["findings"] if each["status"] == Status.NOT_CHECKED}
    found, news, raised = Judged(), dict[str, FindingEntry](), set[object]()
    for new, finding in zip(built["findings"], review.findings):
        old, again, place = olds.get(new["id"]), agains.get(new["id"]), finding.verdict.place
        if old:
            news[old["id"]] = new
        status = None if _rule(new) in routed else _raised(old, again, new)
        if status is None or (status is Status.NOT_CHECKED and not again and _rule(new) in unchecked):
            continue
        raised |= {_rule(new), old and old["id"]}
        was = old["measured"] if old and old["unit"] == new["unit"] else None
        place = None if place is None or place.is_empty else as_polygon(place)
        start = Check("standard", new["title"], status, "", was, new["measured"], new["unit"], new["citation"], place)
        said = f"At approval: {status_words(old).lower()}." if old else "The approved review has no such finding."
        found.checks.append(start.gives(status, new["explanation"], said))
    lacking = {
        each["layer"]: f"the village's {each['layer']}" if each.get("whose") == "village" else each["layer"]
        for each in approved["provenance"]["inputs"]
        if each.get("whose") == "village"
        or not (each["layer"] in site.surveyed if each["layer"] in WORKS else site.has(each["layer"]))
    }
    for old in approved["findings"]:
        now = news.get(old["id"])
        if old["id"] in raised or _rule(old) in routed or (not now and _rule(old) in raised):
            continue
        read = [each["layer"] for each in old["evidence"]["layers"]] if "evidence" in old else list(lacking)
        if old["status"] == Status.NOT_CHECKED and (not now or now["status"] in (*_FAILS, Status.NOT_CHECKED)):
            found.not_checked_again.append(_row(old, "It was not checked at approval either."))
        elif lacked := [lacking[name] for name in read if name in lacking]:
            found.not_checked_again.append(_row(old, f"It rests on {listed(lacked)}, which this check lacks."))
        elif not now or old["status"] != now["status"] == agains.get(now["id"], old)["status"]:
            found.not_checked_again.append(_row(old, "The copy of the approved plan does not give it again."))
        elif now["status"] == Status.NOT_CHECKED:
            found.not_checked_again.append(_row(old, f"It needs {listed(now['missing'])}."))
        else:
            found.no_worse.append(_row(old, status_words(now)) | {"status": now["status"]})
    return found
