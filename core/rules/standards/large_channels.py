"""Channels on the site that drain a large watershed."""

from dataclasses import dataclass
from typing import Annotated

import shapely

from ...base.units import SQFT_PER_ACRE
from ...inputs.facts import Facts
from ...inputs.needs import WIDER_DEM, Need
from ...land.geometry import shapes
from ..packs.pack import Asks
from ..phrases import TEXT, Phrase
from ..standard import Standard
from ..study import Study, available
from ..verdicts import Status, Verdict, not_checked

_NONE = Phrase("No channel on the site drains that much land.")
_DRAINS = Phrase("A channel on the site drains {sqft:acres}.")
_DRAINS_AT_LEAST = Phrase("A channel on the site drains at least {sqft:acres}.")


@dataclass(frozen=True)
class ChannelsOnSite:
    lines: shapely.Geometry
    drains_sqft: float
    truncated: bool
    has_extra_storm: bool


@dataclass(frozen=True, kw_only=True)
class LargeChannels(Standard[ChannelsOnSite]):
    """Finds channels on the site that drain more than an area. The finding is a target, which `text` states."""

    type_name = "large_channels"
    kind, section = "runoff", "Runoff and sediment"
    reads = ("DEM", "CULVERTS")

    more_than_ac: Annotated[float, "the area"]
    needs_extra_storm: Annotated[bool, "its storm has no depth in the pack, and is asked for as `RAINFALL_IN`"] = False

    @property
    def asks(self) -> Asks:
        return Asks(channel_ac=self.more_than_ac)

    def measure(self, study: Study) -> ChannelsOnSite:
        drainage = available(study.drainage_with(self.more_than_ac))
        on_site = [each for each in drainage.channels if each.line.intersects(study.site.boundary)]
        return ChannelsOnSite(
            shapes.union(each.line for each in on_site),
            max((each.drains_sqft for each in on_site), default=0),
            drainage.truncated,
            study.site.option("rainfall_in") is not None,
        )

    def judge(self, measured: ChannelsOnSite, facts: Facts) -> list[Verdict]:
        sqft = measured.drains_sqft
        if not sqft:
            return [
                not_checked(self, [WIDER_DEM])
                if measured.truncated
                else Verdict(self, Status.NOT_APPLICABLE, [_NONE()])
            ]
        verdict = Verdict(
            self,
            Status.NOT_CHECKED,
            [(_DRAINS_AT_LEAST if measured.truncated else _DRAINS)(sqft=sqft), TEXT(text=self.text)],
            measured=round(sqft / SQFT_PER_ACRE, 2),
            unit="ac",
            needs=[Need("RAINFALL_IN")] if self.needs_extra_storm and not measured.has_extra_storm else [],
            is_target=True,
            place=measured.lines,
        )
        return [verdict]
