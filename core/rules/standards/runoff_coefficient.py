"""The site's runoff coefficient, for a plan that must state it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...hydrology.hydrographs import runoff_coefficient
from ...inputs.needs import Unavailable
from ..checks import Check
from ..packs.conditions import quantity
from ..phrases import Request
from ..standard import Standard
from ..study import Study

_BOTH = Request(
    "The site's runoff coefficient is {before:.2f} before construction and {after:.2f} after. The plan must state both."
)


@dataclass(frozen=True, kw_only=True)
class RunoffCoefficient(Standard[None]):
    """Gives Schueler's volumetric runoff coefficient, before and after, as a figure that the plan must report."""

    type_name = "runoff_coefficient"
    kind, section = "figure", "Siting"

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        before, after = (quantity(study.facts, name) for name in ("impervious_existing_pct", "impervious_post_pct"))
        if before.value is None or after.value is None:
            raise Unavailable("The impervious area is not known.", *before.needs, *after.needs)
        old, new = runoff_coefficient(before.value), runoff_coefficient(after.value)
        yield Check(self, [_BOTH(before=old, after=new)], measured=round(new, 3), is_target=True)
