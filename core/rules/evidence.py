"""A pass must be earned: none rests on an input in doubt, and one by absence says what was searched."""

from dataclasses import replace

from ..inputs.notes import Note
from ..inputs.site import Site
from ..inputs.spec import LAYERS
from ..land.geometry import shapes
from ..land.geometry.waters import standing
from .phrases import Phrase, Reason
from .verdicts import Status, Verdict

_IN_DOUBT = Phrase("That cannot be relied on. {doubt} As given:", "Please supply {needs:needs}. As given:")
_STATED_NONE = Phrase("There are stated to be no {label}.")
_NEAREST = Phrase("Of {count:,} read in {layer}, the nearest is {gap:,.0f} ft away.", "")
_NONE_NEAR = Phrase("Of {count:,} read in {layer}, none that counts is within 25 miles.", "")


def _bears_on(doubt: Note, verdict: Verdict) -> bool:
    if doubt.features:  # a wrong figure can make a failure as well as a pass
        is_cited = any(each.layer == doubt.layer and each.id in doubt.features for each in verdict.features)
        is_decided = verdict.status in (Status.MET, Status.NOT_MET)
        return is_cited and is_decided and (not doubt.fields or not set(doubt.fields).isdisjoint(verdict.fields))
    if verdict.status is Status.NOT_APPLICABLE:  # one that rests on nothing having been found
        return not verdict.is_set_aside and not verdict.features
    return verdict.status is Status.MET


def _search(site: Site, layer: str, verdict: Verdict) -> Reason:
    if not (count := site.count(layer)):
        return _STATED_NONE(label=LAYERS[layer].label.lower())
    place = verdict.about.geometry if verdict.about else site.boundary
    gaps_ft = [shapes.distance(place, each.geometry) for each in site.nearest(layer, place, standing)]
    return _NEAREST(count=count, layer=layer, gap=min(gaps_ft)) if gaps_ft else _NONE_NEAR(count=count, layer=layer)


def weighed(verdict: Verdict, site: Site) -> Verdict:
    if doubts := [each for each in site.notes.doubts(*verdict.layers) if _bears_on(each, verdict)]:
        needs = [each.need for each in doubts if each.need]
        return replace(
            verdict,
            status=Status.NOT_CHECKED,
            reasons=(_IN_DOUBT(doubt=doubts[0].text, needs=needs), *verdict.reasons),
            needs=(*verdict.needs, *needs),
            measured=None,
            near=False,
        )
    if verdict.status in (Status.MET, Status.NOT_APPLICABLE) and not verdict.is_set_aside:
        searched = [_search(site, layer, verdict) for layer in dict.fromkeys(verdict.found_none_in) if site.has(layer)]
        return verdict.gives(verdict.status, *searched)
    return verdict
