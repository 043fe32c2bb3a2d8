"""Puts a site's catchments, basins and pipes together as its Design."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..inputs.layer import Feature
from ..inputs.site import Site
from ..land.geometry import shapes
from ..land.terrain.catchments import Subwatershed
from .basins import Basin, existing_basins
from .design import Design
from .discharges import discharges_of
from .drawn_areas import area_faults
from .method import Hydrology, storms_of
from .model.contradictions import contradictions
from .model.matching import Model
from .network import How, Kind, Network, Place, build_network
from .runoff import Catchment, lawful

if TYPE_CHECKING:
    from ..land.terrain.basin_areas import BasinArea

# A drawn area drains to a basin when the ground leads this much of it there.
_MOSTLY = 0.8


def _to_points(sheds: Sequence[Subwatershed]) -> dict[Place, Place]:
    """Each traced subwatershed ends at a point of its own name, which may drain to another."""
    links = {Place(Kind.AREA, shed.name): Place(Kind.POINT, shed.name) for shed in sheds if not shed.shape.is_empty}
    return links | {Place(Kind.POINT, each.name): Place(Kind.POINT, each.drains_to) for each in sheds if each.drains_to}


def _traced_links(whole: Sequence[Subwatershed], areas: Sequence["BasinArea"]) -> dict[Place, Place]:
    links = _to_points(whole)
    for each in areas:
        if parent := next((shed for shed in whole if shed.shape.intersects(each.shed.outlet)), None):
            basin = links[Place(Kind.AREA, each.shed.name)] = Place(Kind.BASIN, each.basin)
            links[basin] = Place(Kind.BASIN, each.next_basin) if each.next_basin else Place(Kind.POINT, parent.name)
    return links


def _drawn_links(catchments: Sequence[Catchment], areas: Sequence["BasinArea"]) -> dict[Place, Place]:
    links = {Place(Kind.BASIN, each.basin): Place(Kind.BASIN, each.next_basin) for each in areas if each.next_basin}
    for shed in (each.shed for each in catchments if each.condition == "proposed" and not each.shed.shape.is_empty):
        for each in areas:
            if shapes.overlap(shed.shape, each.shed.shape).area >= _MOSTLY * shed.shape.area:
                links[Place(Kind.AREA, shed.name)] = Place(Kind.BASIN, each.basin)
    return links


def _passages(site: Site, *statuses: str | None) -> list[Feature]:
    return site.layer("CONVEYANCES").where("status", *statuses).features


def _note_dead_ends(site: Site, network: Network) -> None:
    for link in network.links:
        if link.how is How.STATED and link.target.kind is Kind.POINT and (meant := network.near_miss(link.target)):
            site.notes.add(
                f"{link.source.name} drains to '{link.target.name}', which was taken as a point of discharge. If that "
                f"is a typo for {meant}, correct its drains_to."
            )


def design_of(
    site: Site,
    method: Hydrology,
    catchments: Sequence[Catchment],
    basins: Sequence[Basin],
    practices: Sequence[Feature],
    traced: dict[str, list[Subwatershed]] | None,
    areas: Sequence["BasinArea"],
    model: Model | None = None,
) -> Design:
    """`traced` are the ground's own subwatersheds, by condition; None where the applicant drew them."""
    baseline = [lawful(each, method) for each in catchments if each.condition == "existing"]
    existing = build_network(
        "existing",
        baseline,
        existing_basins(site, model) if model else [],
        _passages(site, "existing", "removed"),
        _to_points(traced["existing"]) if traced else {},
    )
    taken = {each.practice.id for each in basins if each.practice}
    passages = [each for each in practices if each.id not in taken and each["kind"] != "stockpile"]
    passages += _passages(site, "existing", "proposed", None)
    by_ground = _traced_links(traced["proposed"], areas) if traced else _drawn_links(catchments, areas)
    proposed = build_network("proposed", catchments, basins, passages, by_ground, model.junctions if model else None)
    _note_dead_ends(site, proposed)
    for network in (existing, proposed):
        network.contradictions = contradictions(model, network) if model else {}
        for text in network.contradictions:
            site.notes.add(text)
    faults = [] if traced else area_faults(site, catchments)
    for fault in model.area_faults(catchments) if model else ():
        site.notes.add(fault.text, "SUBWATERSHEDS", fault.place)
        faults.append(fault)
    return Design(existing, proposed, discharges_of(existing, proposed), storms_of(site, method), faults)
