"""Which parcels a layer says nothing of. No file says what land was surveyed, so this goes by its features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely

from ...base.progress import Progress, stop_if_cancelled
from ...base.units import FT_PER_MILE
from ...inputs.anchoring import COMPACT_FT
from ...inputs.formats.wkb import boxes_of
from ...inputs.frame import FAR_FT, Link
from ...inputs.reader import Reader
from ...inputs.sources import Source
from ...inputs.spec import WATERS

# Distances to features are found on a grid, which bounds the work however many there are.
_CELL_FT = FT_PER_MILE
# Enough for the zones round the features at a layer's edge.
_MARGIN_FT = FT_PER_MILE / 4
# Inside a layer of waters, land this far from any of them is taken as not mapped, unless the layer is that sparse.
_DRY_FT = 5 * FT_PER_MILE


def _extent_ft(reader: Reader) -> np.ndarray | None:
    """The low and the high corner; None if they cannot be transformed."""
    extent = reader.source.extent()
    if reader.link is None or extent is None or not np.isfinite(extent).all():
        return None
    x, y = np.meshgrid(np.linspace(extent[0], extent[2], 9), np.linspace(extent[1], extent[3], 9))
    points = np.column_stack(reader.link.xy_to_feet(x.ravel(), y.ravel()))
    return np.array([points.min(axis=0), points.max(axis=0)]) if np.isfinite(points).all() else None


def _reach_ft(width_ft: float, count: int) -> float:
    """How far past its last feature a layer may have been surveyed: twice the mean spacing of its features."""
    return float(np.clip(2 * max(width_ft, _CELL_FT) / np.sqrt(count), _MARGIN_FT, FAR_FT))


def _occupied(source: Source, link: Link, progress: Progress) -> np.ndarray:
    """Boxes of whole cells round the features."""
    found = set[tuple[float, ...]]()
    for batch in source.batches([]):
        stop_if_cancelled(progress)
        cells = np.floor(link.boxes_to_feet(boxes_of(batch.wkb)) / _CELL_FT) + (0, 0, 1, 1)
        found.update(zip(*cells[np.isfinite(cells).all(axis=1)].T.tolist()))
    return shapely.box(*np.array(list(found)).reshape(-1, 4).T * _CELL_FT)


class Coverage:
    """`centres` and `radii` are of circles round the parcels, in the readers' frame."""

    def __init__(self, centres: np.ndarray, radii: np.ndarray, progress: Progress) -> None:
        self._centres, self._radii, self._progress = centres, radii, progress

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The middles of the cells that hold parcels, and each parcel's place among them."""
        column, row = np.floor(self._centres / _CELL_FT).T + 0.5
        middles, places = np.unique(column + 1j * row, return_inverse=True)
        return shapely.points(middles.real * _CELL_FT, middles.imag * _CELL_FT), places

    def _to_features(self, source: Source, link: Link) -> np.ndarray:
        (middles, places), tree = self._cells, shapely.STRtree(_occupied(source, link, self._progress))
        gaps = np.full(len(middles), np.inf)
        (rows, _), nearest = tree.query_nearest(middles, return_distance=True, all_matches=False)
        gaps[rows] = nearest
        return gaps[places]

    def misses(self, readers: Sequence[Reader]) -> np.ndarray:
        """Which parcels all of a layer's sources miss."""
        is_far, is_outside, is_unmapped = np.ones((3, len(self._radii)), dtype=bool)
        for reader in readers:
            extent, gaps, width_ft = _extent_ft(reader), np.zeros(len(self._radii)), np.inf
            if extent is not None:
                gaps = np.hypot(*(self._centres - self._centres.clip(*extent)).T) - self._radii
                width_ft = np.ptp(extent, axis=0).max()
            reach_ft = _reach_ft(width_ft, reader.source.count())
            is_outside &= gaps > _MARGIN_FT
            is_past_edge = gaps > reach_ft
            # The extent of two towns, or of one and a stray feature, takes in all that lies between. Wells, karst
            # and paving come in clusters, so only a far wider gap says that they were not mapped.
            is_water = reader.spec.name in WATERS
            if reader.link and width_ft > (_DRY_FT if is_water else COMPACT_FT):
                gaps = np.maximum(gaps, self._to_features(reader.source, reader.link) - self._radii)
            is_far &= gaps > FAR_FT
            is_unmapped &= is_past_edge | (gaps > (max(reach_ft, _DRY_FT) if is_water else FAR_FT))
        # A layer that is far from most parcels was cut to some other area, so its neighbours are not surveyed either.
        return is_unmapped | is_outside if 2 * np.count_nonzero(is_far) > len(is_far) else is_unmapped
