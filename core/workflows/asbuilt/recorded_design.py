"""The approved drainage, put together again from what its review recorded, so that no surface or model is needed."""

from collections.abc import Iterator

import shapely

from ...base.units import SQFT_PER_ACRE
from ...drainage.basins import Basin
from ...drainage.design import Design
from ...drainage.discharges import discharges_of
from ...drainage.method import Storm
from ...drainage.network import How, Kind, Link, Network, Place
from ...drainage.runoff import COMPUTED, Catchment, with_storms
from ...hydrology.curve_numbers import IMPERVIOUS_CN, LOWEST_CN
from ...inputs.values import key
from ...land.geometry import shapes
from ...land.terrain.catchments import Subwatershed, as_drawn
from ...report.approved import Row
from .paving import Paving
from .studies import Studies


def _raised_cn(cn: float, shed: Subwatershed, parts: list[Row], paving: Paving) -> float:
    """Added paving takes the place of the cover under it. The result is not rounded, which could hide it."""
    left, rise = shapes.overlap(paving.added, shed.shape), 0.0
    if not left.area:
        return cn
    for part in (each for each in parts if each["cn"] is not None and each["cn"] > 0):
        rise += (IMPERVIOUS_CN - part["cn"]) * left.intersection(part["geometry"]).area
        left = left.difference(part["geometry"])
    # Where the cover is not known, it is what the approved number implies for the unpaved land.
    paved = min(paving.approved.intersection(shed.shape).area / shed.shape.area, 0.999)
    rise += (IMPERVIOUS_CN - max((cn - IMPERVIOUS_CN * paved) / (1 - paved), LOWEST_CN)) * left.area
    return max(cn, min(cn + rise / shed.area_sqft, IMPERVIOUS_CN))


def _catchments(
    studies: Studies, condition: str, storms: list[Storm], parts: list[Row], paving: Paving | None
) -> Iterator[Catchment]:
    approved, plan = studies.approved, studies.plan
    distribution = plan.site.option("distribution", plan.pack.hydrology and plan.pack.hydrology.distribution)
    traced = approved.rows("proposed_subwatersheds" if condition == "proposed" else "subwatersheds")
    drawn = as_drawn(plan.site.layer("SUBWATERSHEDS"), condition)
    closed = {each.name: each.internally_drained for each in drawn} or {
        row["name"]: row["internally_drained"] for row in traced or approved.rows("subwatersheds")
    }
    for name, row in {row["name"]: row for row in approved.rows("runoff") if row["condition"] == condition}.items():
        own = [each for each in parts if (each["name"], each["condition"]) == (name, condition)]
        shed = Subwatershed(
            name,
            next((each.shape for each in drawn if each.name == name), None) or shapes.union(p["geometry"] for p in own),
            internally_drained=bool(closed.get(name)),
            stated_sqft=row["area_ac"] * SQFT_PER_ACRE,
        )
        cn = _raised_cn(row["cn"], shed, own, paving) if paving and row["cn"] else row["cn"]
        area = Catchment(shed, condition, [], [], cn, COMPUTED, [], row["tc_min"], COMPUTED, ())
        yield with_storms(area, storms, distribution)


def _links(rows: list[Row], basins: dict[Place, Basin]) -> list[Link]:
    """A basin's own link is recorded first, and then those of devices that drain elsewhere."""
    links: list[Link] = []
    for row in reversed(rows):
        source, target = (Place(Kind(row[f"{end}_kind"]), row[f"{end}_name"]) for end in ("from", "to"))
        pond = basins[source].pond if source in basins else None
        taken = [each.outflow for each in links if each.source == source]
        ways = (each.drains_to for each in (pond.outlets if pond else ()) if each.drains_to not in taken)
        outflow = next((each for each in ways if key(each) == key(target.name)), "")
        links.insert(0, Link(source, target, How(row["known"]), outflow))
    return links


def recorded_design(studies: Studies, basins: list[Basin], parts: list[Row], paving: Paving | None = None) -> Design:
    approved = studies.approved
    rain_in = {row["storm"]: row["rain_in"] for row in approved.rows("runoff")}
    storms, networks = [Storm(name=name, rain_in=depth) for name, depth in rain_in.items()], []
    for condition, own, added in (("existing", [], None), ("proposed", basins, paving)):
        areas = {
            Place(Kind.AREA, each.shed.name): each for each in _catchments(studies, condition, storms, parts, added)
        }
        ponds = {Place(Kind.BASIN, each.name): each for each in own}
        rows = [row for row in approved.rows("links") if row["condition"] == condition]
        networks.append(Network(condition, areas, ponds, {}, _links(rows, ponds)))
    return Design(networks[0], networks[1], discharges_of(*networks), storms, [])


def undrained(design: Design, paving: Paving) -> shapely.Geometry:
    """Added paving that raises no curve number."""
    return paving.added.difference(shapes.union(each.shed.shape for each in design.proposed.areas.values()))
