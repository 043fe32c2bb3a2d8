"""The storms routed through what was built, against the approved allowed rates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...casefile.records import FindingEntry
from ...drainage.basins import Basin
from ...drainage.design import Design
from ...drainage.discharges import Discharge
from ...drainage.network import Kind, Place
from ...drainage.releases import Release, releases
from ...report.approved import Row
from ...rules.phrases import say
from ...rules.standards.peak_discharge import PeakDischarge
from ...rules.standards.routing_doubts import AtPoint, doubts_at, rate_doubts, untested
from ...rules.status import Status
from .basins import datum_doubt
from .checks import PATCH_SQFT, Check
from .outlets import assumptions_changed, gaps_in
from .paving import Paving
from .recorded_design import recorded_design, undrained
from .studies import Studies, unsurveyed

# The recorded times and areas are rounded.
_AGAIN_SHARE, _AGAIN_CFS = 0.005, 0.005


def _as_routed(old: Basin, new: Basin) -> Basin:
    """A wet pond fills to its outlet, wherever its water stood on the day of the survey."""
    if not new.pond or (outlet_ft := new.pond.lowest_outlet_ft) is None:
        return new
    water_ft = old.pond.normal_water_ft if old.pond else old.practice and old.practice["normal_water_ft"]
    if water_ft is None and new.pond.normal_water_ft is None:
        return new
    was_ft = old.pond and old.pond.lowest_outlet_ft
    under_ft = max(was_ft - water_ft, 0) if was_ft and water_ft else 0
    pool_ft = max(outlet_ft - under_ft, -math.inf if new.pond.normal_water_ft is None else new.pond.normal_water_ft)
    return replace(new, pond=replace(new.pond, normal_water_ft=min(pool_ft, new.pond.last_stage_ft)))


def _has_stone(basin: Basin) -> bool:
    return basin.pond is not None and any(min(part.voids) < 1 for part in basin.pond.parts)


def _peaks(design: Design, discharge: Discharge) -> dict[str, Release]:
    return {each.storm.name: each for each in releases(design, discharge, [])}


@dataclass
class Routing:
    studies: Studies
    paving: Paving
    again: Design
    built: Design

    @staticmethod
    def of(studies: Studies, parts: list[Row], paving: Paving) -> "Routing":
        old = [studies.planned(name) for name in studies.basin_names]
        new = [_as_routed(each, studies.built(each.name)) for each in old]
        return Routing(
            studies, paving, recorded_design(studies, old, parts), recorded_design(studies, new, parts, paving)
        )

    def _unrepeated(self, name: str, rows: list[Row]) -> Iterator[str]:
        """Where the plan's basins are not on record, the flows without them must still come out as approved."""
        discharge = next((each for each in self.again.discharges if each.name == name), None)
        peaks = _peaks(self.again, discharge) if discharge else {}
        has_ponds = discharge and all(each.pond for each in self.again.basins_above(*discharge.proposed))
        for row in rows:
            for figure in ("uncontrolled_cfs", *["proposed_cfs"] * bool(has_ponds and row["proposed_cfs"] is not None)):
                was, now = row[figure], getattr(peaks.get(row["storm"]), figure, None)
                if was is None or now is None or not math.isclose(was, now, rel_tol=_AGAIN_SHARE, abs_tol=_AGAIN_CFS):
                    yield f"Routing the approved plan again does not give its figure for the {row['storm']} storm."
                    return

    def _unroutable(self, basin: Basin) -> Iterator[str]:
        if doubt := datum_doubt(self.studies, basin.name):
            yield doubt
        elif not basin.pond:
            yield unsurveyed(basin)
        else:
            yield from gaps_in(self.studies, basin.name)
            if _has_stone(self.studies.planned(basin.name)) and not _has_stone(basin):
                yield f"The survey gives no voids for {basin.name}, so its stone would count as open water."
            place = Place(Kind.BASIN, basin.name)
            ways = [each.outflow for each in self.built.proposed.links if each.source == place]
            used = {each.drains_to for each in basin.pond.outlets}
            if len(set(ways)) < len(ways) or used - {*ways, *([] if ways else [""])}:
                yield f"The outlets of {basin.name} do not drain where the approved ones did. Review it as a new plan."
            if not used and not self.studies.survey.site.has("OUTLET_DEVICES"):
                yield f"The survey does not say whether {basin.name} has an outlet."

    def _doubts(self, point: AtPoint, finding: FindingEntry) -> Iterator[str]:
        yield from (say([each]) for each in (*rate_doubts(point), *doubts_at(point)))
        if finding["status"] != Status.MET:
            yield "The approved review did not find this release met; see its finding."
        if (sqft := undrained(self.built, self.paving).area) > PATCH_SQFT:
            yield f"{sqft:,.0f} sq ft of added paving lies in no approved drainage area."
        for basin in self.built.basins_above(*point.discharge.proposed):
            old = self.studies.planned(basin.name)
            if not old.pond and not self.studies.devices(basin.name)[0]:
                yield f"The approved outlets of {basin.name} are not on record; check that the survey has them all."
            yield from assumptions_changed(self.studies, basin.name)
            if basin.outline.intersection(self.paving.added).area > PATCH_SQFT:
                yield f"Added paving lies on {basin.name}."
            if basin.drains_to and basin.drains_to != old.drains_to:
                yield f"The survey has {basin.name} draining to {basin.drains_to}; it was routed as approved."

    def _judged(self, start: Check, discharge: Discharge, rows: list[Row], finding: FindingEntry) -> Iterator[Check]:
        design, peaks = self.built, _peaks(self.built, discharge)
        basins = design.basins_above(*discharge.proposed)
        own = [replace(peaks[row["storm"]], allowed_cfs=row["allowed_cfs"]) for row in rows]
        routed = [found for basin in basins for each in own if (found := design.in_storm(basin, each.storm))]
        point = AtPoint(design, discharge, own, routed, (), (), False, [], list(untested(self.studies.survey, basins)))
        doubts = list(dict.fromkeys(self._doubts(point, finding)))
        layers = ("STAGE_AREAS", "OUTLET_DEVICES", "PRACTICES", "PROPOSED_DEM")
        gaps = [*self.paving.gaps, *self.studies.doubts(*layers)]
        gaps += [
            f"The survey does not give the top of the berm of {each.name}."
            for each in basins
            if each.top_ft is None and not each.graded and self.studies.planned(each.name).top_ft is not None
        ]
        for row, release in zip(rows, own):
            check = replace(start, subject=f"{start.subject}, {row['storm']}", approved=row["proposed_cfs"])
            in_storm = [each for each in routed if each.storm == release.storm]
            allowed, cfs = round(row["allowed_cfs"], 2), release.proposed_cfs
            if over := next((each for each in in_storm if each.overtops), None):
                yield check.gives(Status.NOT_MET, f"{over.basin.name} overtops its bank, at {over.basin.top_ft:.2f}.")
            elif cfs is None:
                names = [each.basin.name for each in in_storm if each.is_past_stages]
                yield check.lacks(f"{names[0]} rises above its last surveyed stage." if names else "It was not routed.")
            elif round(cfs, 2) > allowed:
                said = f"It is over the allowed {allowed:,.2f} cfs."
                if round(row["proposed_cfs"] or 0, 2) > allowed:
                    said += " So was the approved plan."
                yield replace(check, as_built=round(cfs, 3)).gives(Status.NOT_MET, said)
            elif gaps:
                yield check.lacks(*gaps)
            else:
                said = f"It is within the allowed {allowed:,.2f} cfs."
                yield replace(check, as_built=round(cfs, 3)).within(not doubts, said, *doubts)

    def _at(self, finding: FindingEntry) -> Iterator[Check]:
        name = finding["subject"] or "Release rates"
        start = Check("release", name, unit="cfs", citation=finding["citation"])
        rows = [row for row in self.studies.approved.rows("discharges") if row["name"] == name]
        rows = [row for row in rows if row["allowed_cfs"] is not None]
        discharge = next((each for each in self.built.discharges if each.name == name), None)
        if finding["status"] == Status.NOT_APPLICABLE:
            yield start.gives(Status.NOT_APPLICABLE, "The approved review held it to no release rate.")
        elif not rows:
            yield start.lacks("The approved review set no allowed rate.")
        elif problems := list(self._unrepeated(name, rows)):
            yield start.lacks(*problems)
        elif discharge is None:
            yield start.lacks("As surveyed, the basins do not drain to it as approved. Review it as a new plan.")
        elif problems := [
            text for each in self.built.basins_above(*discharge.proposed) for text in self._unroutable(each)
        ]:
            yield start.lacks(*dict.fromkeys(problems))
        elif finding["is_target"] and self.built.idle_basins(discharge):
            yield start.lacks("The approved review does not say which areas drain to each basin.")
        else:
            yield from self._judged(start, discharge, rows, finding)

    def checks(self) -> Iterator[Check]:
        standards = self.studies.plan.pack.standards_of(PeakDischarge)
        rules = {(each.citation, each.kind) for each in standards}
        findings = [
            each for each in self.studies.approved.document["findings"] if (each["citation"], each["kind"]) in rules
        ]
        if not findings and (standards or self.studies.approved.rows("discharges")):
            yield Check("release", "Release rates").lacks("The approved review has no finding on this pack's rates.")
        for finding in findings:
            yield from self._at(finding)

    def curve_numbers(self) -> list[Row]:
        """Those that added paving raised."""
        pairs = ((each, self.built.proposed.areas[place]) for place, each in self.again.proposed.areas.items())
        return [
            {"name": old.shed.name, "approved": old.cn, "as_built": round(new.cn, 2)}
            for old, new in pairs
            if old.cn and new.cn and round(new.cn, 2) > round(old.cn, 2)
        ]
