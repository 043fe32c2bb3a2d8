"""Where existing and proposed drainage meet: at points of discharge, or else on the land that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import shapely

from ..inputs.values import key
from ..land.geometry import shapes
from .network import Kind, Network, Place

# Less than this share of an area, lying in another, is a difference in drawing.
_SHARED = 0.05


@dataclass(frozen=True)
class Discharge:
    """The places, in each network, whose water leaves the site together."""

    name: str
    existing: tuple[Place, ...]
    proposed: tuple[Place, ...]
    shape: shapely.Geometry
    # Whether it pools discharges that may really be apart, for want of links.
    is_pooled: bool = False
    # Whether the proposed land ends in a kettle.
    is_closed: bool = False

    @property
    def lacks_baseline(self) -> bool:
        """With no shape and no point in common, nothing says what left here before."""
        return not self.existing and self.shape.is_empty


@dataclass(frozen=True, eq=False)
class _End:
    place: Place
    shape: shapely.Geometry
    is_closed: bool

    @property
    def point(self) -> str | None:
        return key(self.place.name) if self.place.kind is Kind.POINT else None


def _ends(network: Network) -> list[_End]:
    found = []
    for place in (each for each in network.places if each.kind is Kind.POINT or network.is_end(each)):
        areas = [network.areas[each].shed for each in network.upstream(place) if each in network.areas]
        if areas:
            own = network.areas.get(Place(Kind.AREA, place.name))
            is_closed = all(each.internally_drained for each in areas) or bool(own and own.shed.internally_drained)
            found.append(_End(place, shapes.union(each.shape for each in areas), is_closed))
    return found


def _shares_land(after: _End, before: _End) -> bool:
    return after.shape.intersection(before.shape).area > _SHARED * min(after.shape.area, before.shape.area)


def _baselines(after: _End, existing: Sequence[_End], proposed: Sequence[_End]) -> list[_End]:
    if same := [each for each in existing if after.point and each.point == after.point]:
        return same
    taken = {each.point for each in proposed if each.point}
    under = [each for each in existing if _shares_land(after, each) and not (after.point and each.point in taken)]
    return [each for each in under if not each.is_closed] or under


def _discharge(before: list[_End], after: list[_End]) -> Discharge:
    points = list(dict.fromkeys(each.place.name for each in (*after, *before) if each.point))
    names = points or [each.place.name for each in before or after]
    leaving = [each for each in before if not each.is_closed]
    return Discharge(
        " + ".join(
            dict.fromkeys(names[:1] if len(before) < 2 and len({each.point for each in after} - {None}) < 2 else names)
        ),
        tuple(each.place for each in leaving),
        tuple(each.place for each in after),
        shapes.union(each.shape for each in after),
        is_pooled=len(leaving) > 1 or sum(bool(each.point) for each in after) > 1,
        is_closed=all(each.is_closed for each in after),
    )


def discharges_of(existing: Network, proposed: Network) -> list[Discharge]:
    before, after = _ends(existing), _ends(proposed)
    # A point that is only a name on the way to another is no discharge of its own.
    points = {each.point for each in before}
    after = [each for each in after if not proposed.is_linked(each.place) or each.point in points]
    groups: list[tuple[list[_End], list[_End]]] = []
    for end in after:
        baselines = [] if end.is_closed else _baselines(end, before, after)
        joined = [group for group in groups if any(each in group[0] for each in baselines)]
        first = groups.index(joined[0]) if joined else len(groups)
        groups = [group for group in groups if group not in joined]
        olds = dict.fromkeys([*(each for group in joined for each in group[0]), *baselines])
        groups.insert(first, (list(olds), [*(each for group in joined for each in group[1]), end]))
    return [_discharge(*group) for group in groups]
