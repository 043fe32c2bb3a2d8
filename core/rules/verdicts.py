"""A verdict is one rule's answer on one subject, as data. A finding is a verdict in its place in a review."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum

import shapely

from ..base.entries import Rule
from ..inputs.layer import Feature
from ..inputs.needs import Need, distinct
from .phrases import NEEDS, Phrase, Reason
from .tested import Comparison, Tested, is_near

_SET_ASIDE = Phrase("{why} Otherwise:")


class Status(StrEnum):
    """Worst first."""

    NOT_MET = "not_met"
    NEEDS_DECISION = "needs_decision"
    NOT_CHECKED = "not_checked"
    TRIGGERED = "triggered"
    MET = "met"
    NOT_TRIGGERED = "not_triggered"
    NOT_APPLICABLE = "not_applicable"


class Outcome(StrEnum):
    REQUIRED = "required"
    NOT_TRIGGERED = "not_triggered"
    EXEMPT = "exempt"
    UNDETERMINED = "undetermined"


@dataclass(frozen=True)
class Verdict:
    rule: Rule
    status: Status
    reasons: Sequence[Reason] = ()
    _: KW_ONLY
    # Tells apart the verdicts that one rule gives.
    subject: str = ""
    # The practice that it is about, which a decision follows.
    about: Feature | None = None
    # Left out, it is that of its standard.
    kind: str = ""
    measured: float | None = None
    limit: float | None = None
    unit: str | None = None
    area_sqft: float | None = None
    needs: Sequence[Need] = ()
    features: Sequence[Feature] = ()
    place: shapely.Geometry | None = None
    near: bool = False
    # What must be achieved, by a model that we do not have. Such a verdict is never `met`.
    is_target: bool = False
    # Other rules whose readings it rests on.
    also_under: Sequence[Rule] = ()
    # The layers that it rests on; left out, all that its standard reads.
    layers: Sequence[str] = ()
    # Fields that it rests on, of those that can be in doubt by themselves.
    fields: Sequence[str] = ()
    # The layers in which it passes by finding nothing near.
    found_none_in: Sequence[str] = ()
    assumed: Sequence[Reason] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "needs", distinct(self.needs))
        object.__setattr__(self, "features", tuple(dict.fromkeys(self.features)))

    @property
    def is_set_aside(self) -> bool:
        return any(reason.phrase is _SET_ASIDE for reason in self.reasons)

    def gives(self, status: Status, *reasons: Reason, needs: Sequence[Need] = ()) -> "Verdict":
        """The same measurement, with a status and more reasons."""
        return replace(self, status=status, reasons=(*self.reasons, *reasons), needs=(*self.needs, *needs))

    def wanting(self, needs: Sequence[Need]) -> "Verdict":
        return self.gives(Status.NOT_CHECKED, NEEDS(needs=tuple(needs)), needs=needs)

    def set_aside(self, why: Reason) -> "Verdict":
        """A standard that does not bind this project keeps its measurements, for the day that it does."""
        if self.status is Status.NOT_APPLICABLE:
            return self
        reasons = (_SET_ASIDE(why=why), *self.reasons)
        return replace(self, status=Status.NOT_APPLICABLE, needs=(), is_target=False, reasons=reasons)


def not_checked(rule: Rule, needs: Sequence[Need], subject: str = "") -> Verdict:
    return Verdict(rule, Status.NOT_CHECKED, subject=subject).wanting(needs)


def on_practice(rule: Rule, practice: Feature) -> Verdict:
    """The start of a verdict on one practice, which is not checked until it `gives` a status."""
    return Verdict(
        rule, Status.NOT_CHECKED, subject=practice.label, about=practice, place=practice.geometry, features=[practice]
    )


def on_condition(rule: Rule, tested: Tested, kind: str = "") -> Verdict:
    """The start of a verdict on a condition, with its first measured fact and that fact's limit."""
    first = next(iter(tested.comparisons), Comparison())
    return Verdict(
        rule,
        Status.NOT_CHECKED,
        kind=kind,
        measured=first.measured,
        limit=first.limit,
        unit=first.unit,
        near=any(is_near(each.measured, each.limit) for each in tested.comparisons),
        layers=tested.layers,
    )


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=list(Status).index, default=Status.NOT_APPLICABLE)


@dataclass(frozen=True)
class LayerRead:
    """`features` is how many the layer holds; None for a raster, or for a layer that was not supplied."""

    layer: str
    supplied: bool
    features: int | None


@dataclass(frozen=True)
class Finding:
    # `id` stays the same from run to run, so that decisions and changes can follow a finding.
    id: str
    # The pack's entry that gave it, which tells apart two under one citation.
    rule_id: str
    kind: str
    section: str
    verdict: Verdict
    read: tuple[LayerRead, ...] = ()
    # The determination without which it does not bind.
    under: str | None = None

    @property
    def title(self) -> str:
        return ": ".join(filter(None, (self.verdict.rule.title, self.verdict.subject)))

    @property
    def reading(self) -> str:
        return " ".join(filter(None, (rule.reading for rule in (*self.verdict.also_under, self.verdict.rule))))

    @property
    def near_threshold(self) -> bool:
        return self.verdict.near or is_near(self.verdict.measured, self.verdict.limit)
