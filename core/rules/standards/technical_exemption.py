"""An exemption from the standards that leaves the determinations as they are."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...base.entries import WrongKey
from ..applicability import EXEMPTIONS, check_exemption
from ..checks import EXEMPTION, Check
from ..packs.pack import Exemption, Lifts
from ..standard import Standard
from ..study import Study


@dataclass(frozen=True, kw_only=True)
class TechnicalExemption(Standard[None], Exemption, Lifts):
    """Says whether the project is eligible for an exemption. It lifts no determination."""

    type_name = "technical_exemption"
    kind, section = EXEMPTION, EXEMPTIONS

    def check(self) -> None:
        if self.applies_to:
            raise WrongKey(
                "applies_to", "has no effect here; to lift a determination, move the entry to [[exemptions]]"
            )

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        yield check_exemption(self, study)
