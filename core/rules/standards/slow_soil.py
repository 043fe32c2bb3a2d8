"""Ground that infiltrates too slowly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...inputs.needs import Need, Unavailable
from ..applicability import EXEMPTIONS
from ..checks import EXEMPTION, Check
from ..packs.pack import Lifts
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from .poor_soil import poor_soil

_SLOW = Phrase("a measured rate under {limit:g} in/h")


@dataclass(frozen=True, kw_only=True)
class SlowSoil(Standard[None], Lifts):
    """Ground whose borings show a slow rate may be exempted from infiltration. It goes to the engineer."""

    type_name = "slow_soil"
    kind, section = EXEMPTION, EXEMPTIONS

    less_than_inhr: Annotated[float, "the rate under which ground is slow"]

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        site, limit = study.site, self.less_than_inhr
        if not (known := [each for each in site.layer("BORINGS", site.boundary) if each["rate_inhr"] is not None]):
            raise Unavailable("No rate was measured.", Need("BORINGS", "rate_inhr"))
        check = self.whole.showing(min(each["rate_inhr"] for each in known), limit, "in/h")
        yield poor_soil(check, known, [each for each in known if each["rate_inhr"] < limit], _SLOW(limit=limit), site)
