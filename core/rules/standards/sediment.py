"""Soil loss from the disturbed land."""

from dataclasses import dataclass
from typing import Annotated

from ...erosion.soil_loss import DISCLAIMER, SoilLoss
from ...inputs.facts import Facts
from ...inputs.needs import WIDER_DEM, Need, Unavailable
from ...land.geometry import shapes
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_SUBJECT = "screening"
_UNDISTURBED = Phrase("No land is disturbed.")
_LOSS = Phrase(
    "The disturbed land would lose about {mean:,.1f} tons per acre in a year, against a limit of {limit:g}; "
    "{over:acres} are over it."
)
_CUT = Phrase("Controls and a shorter exposure must cut that by {pct:.0f}%.")
_UNSCREENED = Phrase("{sqft:acres} could not be screened.", "")
_SCREENING = Phrase(DISCLAIMER)


@dataclass(frozen=True, kw_only=True)
class Sediment(Standard[list[SoilLoss] | Unavailable]):
    """Screens soil loss by the USLE against a limit. It is never `met`: a screening of bare ground is not the
    calculation that an ordinance asks for."""

    type_name = "sediment"
    kind, section = "sediment", "Runoff and sediment"
    reads = ("DISTURBANCE", "SOILS", "DEM", "PROPOSED_DEM")

    tons_ac_yr: Annotated[float, "the limit"]

    def is_over(self, tons_ac_yr: float) -> bool:
        return round(tons_ac_yr, 2) > self.tons_ac_yr

    def measure(self, study: Study) -> list[SoilLoss] | Unavailable:
        return study.soil_loss

    def judge(self, pieces: list[SoilLoss] | Unavailable, facts: Facts) -> list[Verdict]:
        if isinstance(pieces, Unavailable):
            return [not_checked(self, pieces.needs, _SUBJECT)]
        known = [(piece.shape, loss) for piece in pieces if (loss := piece.tons_ac_yr) is not None]
        unknown = [piece for piece in pieces if piece.tons_ac_yr is None]
        needs = [Need("SOILS", "k_factor") if piece.k is None else WIDER_DEM for piece in unknown]
        if not known:
            undisturbed = Verdict(self, Status.NOT_APPLICABLE, [_UNDISTURBED()], subject=_SUBJECT)
            return [not_checked(self, needs, _SUBJECT) if needs else undisturbed]
        mean = round(sum(shape.area * loss for shape, loss in known) / sum(shape.area for shape, _ in known), 2)
        over = shapes.union(shape for shape, loss in known if self.is_over(loss))
        reasons = [_LOSS(mean=mean, limit=self.tons_ac_yr, over=over.area)]
        if mean > self.tons_ac_yr:
            reasons.append(_CUT(pct=100 * (1 - self.tons_ac_yr / mean)))
        if unknown:
            reasons.append(_UNSCREENED(sqft=sum(piece.shape.area for piece in unknown)))
        verdict = Verdict(
            self,
            Status.NOT_CHECKED,
            [*reasons, _SCREENING()],
            subject=_SUBJECT,
            measured=mean,
            limit=self.tons_ac_yr,
            unit="tons/ac/yr",
            needs=needs,
            is_target=True,
            place=over,
        )
        return [verdict]
