"""The check that the two exemptions for poor soil share."""

from ...inputs.layer import Feature
from ...inputs.site import Site
from ...land.geometry import shapes
from ..checks import Check, for_engineer
from ..phrases import Phrase, Reason, rule_text

_NONE = Phrase("None of the data for the site shows {what}.")
_SOME = Phrase("There is {what} at {features:names}.")


def poor_soil(check: Check, known: list[Feature], poor: list[Feature], what: Reason, site: Site) -> Check:
    """`known` are the borings or map units on the site that give the property in question."""
    if not poor:
        return check.absent(_NONE(what=what))
    place = shapes.union(each.geometry for each in poor).intersection(site.boundary)
    check = check.having(place=place, features=poor, qualifies=len(poor) == len(known))
    return check.comparing(for_engineer(_SOME(what=what, features=poor), rule_text(check.rule)))
