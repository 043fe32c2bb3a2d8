"""A way out of each basin for when its outlet is blocked."""

from dataclasses import dataclass

import numpy as np

from ...drainage.basins import Basin
from ...drainage.design import BasinInStorm
from ...hydrology.devices import Device, DeviceKind, own_flow_cfs
from ...inputs.facts import Facts
from ...inputs.needs import Need, Unavailable
from ..phrases import TEXT, Phrase
from ..standard import Standard, no_practice
from ..study import Study, available
from ..verdicts import Status, Verdict, on_practice
from .routing_doubts import shape_doubts

_WEIRS = (DeviceKind.BROAD_WEIR, DeviceKind.SHARP_WEIR)
# A weir with less head or length than this is a token, whatever flows to it.
_LEAST_HEAD_FT, _LEAST_LENGTH_FT = 0.5, 2
_HAS = Phrase(
    "It overflows by {device.name}, at {device.invert_ft:g}, and passes {cfs:,.1f} cfs at the top of its bank."
)
_RECEIVES = Phrase("The basin receives {cfs:,.1f} cfs in the {storm.name} storm.")
_UNROUTED = Phrase("What the basin receives is not known, so the overflow's size is not checked.", "")
_TOO_SMALL = Phrase(
    "That may be too small to serve if the outlet is blocked.", "Show that it serves if the outlet is blocked."
)
_NONE = Phrase("It has no spillway: no weir under the top of its bank that is apart from its working outlet.")
_LOW_BERM = Phrase(
    "Its graded berm spills at {level:.2f}, before the water reaches {device.name}, at {device.invert_ft:g}."
)
_LOW_BANK = Phrase("As graded, the top of its bank is at {level:.2f}.")
_SHARED = Phrase("{device.name} discharges through {device.through}, and would be blocked with it.")


@dataclass(frozen=True)
class Outlets:
    basins: list[Basin]
    are_given: bool
    # By basin, in the largest storm.
    routed: dict[str, BasinInStorm | None]


@dataclass(frozen=True, kw_only=True)
class EmergencyOverflow(Standard[Outlets]):
    """Each basin has a weir of its own, above its working outlet and under its bank, that passes the largest
    storm's inflow. One that has none goes to the engineer, with `text`."""

    type_name = "emergency_overflow"
    kind, section = "siting", "Site drainage"
    reads = ("PRACTICES", "OUTLET_DEVICES", "STAGE_AREAS")

    def measure(self, study: Study) -> Outlets:
        if not (basins := available(study.basins)):
            study.require("PRACTICES")
        design, routed = study.design, {}
        if not isinstance(design, Unavailable) and design.storms:
            largest = max(design.storms, key=lambda each: each.rain_in or 0)
            routed = {each.name: design.in_storm(each, largest) for each in basins}
        return Outlets(basins, study.site.has("OUTLET_DEVICES"), routed)

    def _sized(self, verdict: Verdict, weirs: list[Device], top_ft: float, routed: BasinInStorm | None) -> Verdict:
        cfs = sum(float(own_flow_cfs(each, np.array([top_ft]))[0]) for each in weirs)
        inflow_cfs = float(routed.routed.inflow_cfs.max()) if routed else 0
        reasons = [
            _HAS(device=weirs[0], cfs=cfs),
            _RECEIVES(cfs=inflow_cfs, storm=routed.storm) if routed else _UNROUTED(),
        ]
        is_token = all(
            round(top_ft - each.invert_ft, 2) < _LEAST_HEAD_FT or each.length_ft < _LEAST_LENGTH_FT for each in weirs
        )
        if is_token or cfs < inflow_cfs:
            return verdict.gives(Status.NEEDS_DECISION, *reasons, _TOO_SMALL())
        return verdict.gives(Status.MET, *reasons)

    def _as_graded(
        self, verdict: Verdict, basin: Basin, weirs: list[Device], top_ft: float, routed: BasinInStorm | None
    ) -> Verdict:
        rim_ft = basin.low_rim_ft
        if doubts := list(
            shape_doubts(basin, rim_ft is not None or bool(basin.graded and basin.graded.bottom_ft > top_ft))
        ):
            return verdict.gives(Status.NEEDS_DECISION, *doubts)
        if rim_ft is None:
            return self._sized(verdict, weirs, top_ft, routed)
        if not (under := [each for each in weirs if each.invert_ft < rim_ft]):
            return verdict.gives(Status.NEEDS_DECISION, _LOW_BERM(level=rim_ft, device=weirs[0]))
        sized = self._sized(verdict, under, rim_ft, routed)
        return sized if round(rim_ft, 2) == round(top_ft, 2) else sized.gives(sized.status, _LOW_BANK(level=rim_ft))

    def _judge_one(self, basin: Basin, outlets: Outlets) -> Verdict:
        pond, practice = basin.pond, basin.practice
        verdict = on_practice(self, practice) if practice else Verdict(self, Status.NOT_CHECKED, subject=basin.name)
        if pond is None or not (pond.devices or outlets.are_given):
            return verdict.wanting(basin.needs or [Need("OUTLET_DEVICES")])
        working_ft = pond.bottom_ft if pond.rate_inhr else pond.lowest_outlet_ft or pond.bottom_ft
        top_ft = pond.last_stage_ft if basin.top_ft is None else basin.top_ft
        higher = [each for each in pond.devices if working_ft < each.invert_ft < top_ft]
        if weirs := [each for each in higher if each.kind in _WEIRS and not each.through]:
            return self._as_graded(verdict, basin, weirs, top_ft, outlets.routed.get(basin.name))
        shared = [_SHARED(device=each) for each in higher if each.through and each.kind in (*_WEIRS, DeviceKind.GRATE)]
        return verdict.gives(Status.NEEDS_DECISION, _NONE(), *shared, TEXT(text=self.text))

    def judge(self, measured: Outlets, facts: Facts) -> list[Verdict]:
        return [self._judge_one(each, measured) for each in measured.basins] or no_practice(self)
