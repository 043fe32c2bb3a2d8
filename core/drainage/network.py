"""What drains where, in one condition, and how each link is known."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from graphlib import CycleError
from typing import NamedTuple

import shapely

from ..hydrology.routing import Node, upstream_first
from ..inputs.layer import Feature
from ..inputs.needs import Need, Unavailable
from ..inputs.values import key
from .basins import Basin
from .runoff import Catchment

# A pipe's end is at a basin, or at another pipe, when it is this near.
_AT_BASIN_FT, _AT_PIPE_FT = 15, 3


class Kind(StrEnum):
    AREA = "subwatershed"
    BASIN = "basin"
    PRACTICE = "practice"
    CONVEYANCE = "conveyance"
    POINT = "point of discharge"


class How(StrEnum):
    STATED = "stated"
    PIPE = "by a pipe"
    GROUND = "by the ground"


class Place(NamedTuple):
    kind: Kind
    name: str


@dataclass(frozen=True)
class Link:
    source: Place
    target: Place
    how: How
    # For a basin's device that drains elsewhere than the basin, its `drains_to`.
    outflow: str = ""


@dataclass
class Network:
    condition: str
    areas: dict[Place, Catchment] = field(default_factory=dict)
    basins: dict[Place, Basin] = field(default_factory=dict)
    # Conveyances, and practices that hold nothing back.
    passages: dict[Place, Feature] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    # What the applicant's model says otherwise, with the places that each bears on.
    contradictions: dict[str, list[Place]] = field(default_factory=dict)

    @property
    def places(self) -> list[Place]:
        return list(
            dict.fromkeys(
                [
                    *self.areas,
                    *self.basins,
                    *self.passages,
                    *(end for link in self.links for end in (link.source, link.target)),
                ]
            )
        )

    def nodes(self, with_basins: bool = True) -> dict[Place, Node[Place]]:
        onward: dict[Place, dict[str, Place]] = {place: {} for place in self.places}
        for link in self.links:
            onward[link.source][link.outflow] = link.target
        nodes = {}
        for place, targets in onward.items():
            pond = self.basins[place].pond if with_basins and place in self.basins else None
            # With nothing held back, all of a basin's water takes its first way out.
            nodes[place] = Node(
                targets if pond or not targets else {"": targets.get("") or next(iter(targets.values()))}, pond
            )
        return nodes

    def upstream(self, *places: Place) -> list[Place]:
        """These places, and all that can drain to them."""
        found = list(dict.fromkeys(places))
        for place in found:
            found += dict.fromkeys(
                link.source for link in self.links if link.target == place and link.source not in found
            )
        return found

    def contradictions_above(self, *places: Place) -> list[str]:
        above = set(self.upstream(*places))
        return [text for text, own in self.contradictions.items() if above.intersection(own)]

    def above(self, *places: Place) -> "Network":
        """The part that drains to these places."""
        kept = set(self.upstream(*places))
        return Network(
            self.condition,
            {place: each for place, each in self.areas.items() if place in kept},
            {place: each for place, each in self.basins.items() if place in kept},
            {place: each for place, each in self.passages.items() if place in kept},
            [link for link in self.links if link.source in kept],
        )

    def downstream(self, place: Place) -> list[Place]:
        """This place, and all that it can drain to."""
        found = [place]
        for each in found:
            found += dict.fromkeys(
                link.target for link in self.links if link.source == each and link.target not in found
            )
        return found

    def is_linked(self, place: Place) -> bool:
        return any(link.source == place and not link.outflow for link in self.links)

    def is_end(self, place: Place) -> bool:
        """Whether water leaves it with no link to say where to."""
        pond = self.basins[place].pond if place in self.basins else None
        has_way_out = pond is None or not pond.outlets or any(not each.drains_to for each in pond.outlets)
        return has_way_out and not self.is_linked(place)

    def named(self, name: str, source: Place) -> Place:
        """A name that is nothing else is a point of discharge."""
        others = [place for place in (*self.basins, *self.passages, *self.areas) if place != source]
        found = [place for place in others if key(place.name) == key(name)]
        points = (
            link.target for link in self.links if link.target.kind is Kind.POINT and key(link.target.name) == key(name)
        )
        return found[0] if found else next(points, Place(Kind.POINT, name))

    def near_miss(self, point: Place) -> str | None:
        """The basin or conveyance that a point's name may be a slip for."""
        names = {key(place.name): place.name for place in (*self.basins, *self.passages)}
        close = difflib.get_close_matches(key(point.name), names, 1, 0.8) if point.kind is Kind.POINT else []
        return names[close[0]] if close else None


def _ends(line: shapely.Geometry) -> tuple[shapely.Point, shapely.Point]:
    points = shapely.get_coordinates(line)
    return shapely.Point(points[0]), shapely.Point(points[-1])


def _link_pipes(network: Network) -> None:
    """A conveyance is drawn downstream. It joins what lies at its ends, where nothing else is stated."""
    pipes = {place: _ends(each.geometry) for place, each in network.passages.items() if place.kind is Kind.CONVEYANCE}
    outlines = {place: each.practice.geometry for place, each in network.basins.items() if each.practice}
    for place, (start, end) in pipes.items():
        leaves = [each for each, outline in outlines.items() if outline.dwithin(start, _AT_BASIN_FT)]
        onward = [each for each, (first, _) in pipes.items() if each != place and first.dwithin(end, _AT_PIPE_FT)]
        onward = onward or [
            each for each, shape in outlines.items() if shape.dwithin(end, _AT_BASIN_FT) and each not in leaves
        ]
        if len(onward) == 1 and not network.is_linked(place):
            network.links.append(Link(place, onward[0], How.PIPE))
    for basin, outline in outlines.items():
        leaving = [
            place
            for place, (start, end) in pipes.items()
            if outline.dwithin(start, _AT_BASIN_FT) and outline.distance(end) > outline.distance(start)
            and basin not in network.downstream(place)
        ]  # fmt: skip
        if len(leaving) == 1 and not network.is_linked(basin):
            network.links.append(Link(basin, leaving[0], How.PIPE))


def _refuse_loops(network: Network) -> None:
    try:
        upstream_first(network.nodes())
    except CycleError as error:
        names = " to ".join(place.name for place in reversed(error.args[1]))
        raise Unavailable(
            f"The {network.condition} drainage runs in a loop, from {names}. Correct a drains_to.",
            Need("PRACTICES", words="drains_to with no loop", plain_words="where each area and basin drains"),
        ) from None


def build_network(
    condition: str,
    catchments: Sequence[Catchment],
    basins: Sequence[Basin],
    passages: Sequence[Feature],
    by_ground: Mapping[Place, Place],
    junctions: Mapping[str, str] | None = None,
) -> Network:
    """A stated link comes first, then the pipes, and then the ground. `junctions` are points that drain onward."""
    network = Network(condition)
    network.areas = {Place(Kind.AREA, each.shed.name): each for each in catchments if each.condition == condition}
    network.basins = {Place(Kind.BASIN, each.name): each for each in basins}
    network.passages = {
        Place(Kind.CONVEYANCE if each.layer == "CONVEYANCES" else Kind.PRACTICE, each.label): each for each in passages
    }
    stated = [(place, each.shed.stated_target(), "") for place, each in network.areas.items()]
    stated += [(place, each["drains_to"], "") for place, each in network.passages.items()]
    for place, basin in network.basins.items():
        elsewhere = dict.fromkeys(
            each.drains_to for each in (basin.pond.outlets if basin.pond else ()) if each.drains_to
        )
        stated += [(place, basin.drains_to, ""), *((place, name, name) for name in (*elsewhere, *basin.also_drains_to))]
    for place, name, outflow in stated:
        if name and place.kind is not Kind.AREA and key(name) == key(place.name):
            network.links.append(Link(place, place, How.STATED, outflow))
        elif name:
            network.links.append(Link(place, network.named(name, place), How.STATED, outflow))
    onward = {key(name): target for name, target in (junctions or {}).items()}
    for link in network.links:  # which grows
        if key(link.target.name) in onward and link.target.kind is Kind.POINT and not network.is_linked(link.target):
            network.links.append(
                Link(link.target, network.named(onward[key(link.target.name)], link.target), How.STATED)
            )
    _link_pipes(network)
    for place, target in by_ground.items():
        for end in network.downstream(place) if place.kind is Kind.POINT or place in network.places else []:
            # The ground takes a basin's water on from wherever its pipes end.
            is_open = end == place or (
                place.kind is Kind.BASIN
                and end.kind in (Kind.CONVEYANCE, Kind.POINT)
                and target.kind is Kind.POINT
                and end not in by_ground.values()
            )
            if is_open and not network.is_linked(end) and end not in network.downstream(target):
                network.links.append(Link(end, target, How.GROUND))
    _refuse_loops(network)
    return network
