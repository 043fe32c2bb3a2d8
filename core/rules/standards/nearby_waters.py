"""The waters round the site, for a map that must show them."""

from dataclasses import dataclass
from typing import Annotated

from ...inputs.facts import Facts
from ...inputs.layer import Layer
from ...inputs.needs import Need
from ...inputs.spec import WATERS
from ...land.geometry import shapes
from ..packs.pack import Asks
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict

_COUNT = Phrase("{count} in {layer}", "{count} among the {kind}")
_MUST_SHOW = Phrase("The map must show the waters within {reach:,g} ft: {counts:list}.")
_NAMED = Phrase("They include {features:names}.")


@dataclass(frozen=True, kw_only=True)
class NearbyWaters(Standard[list[Layer]]):
    """Counts and maps the waters and wetlands round the site, which the plan must show."""

    type_name = "nearby_waters"
    kind, section = "figure", "Siting"
    reads = WATERS

    within_ft: Annotated[float, "how far from the site"]

    @property
    def asks(self) -> Asks:
        return Asks(self.within_ft, maps_waters=True)

    def measure(self, study: Study) -> list[Layer]:
        site = study.site
        return [site.layer(name, site.boundary, self.within_ft + 0.005) for name in WATERS if site.has(name)]

    def judge(self, layers: list[Layer], facts: Facts) -> list[Verdict]:
        features, reasons = [feature for layer in layers for feature in layer], []
        if counts := [
            _COUNT(count=len(shapes.adjoining(each.shapes)), layer=each.name, kind=each.name.lower()) for each in layers
        ]:
            reasons.append(_MUST_SHOW(reach=self.within_ft, counts=counts))
        if named := [feature for feature in features if feature.name]:
            reasons.append(_NAMED(features=named))
        verdict = Verdict(
            self,
            Status.NOT_CHECKED,
            reasons,
            limit=self.within_ft,
            unit="ft",
            features=features,
            is_target=bool(counts),
            place=shapes.union(each.geometry.envelope for each in features),
        )
        needs = [Need(name) for name in WATERS if all(each.name != name for each in layers)]
        return [verdict.wanting(needs) if needs else verdict]
