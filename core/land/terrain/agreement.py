"""Whether two surfaces agree where nothing is graded, from the depth of fill between them."""

import numpy as np

from .neighbours import dilated

_LEAST_OFFSET_FT = 0.05
_MEETS_FT = 0.25
_FEWEST_CELLS = 30


def _rim(depth: np.ndarray, cells: int) -> np.ndarray:
    unknown = np.pad(np.isnan(depth), 1, constant_values=True)
    return (dilated(unknown, cells) & ~unknown)[1:-1, 1:-1]


def uniform_offset(depth: np.ndarray, work: np.ndarray | None) -> float:
    """How far one surface stands above the other all round, or 0. Grading returns to the ground; a datum does not."""
    rim = _rim(depth, 2)
    outside = np.empty(0) if work is None else depth[rim & ~work]
    is_ungraded = outside.size >= _FEWEST_CELLS
    edge = outside if is_ungraded else depth[rim]
    offset = float(np.median(edge))
    # Ungraded land may differ by the scatter of two surveys. Elsewhere only a very even gap is suspect.
    scatter = abs(offset) / 2 if is_ungraded else min(abs(offset) / 2, 0.15)
    if abs(offset) < _LEAST_OFFSET_FT or np.mean(np.abs(edge - offset) <= scatter) < 0.6:
        return 0.0
    # A side slope that is cut off just short of the ground is even along the rim, but not inside it.
    inner = depth[_rim(depth, 4) & ~rim & (~work if is_ungraded and work is not None else True)]
    return 0.0 if inner.size and abs(np.median(inner) - offset) > abs(offset) / 2 else offset


def meets_all_round(depth: np.ndarray) -> bool:
    """Whether the grading comes back to the existing ground, within a cell of the edge of what is known."""
    rows, columns = np.nonzero(_rim(depth, 1))
    padded, edge = np.pad(np.abs(depth), 1, constant_values=np.nan), np.abs(depth[rows, columns])
    deepest = np.fmax.reduce([padded[rows + down, columns + across] for down in range(3) for across in range(3)])
    return bool(np.mean(edge <= _MEETS_FT + (deepest - edge)) >= 0.98)
