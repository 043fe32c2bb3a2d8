"""Channels on the site that drain a large watershed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...base.units import SQFT_PER_ACRE
from ...inputs.needs import WIDER_DEM, Need
from ...land.geometry import shapes
from ...land.terrain_study import available
from ..checks import Check
from ..packs.pack import Asks
from ..phrases import Phrase, rule_text
from ..standard import Standard
from ..study import Study

_NONE = Phrase("No channel on the site drains that much land.")
_DRAINS = Phrase("A channel on the site drains {sqft:acres}.")
_DRAINS_AT_LEAST = Phrase("A channel on the site drains at least {sqft:acres}.")


@dataclass(frozen=True, kw_only=True)
class LargeChannels(Standard[None]):
    """Finds channels on the site that drain more than an area. The finding is a target, which `text` states."""

    type_name = "large_channels"
    kind, section = "runoff", "Runoff and sediment"

    more_than_ac: Annotated[float, "the area"]
    needs_extra_storm: Annotated[bool, "its storm has no depth in the pack, and is asked for as `RAINFALL_IN`"] = False

    @property
    def asks(self) -> Asks:
        return Asks(channel_ac=self.more_than_ac)

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        drainage = available(study.terrain.existing_with(self.more_than_ac))
        if not (on_site := [each for each in drainage.channels if each.line.intersects(study.site.boundary)]):
            yield self.whole.wanting([WIDER_DEM]) if drainage.truncated else self.whole.absent(_NONE())
            return
        sqft, lacks_rain = max(each.drains_sqft for each in on_site), study.site.option("rainfall_in") is None
        yield Check(
            self,
            [(_DRAINS_AT_LEAST if drainage.truncated else _DRAINS)(sqft=sqft), rule_text(self)],
            needs=[Need("RAINFALL_IN")] if self.needs_extra_storm and lacks_rain else [],
            is_target=True,
            place=shapes.union(each.line for each in on_site),
        ).showing(round(sqft / SQFT_PER_ACRE, 2), None, "ac")
