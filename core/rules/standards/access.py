"""An easement from a road to each practice."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import shapely

from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need
from ...land.geometry import shapes
from ...land.geometry.paving import paved_after
from ...land.geometry.practices import HALF_ROAD_FT, access_routes
from ..packs.conditions import Condition, Truth
from ..phrases import Phrase
from ..standard import Standard, no_practice
from ..study import Study
from ..verdicts import Status, Verdict, on_practice

_SEARCH_FT = 200

_UNREACHED = Phrase(
    "No easement {width:g} ft wide reaches it.",
    "Show an easement at least {width:g} ft wide all the way from a public road to the practice.",
)
_ONLY = Phrase("", "Its easement is about {width:.0f} ft wide.")
_NONE = Phrase("", "It has no easement that reaches it.")
_NO_ROADS = Phrase(
    "An easement reaches it; whether that joins a road needs ROADS.", "Show the road that its easement joins."
)
_JOINED = Phrase("An easement at least {width:g} ft wide joins it to a road.")
_NARROW = Phrase(
    "Its easement does not keep a width of {width:g} ft all the way to a road.",
    "Carry its easement to a road, at least {width:g} ft wide all the way.",
)


@dataclass(frozen=True)
class Route:
    practice: Feature
    covered: Truth
    is_reached: bool
    # None with no roads to go by.
    joins_road: bool | None
    # Of an easement that leads to it and is too narrow.
    width_ft: float | None = None


def _width_ft(easements: shapely.Geometry, practice: Feature, under_ft: float) -> float | None:
    """To the foot, of an easement that comes near. None if there is none, or if it is wide enough."""
    for width_ft in range(math.ceil(under_ft), 0, -1):
        if any(route.dwithin(practice.geometry, under_ft) for route in access_routes(easements, width_ft)):
            return width_ft if width_ft < under_ft else None
    return None


@dataclass(frozen=True, kw_only=True)
class Access(Standard[list[Route]]):
    """An easement of full width runs all the way from a road to each practice. A proposed street is a road."""

    type_name = "access"
    kind, section = "siting", "Siting"
    reads = ("PRACTICES", "EASEMENTS", "ROADS")

    practices: Annotated[Condition, "the practices that need one"]
    min_ft: Annotated[float, "its width"]

    def measure(self, study: Study) -> list[Route]:
        study.require("PRACTICES")
        if not (subjects := study.practices_under(self.practices)):
            return []
        study.require("EASEMENTS")
        site = study.site
        easements = site.layer("EASEMENTS", site.footprint, _SEARCH_FT)
        streets = paved_after(site.paving, site.paving.where("surface", "road"))
        roads = [*site.layer("ROADS", easements.union, HALF_ROAD_FT).shapes, *([streets] if streets.area else [])]
        land = shapes.merged(list(easements.shapes)) if len(easements) else shapes.EMPTY
        routes, found = access_routes(land, self.min_ft), []
        for practice, covered in subjects:
            reaching = [route for route in routes if route.intersects(practice.geometry)]
            joins = any(route.dwithin(road, 0 if road.area else HALF_ROAD_FT) for route in reaching for road in roads)
            width_ft = None if reaching else _width_ft(land, practice, self.min_ft)
            joins_road = joins if joins or site.has("ROADS") else None
            found.append(Route(practice, covered, bool(reaching), joins_road, width_ft))
        return found

    def _judge_one(self, route: Route) -> Verdict:
        start, unsure = replace(on_practice(self, route.practice), limit=self.min_ft, unit="ft"), route.covered.needs
        if route.is_reached and route.joins_road is None:
            return start.gives(Status.NOT_CHECKED, _NO_ROADS(), needs=[Need("ROADS")])
        if route.joins_road:
            return start.gives(Status.MET, _JOINED(width=self.min_ft))
        reason = (_NARROW if route.is_reached else _UNREACHED)(width=self.min_ft)
        only = [] if route.is_reached else [_ONLY(width=route.width_ft) if route.width_ft else _NONE()]
        return start.gives(Status.NEEDS_DECISION if unsure else Status.NOT_MET, *only, reason, needs=unsure)

    def judge(self, measured: list[Route], facts: Facts) -> list[Verdict]:
        return [self._judge_one(each) for each in measured] or no_practice(self)
