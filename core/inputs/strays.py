"""Finds features that lie far from the rest of their layer. One with x and y swapped may belong on the site."""

import math

import numpy as np
import shapely

from ..base.units import FT_PER_MILE, listed
from .formats.wkb import boxes_of
from .frame import Frame, Link
from .needs import Need
from .notes import Notes
from .sources import Source

# A stray lies at least this far from the site, and this many times as far as the features before it.
_LEAST_FT, _TIMES = 15 * FT_PER_MILE, 10
# A large layer is searched only if it reaches farther than a state's would.
_LARGE, _STATE_FT = 5_000, 400 * FT_PER_MILE


def doubt_strays(layer: str, source: Source, link: Link, frame: Frame, notes: Notes) -> None:
    if (extent := source.extent()) is None:
        return
    corners = shapely.get_coordinates(shapely.box(*extent))
    if frame.gaps_ft(link, np.hstack([corners, corners])).max() < (_STATE_FT if source.count() > _LARGE else _LEAST_FT):
        return
    ids, boxes = map(np.concatenate, zip(*((batch.ids, boxes_of(batch.wkb)) for batch in source.batches([]))))
    drawn = ~np.isnan(boxes).any(axis=1)
    gaps = frame.gaps_ft(link, boxes[drawn])
    order = np.argsort(gaps)
    ranked = gaps[order]
    leaps = np.flatnonzero((ranked[1:] > _LEAST_FT) & (ranked[1:] > _TIMES * ranked[:-1])) + 1
    # Most of a layer may lie in another town. What is past all of Wisconsin is wrong however much of it there is.
    first = next((at for at in leaps if 2 * at >= len(ranked) or ranked[at] > _STATE_FT), None)
    if first is None and len(ranked) and ranked[-1] > _STATE_FT and np.median(ranked) < _STATE_FT / 2:
        first = next((at + 1 for at in np.flatnonzero(np.diff(ranked.clip(max=1e12)) > _STATE_FT / 4)), None)
    if first is None:
        return
    strays = [str(each) for each in ids[drawn][order[first:]]]
    far = "off the map" if math.isinf(ranked[first]) else f"{ranked[first] / FT_PER_MILE:,.0f} miles from the site"
    notes.doubt(
        f"{source.name}, feature{'s' if len(strays) > 1 else ''} {listed(strays)}: {far}, and far from the rest of the "
        "layer. If x and y are swapped or mistyped, it may belong on the site. Correct it or remove it.",
        Need(layer, words=f"{layer} with no stray feature", plain_words=f"the {layer.lower()} in their right places"),
    )
