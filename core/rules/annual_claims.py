"""Holds an applicant's annual figure to a standard, and to our own range."""

from dataclasses import dataclass, replace

from ..drainage.performance import Performance, Range
from ..inputs.needs import Need, Unavailable
from ..inputs.site import Site
from .phrases import FOR_ENGINEER, TEXT, Phrase, Reason
from .verdicts import Status, Verdict

# A claim this far over our high end is not borne out.
_SLACK_PCT = 1

_OURS = Phrase("Our check gives {ours.low:.0f}% to {ours.high:.0f}%, against {limit:g}%.")
_ABOUT = Phrase("Our check gives about {ours.low:.0f}%, against {limit:g}%.")
_CLAIM = Phrase("The applicant claims {claim:g}%.", "Your model gives {claim:g}%.")
_SHORT = Phrase("That is short of {limit:g}%.", "It must reach {limit:g}%.")
_UNTREATED = Phrase("No practice takes any of the runoff.", "Provide practices that reach {limit:g}%.")
_QUESTIONED = Phrase(
    "All of our range is short of {what}.",
    "Our own check cannot reach {what}. Send the model's input files, or revise the design.",
)
_UNMODELLED = Phrase(
    "{names:list} could not be modelled, and so earns nothing at the low end; that needs {needs:needs}.",
    "For {names:list}, please supply {needs:needs}.",
)
_IDLE = Phrase("Nothing is known to drain to {names:list}.", "Show which areas drain to {names:list}.")
_CHECK_ONLY = Phrase("This is a check on the approved models, and not one of them.", "")
_UNCHECKED = Phrase("Our own check needs {needs:needs}.", "")


@dataclass(frozen=True)
class Annual:
    """`ours` is None where the year could not be run, and `needs` then says what for."""

    claim: float | None
    ours: Range | None
    performance: Performance | None
    needs: tuple[Need, ...] = ()
    # Whether the plan is known to have no practice that could count.
    has_none: bool = False
    # What else keeps our range from bearing a claim out.
    doubts: tuple[Reason, ...] = ()


def claimed(site: Site, figure: str) -> float | None:
    """For the whole site; a figure for one practice is not that. Of several, the lowest."""
    practices = {each.label.casefold() for each in site.layer("PRACTICES")}
    rows = [
        each
        for each in site.layer("CLAIMS").where("figure", figure)
        if each["value"] is not None and each["condition"] != "existing"
    ]
    found = [each["value"] for each in rows if (each["subject"] or "").casefold() not in practices]
    for value in (each for each in found if not 1 < each <= (100 if figure.startswith("solids") else 200)):
        raise Unavailable(
            f"CLAIMS gives {figure} as {value:g}.",
            Need("CLAIMS", words=f"{figure} in CLAIMS as a percentage, not {value:g}"),
        )
    return min(found, default=None)


def judge_annual(start: Verdict, annual: Annual, limit_pct: float) -> Verdict:
    claim, ours, performance = annual.claim, annual.ours, annual.performance
    start = replace(start, is_target=False)
    said = [] if claim is None else [_CLAIM(claim=claim)]
    if ours:
        said.append((_ABOUT if round(ours.low) == round(ours.high) else _OURS)(ours=ours, limit=limit_pct))
    if claim is not None and claim < limit_pct:
        return start.gives(Status.NOT_MET, said[0], _SHORT(limit=limit_pct), *said[1:])
    if annual.has_none and (ours is None or ours.high < limit_pct):
        return start.gives(Status.NOT_MET, *said, _UNTREATED(limit=limit_pct))
    target = replace(start, is_target=True)
    if ours is None or performance is None:
        return target.gives(
            Status.NOT_CHECKED, *said, TEXT(text=start.rule.text), _UNCHECKED(needs=annual.needs), needs=annual.needs
        )
    unmodelled = [each for each in performance.practices if each.needs]
    needs = [need for each in unmodelled for need in each.needs]
    if unmodelled:
        said.append(_UNMODELLED(names=[each.place.name for each in unmodelled], needs=needs))
    if performance.idle:
        said.append(_IDLE(names=[each.place.name for each in performance.idle]))
        needs.append(Need("SUBWATERSHEDS", "drains_to"))
    doubts = [*annual.doubts, *(TEXT(text=each) for each in performance.rain.problems)]
    said += [*doubts, _CHECK_ONLY()]
    is_short = ours.high < limit_pct or (claim is not None and ours.high + _SLACK_PCT < claim)
    if is_short and not performance.idle:
        return start.gives(
            Status.NEEDS_DECISION, *said, _QUESTIONED(what="the standard" if ours.high < limit_pct else "the claim")
        )
    if claim is None or is_short or (unmodelled and ours.low < limit_pct):
        # A range that leaves practices out says nothing of the applicant's design.
        said = [FOR_ENGINEER(reason=each) for each in said] if needs else said
        return target.gives(Status.NOT_CHECKED, *said, TEXT(text=start.rule.text), needs=needs)
    return start.gives(Status.NEEDS_DECISION if doubts else Status.MET, *said)
