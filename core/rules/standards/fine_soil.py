"""Ground of a texture that does not infiltrate."""

from dataclasses import dataclass
from typing import Annotated

from ...base.entries import Among
from ...inputs.facts import Facts
from ...inputs.needs import Need
from ...inputs.spec import TEXTURES
from ..applicability import EXEMPTION, EXEMPTIONS
from ..phrases import Phrase
from ..poor_soil import SoilData, poor_soil
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_FOUND = Phrase("{textures:list}")
_ANY = Phrase("any of these textures: {textures:list}")


@dataclass(frozen=True, kw_only=True)
class FineSoil(Standard[SoilData]):
    """Ground of some textures, in the borings or the soil map, may be exempted from infiltration. It goes to the
    engineer."""

    type_name = "fine_soil"
    kind, section = EXEMPTION, EXEMPTIONS
    reads = ("BORINGS", "SOILS")

    textures: Annotated[tuple[str, ...], "the textures", Among(tuple(TEXTURES.split()))]

    def measure(self, study: Study) -> SoilData:
        site, boundary = study.site, study.site.boundary
        features = (*site.layer("BORINGS", boundary), *site.layer("SOILS", boundary.buffer(-0.1)))
        return SoilData([each for each in features if each["texture"]], boundary)

    def judge(self, measured: SoilData, facts: Facts) -> list[Verdict]:
        if not measured.known:
            return [not_checked(self, [Need("BORINGS", "texture")])]
        fine = [each for each in measured.known if each["texture"] in self.textures]
        textures = [name.replace("_", " ") for name in sorted({each["texture"] for each in fine}) or self.textures]
        what = (_FOUND if fine else _ANY)(textures=textures)
        return [poor_soil(Verdict(self, Status.NOT_CHECKED), fine, what, measured.boundary)]
