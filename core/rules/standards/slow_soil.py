"""Ground that infiltrates too slowly."""

from dataclasses import dataclass
from typing import Annotated

from ...inputs.facts import Facts
from ...inputs.needs import Need
from ..applicability import EXEMPTION, EXEMPTIONS
from ..phrases import Phrase
from ..poor_soil import SoilData, poor_soil
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_SLOW = Phrase("a measured rate under {limit:g} in/h")


@dataclass(frozen=True, kw_only=True)
class SlowSoil(Standard[SoilData]):
    """Ground whose borings show a slow rate may be exempted from infiltration. It goes to the engineer."""

    type_name = "slow_soil"
    kind, section = EXEMPTION, EXEMPTIONS
    reads = ("BORINGS",)

    less_than_inhr: Annotated[float, "the rate under which ground is slow"]

    def measure(self, study: Study) -> SoilData:
        boundary = study.site.boundary
        return SoilData(
            [each for each in study.site.layer("BORINGS", boundary) if each["rate_inhr"] is not None], boundary
        )

    def judge(self, measured: SoilData, facts: Facts) -> list[Verdict]:
        if not measured.known:
            return [not_checked(self, [Need("BORINGS", "rate_inhr")])]
        limit, slowest = self.less_than_inhr, min(each["rate_inhr"] for each in measured.known)
        start = Verdict(self, Status.NOT_CHECKED, measured=slowest, limit=limit, unit="in/h")
        slow = [each for each in measured.known if each["rate_inhr"] < limit]
        return [poor_soil(start, slow, _SLOW(limit=limit), measured.boundary)]
