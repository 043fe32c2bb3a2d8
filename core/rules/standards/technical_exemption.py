"""An exemption from the standards that leaves the determinations as they are."""

from dataclasses import dataclass

from ...base.entries import WrongKey
from ...inputs.facts import Facts
from ..applicability import EXEMPTION, EXEMPTIONS, judge_exemption
from ..packs.pack import Exemption
from ..standard import Standard
from ..study import Study
from ..verdicts import Verdict


@dataclass(frozen=True, kw_only=True)
class TechnicalExemption(Standard[None], Exemption):
    """Says whether the project is eligible for an exemption. It lifts no determination, and sets no finding aside."""

    type_name = "technical_exemption"
    kind, section = EXEMPTION, EXEMPTIONS

    def check(self) -> None:
        if self.applies_to:
            raise WrongKey(
                "applies_to", "has no effect here; to lift a determination, move the entry to [[exemptions]]"
            )

    def measure(self, study: Study) -> None:
        """It rests on the facts alone."""

    def judge(self, measured: None, facts: Facts) -> list[Verdict]:
        return [judge_exemption(self, facts)]
