"""Whether sewers and channels carry their storms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from ...base.entries import Mark
from ...base.units import SQFT_PER_ACRE
from ...drainage.conveyances import capacity_cfs, planned
from ...drainage.design import Design
from ...drainage.method import Storm
from ...drainage.network import Kind, Place
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need, Unavailable
from ..phrases import TEXT, Phrase, Reason
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked
from .high_water import routing_doubts
from .peak_discharge import SPREAD

# A channel this near one that the ground shows takes its water.
_ALONG_FT = 20
_NONE = Phrase("The plan has no new {kind}.")
_CARRIES = Phrase("Flowing full, it carries {cfs:,.2f} cfs.")
_RECEIVES = Phrase("It receives {load.cfs:,.2f} cfs in the {load.storm.name} storm, from {load.drains_sqft:acres}.")
_WITHIN_SPREAD = Phrase("That is over by less than 5%, by which programs differ.", "")
_DROWNED = Phrase("In that storm {basin.name} stands above the top of its outlet, which Manning's equation ignores.")
_INTO_SMALLER = Phrase(
    "It discharges into the existing {line.label}, which carries only {cfs:,.2f} cfs.",
    "Show that the existing {line.label}, which carries {cfs:,.2f} cfs, can take that flow.",
)
_INTO_UNKNOWN = Phrase(
    "It discharges into the existing {line.label}, whose capacity is not known.",
    "Show that the existing {line.label} can take that flow.",
)
_MORE_LAND = Phrase("The ground leads over {limit:g} acres to it, which is more than the plan links to it.")
_LINKED = Phrase("it receives only the {sqft:acres} that are linked to it")
_LINKS = Need("SUBWATERSHEDS", "drains_to", plain_words="which areas drain to each sewer and channel")
_NAMES = Need("CONVEYANCES", "name", words="a name of its own for each conveyance")


@dataclass(frozen=True)
class Load:
    """What reaches a conveyance. With both a flow and needs, it must carry at least that flow."""

    needs: list[Need]
    cfs: float | None = None
    storm: Storm | None = None
    drains_sqft: float = 0
    doubts: list[Reason] = field(default_factory=list)


@dataclass(frozen=True)
class Reach:
    line: Feature
    capacity_cfs: float | None
    needs: list[Need]
    load: Load


@dataclass(frozen=True, kw_only=True)
class ConveyanceCapacity(Standard[list[Reach] | None]):
    """Each new sewer, or each new channel, carries the peak that the network brings it, by Manning's equation."""

    type_name = "conveyance_capacity"
    kind, section = "runoff", "Site drainage"
    reads = ("CONVEYANCES", "SUBWATERSHEDS", "PRACTICES", "STAGE_AREAS", "OUTLET_DEVICES")

    conveyances: Annotated[Literal["sewer", "channel"], "the kind that it is for"]
    storm: Annotated[str, "the storm that each must carry", Mark.STORM]
    extra_storm_over_ac: Annotated[
        float | None, "one that drains more than this must carry a larger storm, given as `RAINFALL_IN`", Mark.POSITIVE
    ] = None

    def _drowned(self, design: Design, line: Feature, place: Place, storm: Storm) -> list[Reason]:
        rise_ft = (line["diameter_in"] or 0) / 12 if self.conveyances == "sewer" else line["depth_ft"] or 0
        network, invert_ft = design.proposed, line["downstream_invert_ft"]
        doubts = []
        for basin in (network.basins[each] for each in network.downstream(place) if each in network.basins):
            routed = design.in_storm(basin, storm)
            level_ft = routed.peak_ft if routed else basin.practice["normal_water_ft"] if basin.practice else None
            if level_ft is not None and invert_ft is not None and level_ft > invert_ft + rise_ft:
                doubts.append(_DROWNED(basin=basin))
        return doubts

    def _receiving(self, study: Study, design: Design, place: Place, storm: Storm) -> Iterator[Reason]:
        """The standard binds only what is new, but an old sewer that is full backs water up into it."""
        network = design.proposed
        for below in network.downstream(place):
            if below.kind is Kind.CONVEYANCE and (line := network.passages[below])["status"] == "existing":
                if (cfs := capacity_cfs(study.site, line)[0]) is None:
                    yield _INTO_UNKNOWN(line=line)
                elif (design.peak_cfs(network, [below], storm.name) or math.inf) > cfs:
                    yield _INTO_SMALLER(line=line, cfs=cfs)

    def _more_land(self, study: Study, line: Feature, limit_ac: float) -> list[Reason]:
        drainage = study.drainage_with(limit_ac)
        traced = [] if isinstance(drainage, Unavailable) else drainage.channels
        is_large = any(each.line.dwithin(line.geometry, _ALONG_FT) for each in traced)
        return [_MORE_LAND(limit=limit_ac)] if is_large else []

    def _load(self, study: Study, line: Feature) -> Load:
        if isinstance(design := study.design, Unavailable):
            return Load(list(design.needs))
        if [each.label for each in study.site.layer("CONVEYANCES") if each["status"] != "removed"].count(
            line.label
        ) > 1:
            return Load([_NAMES])
        place, storm = Place(Kind.CONVEYANCE, line.label), design.storm(self.storm)
        if not (areas := design.areas(design.proposed, place)):
            return Load([_LINKS])
        drains_sqft, needs, doubts = sum(each.shed.shape.area for each in areas), [], []
        if (limit_ac := self.extra_storm_over_ac) is not None:
            if round(drains_sqft / SQFT_PER_ACRE, 2) <= limit_ac:
                doubts = self._more_land(study, line, limit_ac)
            elif (study.site.option("rainfall_in") or 0) > (storm.rain_in or 0):
                storm = design.storms[-1]
            else:
                words = f"the rain of the larger storm for over {limit_ac:g} acres"
                needs = [Need("RAINFALL_IN", words=f"{words}, as RAINFALL_IN", plain_words=words)]
        if (cfs := design.peak_cfs(design.proposed, [place], storm.name)) is None:
            return Load([*needs, *(design.needs(place) or [Need("STORM_DEPTHS")])])
        doubts += [*routing_doubts(study, design, place, storm), *self._drowned(design, line, place, storm)]
        doubts += self._receiving(study, design, place, storm)
        return Load(needs, round(cfs, 2), storm, drains_sqft, doubts)

    def measure(self, study: Study) -> list[Reach] | None:
        if study.site.lacking("CONVEYANCES"):
            return None
        lines = planned(study.site, self.conveyances)
        return [Reach(each, *capacity_cfs(study.site, each), self._load(study, each)) for each in lines]

    def _judge_one(self, reach: Reach) -> Verdict:
        line, load = reach.line, reach.load
        verdict = Verdict(
            self,
            Status.NOT_CHECKED,
            [
                *([_CARRIES(cfs=reach.capacity_cfs)] if reach.capacity_cfs is not None else []),
                *([_RECEIVES(load=load)] if load.cfs is not None else []),
            ],
            subject=line.label,
            features=[line],
            place=line.geometry,
        )
        if reach.capacity_cfs is None or load.cfs is None:
            return verdict.wanting([*reach.needs, *load.needs])
        limit = round(reach.capacity_cfs, 2)
        verdict = replace(verdict, measured=load.cfs, limit=limit, unit="cfs", assumed=[_LINKED(sqft=load.drains_sqft)])
        if load.cfs > (1 + SPREAD) * limit:
            return verdict.gives(Status.NOT_MET, TEXT(text=self.text), *load.doubts, needs=load.needs)
        if load.needs:
            return verdict.wanting(load.needs)
        doubts = [*([_WITHIN_SPREAD()] if load.cfs > limit else []), *load.doubts]
        return verdict.gives(Status.NEEDS_DECISION if doubts else Status.MET, *doubts)

    def judge(self, measured: list[Reach] | None, facts: Facts) -> list[Verdict]:
        subject = f"{self.conveyances}s"
        if measured is None:
            return [not_checked(self, [Need("CONVEYANCES")], subject)]
        none = Verdict(self, Status.NOT_APPLICABLE, [_NONE(kind=self.conveyances)], subject=subject)
        return [self._judge_one(each) for each in measured] or [none]
