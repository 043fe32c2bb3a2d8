"""What the report shows of the routed storms: the networks, each point of discharge and each basin."""

from dataclasses import dataclass
from typing import Any

from ..drainage.basins import Basin
from ..drainage.design import Design
from ..results.review import Review
from .basin_section import Section, basin_section
from .flow_charts import Panel, basin_charts, discharge_charts
from .network_diagram import Diagram, network_diagram

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class DischargeFigures:
    name: str
    rows: Rows
    charts: list[Panel]
    has_basins: bool


@dataclass(frozen=True)
class BasinFigures:
    basin: Basin
    rows: Rows
    charts: list[Panel]
    section: Section | None


@dataclass(frozen=True)
class RoutingFigures:
    diagrams: list[Diagram]
    discharges: list[DischargeFigures]
    basins: list[BasinFigures]


def _discharges(design: Design, rows: Rows) -> list[DischargeFigures]:
    found, count = [], len(design.storms)
    # By position, since two points can share a name.
    for number, discharge in enumerate(each for each in design.discharges if not each.is_closed):
        own, has_basins = rows[number * count : (number + 1) * count], bool(design.basins_above(*discharge.proposed))
        found.append(DischargeFigures(discharge.name, own, discharge_charts(design, discharge, own), has_basins))
    return found


def _basin(design: Design, basin: Basin, rows: Rows) -> BasinFigures:
    routed = [found for storm in design.storms if (found := design.in_storm(basin, storm))]
    section = basin_section(basin, basin.pond, routed) if basin.pond else None
    return BasinFigures(basin, [row for row in rows if row["name"] == basin.name], basin_charts(routed), section)


def routing_figures(review: Review) -> RoutingFigures | None:
    design, layers = review.design, review.layers
    if design is None or not design.proposed.places:
        return None
    return RoutingFigures(
        [network_diagram(design, each) for each in (design.existing, design.proposed) if each.places],
        _discharges(design, layers["discharges"].rows),
        [_basin(design, each, layers["basins"].rows) for each in design.proposed.basins.values()],
    )
