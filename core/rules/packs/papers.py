"""What a pack gives for the papers that follow an approval."""

from dataclasses import dataclass
from typing import Annotated

from ...base.entries import Rule, WrongKey


@dataclass(frozen=True, kw_only=True)
class Enforcement(Rule):
    """What a violation may bring. `text` gives the remedies besides a forfeiture."""

    least_forfeiture: Annotated[float | None, "in dollars, for each day"] = None
    most_forfeiture: Annotated[float | None, "in dollars, for each day"] = None

    def check(self) -> None:
        if self.least_forfeiture and self.least_forfeiture > (self.most_forfeiture or 0):
            raise WrongKey("most_forfeiture", "must be given, and be no less than least_forfeiture")


@dataclass(frozen=True, kw_only=True)
class Papers:
    """The content of the drafts. A paper whose part is left out says that the pack does not give it."""

    permit_conditions: Annotated[tuple[Rule, ...], "what every permit requires"] = ()
    enforcement: Annotated[Enforcement | None, "for a notice of violation"] = None
    appeal: Annotated[Rule | None, "the right of appeal, in `text`"] = None
    termination: Annotated[Rule | None, "what a termination letter does, in `text`"] = None
    agreement: Annotated[tuple[Rule, ...], "what a maintenance agreement must hold"] = ()
