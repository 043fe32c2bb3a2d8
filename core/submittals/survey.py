"""A look at each layer of a plan: its shapes, and what its fields hold."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import shapely

from ..errors import ReviewError
from ..inputs import repair
from ..inputs.formats.plan import CadLayer, PlanLayer, plan_layers
from ..inputs.formats.wkb import decode
from ..inputs.frame import feet_per_unit, horizontal_crs
from ..inputs.mapped import as_text
from ..inputs.mappings import INPUTS
from ..inputs.spec import LAYERS, LINE, POINT, POLYGON, RASTERS

RASTER, TABLE = "raster", "table"
_KINDS = (POINT, LINE, POLYGON)


@dataclass
class Survey:
    name: str
    path: Path
    # What it could be read as: closed lines are also polygons.
    shapes: set[str] = field(default_factory=set)
    count: int = 0
    areas: int = 0
    # For each field, how many of the first rows hold each value. A blank is "".
    columns: dict[str, Counter[str]] = field(default_factory=dict)
    is_metric: bool = False
    needs_crs: bool = False
    is_beside: bool = False
    problem: str = ""

    def can_feed(self, name: str) -> bool:
        if self.problem or name in RASTERS or RASTER in self.shapes:
            return name in RASTERS and RASTER in self.shapes
        spec = LAYERS[name]
        if not self.count:
            return True
        if not spec.geometry:
            return bool(self.columns)
        return bool(self.shapes & {*spec.geometry, *([POINT] if spec.takes_marks else [])})

    def inputs(self) -> list[str]:
        return [name for name in INPUTS if self.can_feed(name)]

    def filled(self, theirs: str) -> list[str]:
        return [each for each in self.columns[theirs] if each]

    @property
    def holds(self) -> str:
        if RASTER in self.shapes or not self.count:
            return "a surface" if self.shapes else "nothing"
        kind = next((each for each in reversed(_KINDS) if each in self.shapes), "row")
        count = self.areas if kind == POLYGON else self.count
        return f"{count:,} {kind}{'s' * (count != 1)}"


def _look_at(layer: PlanLayer) -> Survey:
    result = Survey(
        layer.name, layer.path, {RASTER} if layer.raster else set(), is_beside=layer.is_beside, problem=layer.problem
    )
    if layer.open is None:
        return result
    source = layer.open(None, "")
    result.count = source.count()
    result.columns = {name: Counter() for name in source.field_names}
    if not result.count:
        return result
    records = next(source.batches(source.field_names))
    result.columns = {name: Counter(as_text(source, name, records.columns[name])) for name in source.field_names}
    shapes = decode(records.wkb)
    shapes = shapes[~(shapely.is_missing(shapes) | shapely.is_empty(shapes))]
    result.shapes = {_KINDS[each] for each in set(shapely.get_dimensions(shapes).tolist())} or {TABLE}
    if isinstance(source, CadLayer):
        result.areas = len(source.areas())
    elif POLYGON in result.shapes or (LINE in result.shapes and all(map(repair.closed_ring, shapes))):
        result.areas = result.count
    if result.areas:
        result.shapes.add(POLYGON)
    is_sheet = layer.path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
    crs = horizontal_crs(source.crs_wkt)
    is_projected = bool(crs and crs.is_projected)
    result.needs_crs = isinstance(source, CadLayer) or (is_sheet and is_projected)
    result.is_metric = bool(crs and is_projected and feet_per_unit(crs) > 2)
    return result


def survey(path: Path) -> list[Survey]:
    found = []
    for layer in plan_layers(path):
        try:
            found.append(_look_at(layer))
        except ReviewError as error:  # one bad file need not stop the rest
            found.append(Survey(layer.name, layer.path, problem=str(error)))
    return found
