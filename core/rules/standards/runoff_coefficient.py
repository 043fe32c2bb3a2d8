"""The site's runoff coefficient, for a plan that must state it."""

from dataclasses import dataclass

from ...hydrology.hydrographs import runoff_coefficient
from ...inputs.facts import Facts
from ...inputs.needs import Unavailable
from ..packs.conditions import quantity
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict

_BOTH = Phrase(
    "The site's runoff coefficient is {before:.2f} before construction and {after:.2f} after. The plan must state both."
)


@dataclass(frozen=True, kw_only=True)
class RunoffCoefficient(Standard[tuple[float, float]]):
    """Gives Schueler's volumetric runoff coefficient, before and after, as a figure that the plan must report."""

    type_name = "runoff_coefficient"
    kind, section = "figure", "Siting"
    reads = ("IMPERVIOUS",)

    def measure(self, study: Study) -> tuple[float, float]:
        before, after = (quantity(study.facts, name) for name in ("impervious_existing_pct", "impervious_post_pct"))
        if before.value is None or after.value is None:
            raise Unavailable("The impervious area is not known.", *before.needs, *after.needs)
        return runoff_coefficient(before.value), runoff_coefficient(after.value)

    def judge(self, measured: tuple[float, float], facts: Facts) -> list[Verdict]:
        before, after = measured
        return [
            Verdict(
                self, Status.NOT_CHECKED, [_BOTH(before=before, after=after)], measured=round(after, 3), is_target=True
            )
        ]
