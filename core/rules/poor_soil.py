"""The verdict that the two exemptions for poor soil share."""

from dataclasses import dataclass, replace

import shapely

from ..inputs.layer import Feature
from ..land.geometry import shapes
from .phrases import TEXT, Phrase, Reason
from .verdicts import Status, Verdict

_NONE = Phrase("None of the data for the site shows {what}.")
_SOME = Phrase("There is {what} at {features:names}.")


@dataclass(frozen=True)
class SoilData:
    """The borings or map units on the site that give the property in question."""

    known: list[Feature]
    boundary: shapely.Geometry


def poor_soil(start: Verdict, poor: list[Feature], what: Reason, boundary: shapely.Geometry) -> Verdict:
    if not poor:
        return start.gives(Status.NOT_APPLICABLE, _NONE(what=what))
    found = replace(start, place=shapes.union(each.geometry for each in poor).intersection(boundary), features=poor)
    return found.gives(Status.NEEDS_DECISION, _SOME(what=what, features=poor), TEXT(text=start.rule.text))
