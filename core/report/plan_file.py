"""plan.gpkg: the applicant's plan as it was read, which is itself a submittal."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from ..base.arrays import objects
from ..base.geopackages import reading
from ..errors import ReviewError
from ..inputs.formats import submittal
from ..inputs.frame import Frame
from ..inputs.layer import Layer
from ..inputs.mappings import Mappings
from ..inputs.notes import Notes
from ..inputs.reader import Reader
from ..inputs.spec import LAYERS, LINE, POINT, POLYGON, Kind
from ..results.plan import Plan
from . import names
from .vector_files import add_record, add_rows, add_table, field_definition, multi_wkb, new_geopackage, reference

# A feature's id in the applicant's own file, by which findings cite it.
_SOURCE_ID = "source_id"
_SHAPES = (POINT, LINE, POLYGON)


@dataclass(frozen=True)
class _Part:
    table: str
    shape: str | None
    layer: Layer


def replaceable(folder: Path) -> tuple[str, ...]:
    """The files that a review may write there. An applicant's own file may well be called plan.gpkg."""
    is_ours = not (folder / names.PLAN).exists()
    with suppress(sqlite3.Error):
        if not is_ours:
            with reading(folder / names.PLAN) as database:
                is_ours = bool(database.execute("SELECT options FROM stormwater_submittal"))
    return tuple(name for name in names.ALL if is_ours or name != names.PLAN)


def _parts(layer: Layer) -> list[_Part]:
    """A table holds one type of shape. An empty one says that there are none."""
    declared = LAYERS[layer.name].geometry
    if not declared or not len(layer):
        return [_Part(layer.name, declared[0] if declared else None, layer)]
    dimensions = shapely.get_dimensions(layer.shapes)
    return [
        _Part(f"{layer.name}_{_SHAPES[each]}s" if index else layer.name, _SHAPES[each], layer.take(dimensions == each))
        for index, each in enumerate(sorted(set(dimensions.tolist()), reverse=True))
    ]


def _plain(value: Any) -> str | float | None:
    if value is None or isinstance(value, int | float):
        return value
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def write_plan(path: Path, plan: Plan, frame: Frame) -> None:
    crs = reference(frame.site_wkt)
    with new_geopackage(path) as dataset:
        for part in (part for layer in plan.layers.values() for part in _parts(layer)):
            layer, fields, shape = part.layer, LAYERS[part.layer.name].fields, part.shape
            kinds = {each.name: float if each.kind is Kind.NUMBER else str for each in fields} | {_SOURCE_ID: str}
            definitions = [field_definition(name, kind) for name, kind in kinds.items()]
            table = add_table(dataset, part.table, definitions, shape, crs, "SPATIAL_INDEX=NO")
            rows = zip(frame.site_link.from_feet(layer.shapes), *(layer[each.name] for each in fields), layer.ids)
            add_rows(table, ((multi_wkb(row[0], shape) if shape else None, [*map(_plain, row[1:])]) for row in rows))
        options, doubts = json.dumps(plan.options), submittal.doubts_as_text(plan.doubts)
        add_record(dataset, submittal.FORMAT_TABLE, format=submittal.FORMAT, options=options, doubts=doubts)


def read_plan(path: Path, frame: Frame) -> dict[str, Layer]:
    """In any review's frame, with the ids that the features had in the applicant's file."""
    plan = {}
    for name, sources in submittal.open_submittal(path)[0].items():
        parts = []
        for source in sources:
            if _SOURCE_ID not in source.field_names:
                raise ReviewError(f"{path.name} is not a plan that a review wrote.")
            layer, stored = Reader(LAYERS[name], source, frame, Mappings(), Notes()).read(), source.read([_SOURCE_ID])
            ids = dict(zip(map(str, stored.ids.tolist()), stored.columns[_SOURCE_ID]))
            parts.append(Layer(name, objects([ids[each] for each in layer.ids]), layer.shapes, layer.columns))
        plan[name] = Layer.joined(name, parts)
    if not len(plan.get("SITE", ())):
        raise ReviewError(f"{path.name} has no site.")
    return plan
