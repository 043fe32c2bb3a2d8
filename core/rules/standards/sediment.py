"""Soil loss from the disturbed land."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...erosion.soil_loss import DISCLAIMER
from ...inputs.needs import WIDER_DEM, Need
from ...land.geometry import shapes
from ...land.terrain_study import available
from ..checks import Check
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study

_UNDISTURBED = Phrase("No land is disturbed.")
_LOSS = Phrase(
    "The disturbed land would lose about {mean:,.1f} tons per acre in a year, against a limit of {limit:g}; "
    "{over:acres} are over it."
)
_CUT = Phrase("Controls and a shorter exposure must cut that by {pct:.0f}%.")
_UNSCREENED = Phrase("{sqft:acres} could not be screened.", "")
_SCREENING = Phrase(DISCLAIMER)


@dataclass(frozen=True, kw_only=True)
class Sediment(Standard[None]):
    """Screens soil loss by the USLE against a limit. It is never `met`: a screening of bare ground is not the
    calculation that an ordinance asks for."""

    type_name = "sediment"
    kind, section = "sediment", "Runoff and sediment"

    tons_ac_yr: Annotated[float, "the limit"]

    def is_over(self, tons_ac_yr: float) -> bool:
        return round(tons_ac_yr, 2) > self.tons_ac_yr

    @property
    def whole(self) -> Check:
        return Check(self, subject="screening")

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        pieces = available(study.soil_loss)
        known = [(piece.shape, loss) for piece in pieces if (loss := piece.tons_ac_yr) is not None]
        unknown = [piece for piece in pieces if piece.tons_ac_yr is None]
        needs = [Need("SOILS", "k_factor") if piece.k is None else WIDER_DEM for piece in unknown]
        if not known:
            yield self.whole.wanting(needs) if needs else self.whole.absent(_UNDISTURBED())
            return
        mean = round(sum(shape.area * loss for shape, loss in known) / sum(shape.area for shape, _ in known), 2)
        over = shapes.union(shape for shape, loss in known if self.is_over(loss))
        reasons = [_LOSS(mean=mean, limit=self.tons_ac_yr, over=over.area)]
        if mean > self.tons_ac_yr:
            reasons.append(_CUT(pct=100 * (1 - self.tons_ac_yr / mean)))
        if unknown:
            reasons.append(_UNSCREENED(sqft=sum(piece.shape.area for piece in unknown)))
        check = self.whole.saying(*reasons, _SCREENING()).showing(mean, self.tons_ac_yr, "tons/ac/yr")
        yield check.having(is_target=True, place=over).wanting(needs)
