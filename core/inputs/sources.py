"""Where features come from, before any checking. Each format gives a Source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from ..base.arrays import objects
from ..errors import ReviewError

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Records:
    """Features as stored: ids, WKB (or None) and the columns that were asked for."""

    ids: np.ndarray
    wkb: np.ndarray
    columns: dict[str, np.ndarray]

    def take(self, keep: np.ndarray) -> "Records":
        return Records(self.ids[keep], self.wkb[keep], {name: each[keep] for name, each in self.columns.items()})


@dataclass(frozen=True)
class Remark:
    """What was assumed of a file or, for a doubt, why it may not be whole. The text follows the source's name."""

    text: str
    is_doubt: bool = False


class Source(Protocol):
    name: str
    crs_wkt: str
    field_names: list[str]
    path: Path | None
    layer_name: str
    remarks: list[Remark]
    # For each field that has a coded-value domain, what its codes stand for.
    domains: dict[str, dict[str, str]]

    def count(self) -> int: ...

    def extent(self) -> Bounds | None: ...

    def read(self, fields: Sequence[str], bounds: Bounds | None = None) -> Records: ...

    def batches(self, fields: Sequence[str], bounds: Bounds | None = None, size: int = 20_000) -> Iterator[Records]: ...


def refuse_doubted_empty(source: Source) -> None:
    """An empty layer means that there are none, which one that is not whole cannot show."""
    for remark in source.remarks:
        if remark.is_doubt and not source.count():
            raise ReviewError(f"{source.name} {remark.text}")


def joined(parts: list[Records], fields: Sequence[str]) -> Records:
    ids = np.concatenate([np.empty(0, np.int64), *(part.ids for part in parts)])
    columns = {name: np.concatenate([objects([]), *(part.columns[name] for part in parts)]) for name in fields}
    return Records(ids, np.concatenate([objects([]), *(part.wkb for part in parts)]), columns)
