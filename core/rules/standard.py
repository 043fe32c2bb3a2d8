"""What every type of standard is, and what `when` does to any of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

from ..base.entries import Rule
from ..inputs.facts import Facts
from ..inputs.needs import Unavailable
from .evidence import weighed
from .packs.conditions import Truth, evaluate, failing
from .packs.pack import StandardEntry
from .phrases import DEPENDS, Phrase
from .study import Study
from .tested import Tested
from .verdicts import Status, Verdict, not_checked

Measured = TypeVar("Measured")
Figures = dict[str, float | None]
# Every type, by name. Defining a class puts it here.
TYPES: dict[str, type["Standard[Any]"]] = {}

_DOES_NOT_APPLY = Phrase("It does not apply to this project. {tested:tests}")
NO_INFILTRATION = Phrase("The plan has no infiltration practice.")
_NO_PRACTICE = Phrase("The plan has no practice that this applies to.")


@dataclass(frozen=True, kw_only=True)
class Standard(StandardEntry, Generic[Measured]):
    """A subclass's fields are its keys in a pack, and its docstring is its page in the docs."""

    type_name: ClassVar[str]
    # The `kind` of its findings, and their heading in the report.
    kind: ClassVar[str]
    section: ClassVar[str]
    # The inputs that it reads, for its findings' evidence and for the docs.
    reads: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if (earlier := TYPES.get(cls.type_name)) and earlier.__module__ != cls.__module__:
            raise TypeError(f"{earlier.__module__} already has the type {cls.type_name}")
        TYPES[cls.type_name] = cls

    def measure(self, study: Study) -> Measured:
        """All that judging needs. If it raises Unavailable, the standard is not checked."""
        raise NotImplementedError

    def judge(self, measured: Measured, facts: Facts) -> Sequence[Verdict]:
        """Compares with the law. It reads no layer, and makes no sentence."""
        raise NotImplementedError

    def figures(self, measured: Measured, facts: Facts) -> Figures:
        """What it adds to the `facts` of findings.json."""
        return {}


def no_practice(rule: Rule) -> list[Verdict]:
    return [Verdict(rule, Status.NOT_APPLICABLE, [_NO_PRACTICE()])]


def held_open(verdicts: Sequence[Verdict], applies: Truth) -> list[Verdict]:
    """Where it is not known whether a standard applies, nothing fails it outright."""
    held = []
    for each in verdicts:
        if applies.holds is None and each.status not in (Status.MET, Status.NOT_APPLICABLE):
            status = Status.NEEDS_DECISION if each.status is Status.NOT_MET else each.status
            each = replace(each.gives(status, DEPENDS(needs=applies.needs)), needs=(*applies.needs, *each.needs))
        held.append(each)
    return held


def apply(standard: Standard[Any], study: Study) -> tuple[Sequence[Verdict], Figures]:
    facts = study.all_facts
    applies = evaluate(standard.when, facts)
    if standard.when and applies.holds is False:
        tested = Tested.on(failing(standard.when, facts), facts)
        return [Verdict(standard, Status.NOT_APPLICABLE, [_DOES_NOT_APPLY(tested=tested)], layers=tested.layers)], {}
    try:
        measured = standard.measure(study)
        verdicts, figures = standard.judge(measured, facts), standard.figures(measured, facts)
    except Unavailable as reason:
        verdicts, figures = [not_checked(standard, reason.needs)], {}
    rested = (each if each.layers or each.kind else replace(each, layers=standard.reads) for each in verdicts)
    return held_open([weighed(each, study.site) for each in rested], applies), figures
