"""The waters round the site, for a map that must show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...inputs.needs import inputs
from ...inputs.spec import WATERS
from ...land.geometry import shapes
from ..checks import Check
from ..packs.pack import Asks
from ..phrases import Phrase, Request
from ..standard import Standard
from ..study import Study

_COUNT = Phrase("{count} in {layer}", "{count} among the {kind}")
_MUST_SHOW = Request("The map must show the waters within {reach:,g} ft: {counts:list}.")
_NAMED = Phrase("They include {features:names}.")


@dataclass(frozen=True, kw_only=True)
class NearbyWaters(Standard[None]):
    """Counts and maps the waters and wetlands round the site, which the plan must show."""

    type_name = "nearby_waters"
    kind, section = "figure", "Siting"

    within_ft: Annotated[float, "how far from the site"]

    @property
    def asks(self) -> Asks:
        return Asks(self.within_ft, maps_waters=True)

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        site = study.site
        layers = [site.layer(name, site.boundary, self.within_ft + 0.005) for name in WATERS if site.has(name)]
        features = [feature for layer in layers for feature in layer]
        counts = [_COUNT(count=len(shapes.adjoining(e.shapes)), layer=e.name, kind=e.name.lower()) for e in layers]
        named = [feature for feature in features if feature.name]
        yield Check(
            self,
            [
                *[_MUST_SHOW(reach=self.within_ft, counts=counts)] * bool(counts),
                *[_NAMED(features=named)] * bool(named),
            ],
            features=features,
            is_target=bool(counts),
            place=shapes.union(each.geometry.envelope for each in features),
            needs=inputs(site.lacking(*WATERS)),
        ).showing(None, self.within_ft, "ft")
