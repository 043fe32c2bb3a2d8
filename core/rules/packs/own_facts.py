"""The project facts that a pack declares itself, from FACTS, the site's fields or the overlay zones."""

from collections.abc import Callable
from dataclasses import replace

from ...base.entries import hint
from ...base.units import area, figure
from ...errors import ReviewError
from ...inputs import values
from ...inputs.facts import Choice, Quantity
from ...inputs.needs import Need
from ...inputs.site import Site
from ...inputs.spec import Field, Kind
from ...land.geometry import shapes
from .pack import OwnFact, Pack


def _stated(fact: OwnFact, site: Site) -> str | float | None:
    """A parameter outranks the site's field, except in a batch."""
    field = Field(fact.id, fact.title, Kind.NUMBER if fact.unit else Kind.CHOICE, fact.choices)
    found: list[str | float] = []
    for origin, given in (("FACTS", {site.request.pairs("facts").get(fact.id)}), ("SITE", site.own_values(fact.id))):
        try:
            parsed = {values.parse(field, each) for each in given} - {None}
        except values.Unrecognised:
            shown = ", ".join(sorted(str(each) for each in given if each is not None))
            raise ReviewError(f"In {origin}, {fact.id} is '{shown}', but must be {values.accepted(field)}.") from None
        if len(parsed) > 1:
            raise ReviewError(f"The site's features disagree on {fact.id}. Make them agree.")
        found += parsed
    return found[-1 if site.request.layers_are_shared else 0] if found else None


def _in_zone(fact: OwnFact, site: Site) -> str | None:
    if site.footprint is None or not site.has("OVERLAY_ZONES"):
        return None
    zones = site.layer("OVERLAY_ZONES", site.footprint).features
    own = [each for each in zones if not each["name"] or values.key(fact.zone) in values.key(each["name"])]
    inside = shapes.without_slivers(shapes.overlap(shapes.union(each.geometry for each in own), site.footprint))
    if shapes.without_slivers(site.footprint.difference(inside)).is_empty:
        return "yes"
    others = [each for each in zones if each.geometry.intersection(site.footprint).area > shapes.SLIVER_SQFT]
    if inside.is_empty and not others:
        return "no"
    why = (
        f"The project lies in {others[0].label}, which does not have '{fact.zone}' in its name"
        if inside.is_empty
        else f"Only {area(inside.area)} of the project lie in the {fact.zone} zone"
    )
    site.notes.add(f"{why}, so OVERLAY_ZONES does not settle {fact.id}. Give it in FACTS.", "OVERLAY_ZONES", inside)
    return None


def _need(fact: OwnFact) -> Need:
    words = f"FACTS {fact.id}{', or OVERLAY_ZONES' if fact.zone else ''}"
    return Need("FACTS", fact.id, words, f"an answer on this: {fact.title[:1].lower()}{fact.title[1:]}")


def _choice(fact: OwnFact, site: Site) -> Choice:
    stated, mapped = _stated(fact, site), _in_zone(fact, site) if fact.zone else None
    if stated and mapped and stated != mapped:
        site.notes.add(f"{fact.id} is given as {stated}, but OVERLAY_ZONES says {mapped}. Correct one of them.")
        return Choice(None, (_need(fact),), fact.title)
    return replace(Choice.of(str(stated) if stated else mapped, _need(fact)), label=fact.title)


def _number(fact: OwnFact, site: Site, measure: Callable[[str], Quantity]) -> Quantity:
    stated, least = _stated(fact, site), measure(fact.at_least).low if fact.at_least else 0
    found = Quantity.between(least, float("inf"), _need(fact))
    if isinstance(stated, float) and stated >= least * 0.995:
        found = Quantity.exactly(stated)
    elif isinstance(stated, float):
        site.notes.add(
            f"{fact.id} is given as {figure(stated, fact.unit)}, but this project alone has "
            f"{figure(least, fact.unit)}, so it was not used."
        )
    return replace(found, label=fact.title, unit=fact.unit)


def own_facts(pack: Pack, site: Site, measure: Callable[[str], Quantity]) -> dict[str, Quantity | Choice]:
    known = [fact.id for fact in pack.facts]
    for name in site.request.pairs("facts"):
        # A batch's submittals may be under different ordinances.
        if name not in known and not site.request.layers_are_shared:
            raise ReviewError(f"FACTS has {name}, which {pack.title} does not declare{hint(name, known)}")
    return {fact.id: _number(fact, site, measure) if fact.unit else _choice(fact, site) for fact in pack.facts}
