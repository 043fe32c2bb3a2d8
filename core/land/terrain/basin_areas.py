"""The land that the graded ground leads to each basin."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..geometry import shapes
from .catchments import Subwatershed
from .flow_model import FlowModel
from .subwatersheds import delineate, longest_path_in


@dataclass(frozen=True)
class BasinArea:
    basin: str
    # The land that reaches it before any other basin. Its outlet is where the ground would take the overflow.
    shed: Subwatershed
    next_basin: str | None


def basin_areas(model: FlowModel, outlines: dict[str, shapely.Geometry]) -> list[BasinArea]:
    grid, seeds = model.grid, {}
    owner = np.zeros(grid.accumulation.size, dtype=np.int32)
    for name, outline in outlines.items():
        cells = np.flatnonzero(
            model.ground.dem.mask(outline, grid.window).ravel() & (grid.accumulation > 0) & (owner == 0)
        )
        if len(cells):
            seeds[name] = cells[np.argsort(-grid.accumulation[cells], kind="stable")]
            owner[cells] = len(seeds)
    names, found = list(seeds), []
    for number, shed in enumerate(delineate(model, list(seeds.values()))[1] if seeds else [], 1):
        name = names[number - 1]
        below = [each for each in owner[grid.path(int(seeds[name][0]))].tolist() if each not in (0, number)]
        shed = replace(shed, name=f"To {name}", kind="basin", internally_drained=False)
        found.append(BasinArea(name, shed, names[below[0] - 1] if below else None))
    return found


def divided(model: FlowModel, sheds: list[Subwatershed], areas: list[BasinArea]) -> list[Subwatershed]:
    """Each subwatershed less the land of its basins, and then that land."""
    taken, found = shapes.union(each.shed.shape for each in areas), []
    for shed in sheds:
        rest = shapes.without_slivers(shed.shape.difference(taken))
        is_whole = rest.area > shed.shape.area - model.cell_sqft
        found.append(
            shed if is_whole else replace(shed, shape=rest, path=longest_path_in(model, rest) if rest.area else None)
        )
    for each in areas:
        parent = parent_of(each, sheds)
        found += [replace(each.shed, given=parent.given, truncated=each.shed.truncated)] if parent else []
    return found


def parent_of(area: BasinArea, sheds: list[Subwatershed]) -> Subwatershed | None:
    return next((shed for shed in sheds if shed.shape.intersects(area.shed.outlet)), None)
