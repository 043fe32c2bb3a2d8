"""A pass that the village's own maps would not give rests on the applicant's word, and so needs a decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..inputs.spec import LAYERS, RASTERS
from .phrases import Phrase, Reason
from .standard import Standard, apply
from .study import Study
from .verdicts import Status, Verdict

_OTHERWISE = Phrase(
    "The plan's {layers:list} differ from the village's. Decide which is right, as by the village's:",
    "The plan's {layers:list} differ from the village's maps. Please send the field work that supports them. By "
    "the village's maps:",
)
_AS_DRAWN = Phrase("As the plan draws them:")
_FAILS = (Status.NOT_MET, Status.NEEDS_DECISION)
_PASSES = (Status.MET, Status.NOT_APPLICABLE)


def _matter(verdict: Verdict) -> tuple[str, str, str]:
    return verdict.rule.citation, verdict.subject, verdict.about.id if verdict.about else ""


def _by_the_village(theirs: Verdict, layers: list[str]) -> tuple[Reason, ...]:
    labels = [LAYERS[name].label if name in LAYERS else f"{RASTERS[name].partition(',')[0]} data" for name in layers]
    return _OTHERWISE(layers=[each.lower() for each in labels]), *theirs.reasons


def held_to_base(verdicts: Sequence[Verdict], standard: Standard[Any], study: Study) -> Sequence[Verdict]:
    """Judges the standard again, with the village's features put back."""
    read = {*standard.reads, *(name for each in verdicts for name in each.layers)}
    layers = [name for name in study.site.disputed if name in read]
    if not layers or study.as_village_maps is None:
        return verdicts
    ours = {_matter(each): each for each in verdicts}
    worse = {
        _matter(each): each
        for each in apply(standard, study.as_village_maps)[0]
        if each.status in _FAILS and (_matter(each) not in ours or ours[_matter(each)].status in _PASSES)
    }
    held = []
    for each in verdicts:
        if theirs := worse.get(_matter(each)):
            reasons = (*_by_the_village(theirs, layers), _AS_DRAWN(), *each.reasons)
            held.append(replace(each, status=Status.NEEDS_DECISION, reasons=reasons, place=theirs.place or each.place))
        elif not (worse and each.status in _PASSES and not each.subject and set(each.found_none_in) & set(layers)):
            held.append(each)  # "nothing is near" gives way to the verdict on what the village has near
    return held + [
        replace(each, status=Status.NEEDS_DECISION, reasons=_by_the_village(each, layers))
        for matter, each in worse.items()
        if matter not in ours
    ]
