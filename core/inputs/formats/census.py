"""A layer's count, extent and boxes, from its features. Those that a file caches can be stale."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..sources import Bounds, Records
from .wkb import boxes_of

_EDGES = ("MinX", "MinY", "MaxX", "MaxY")


@dataclass(frozen=True)
class Boxes:
    """Features that a spatial index is not trusted to find."""

    ids: np.ndarray
    boxes: np.ndarray

    @classmethod
    def of(cls, batches: Iterable[Records]) -> "Boxes":
        parts = [(np.empty(0, np.int64), np.empty((0, 4))), *((each.ids, boxes_of(each.wkb)) for each in batches)]
        return cls(*map(np.concatenate, zip(*parts)))

    def extent(self) -> Bounds | None:
        drawn = self.boxes[~np.isnan(self.boxes).any(axis=1)]
        return (*drawn[:, :2].min(axis=0).tolist(), *drawn[:, 2:].max(axis=0).tolist()) if len(drawn) else None

    def missed(self, bounds: Bounds, found: list[np.ndarray]) -> np.ndarray:
        """The ids of those that meet the bounds, and that a search did not find."""
        west, south, east, north = self.boxes.T  # by column, which is several times quicker on a state's features
        near = (west <= bounds[2]) & (south <= bounds[3]) & (east >= bounds[0]) & (north >= bounds[1])
        return np.setdiff1d(self.ids[near], np.concatenate([self.ids[:0], *found]))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _rows(dataset: Any, statement: str) -> list[list[Any]]:
    with dataset.ExecuteSQL(statement) as result:
        return [[row.GetField(index) for index in range(row.GetFieldCount())] for row in result]


def geopackage_census(dataset: Any, layer: Any) -> tuple[int, Bounds | None]:
    """In SQL, which takes each box from its geometry's header and so decodes nothing."""
    table, shape = _quoted(layer.GetName()), layer.GetGeometryColumn()
    edges = [f"{edge[:3]}(ST_{edge}({_quoted(shape)}))" for edge in _EDGES if shape]
    count, *box = _rows(dataset, f"SELECT {', '.join(['count(1)', *edges])} FROM {table}")[0]  # nosec B608
    return count, (box[0], box[1], box[2], box[3]) if box and None not in box else None


def unindexed(dataset: Any, layer: Any) -> Boxes:
    """The features of a GeoPackage that its R-tree lacks, or has in the wrong place."""
    table, shape, fid = layer.GetName(), layer.GetGeometryColumn(), layer.GetFIDColumn()
    tree, rows = f"rtree_{table}_{shape}", []
    if fid and any(name.lower() == tree.lower() for (name,) in _rows(dataset, "SELECT name FROM sqlite_master")):
        west, south, east, north = edges = [f"ST_{edge}(t.{_quoted(shape)})" for edge in _EDGES]
        rows = _rows(
            dataset,
            f"SELECT t.{_quoted(fid)} + 0, {', '.join(edges)} FROM {_quoted(table)} t "  # nosec B608
            f"LEFT JOIN {_quoted(tree)} r ON r.id = t.{_quoted(fid)} WHERE r.id IS NULL "
            f"OR r.minx > {west} OR r.miny > {south} OR r.maxx < {east} OR r.maxy < {north}",
        )
    return Boxes(
        np.array([row[0] for row in rows], np.int64), np.array([row[1:] for row in rows], float).reshape(-1, 4)
    )
