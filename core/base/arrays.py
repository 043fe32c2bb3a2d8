"""Small numpy steps that several packages share."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def objects(items: Sequence[Any] | np.ndarray) -> np.ndarray:
    """One element for each item, even where the items are sequences themselves."""
    array = np.empty(len(items), dtype=object)
    array[:] = items
    return array


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Several runs of consecutive indices, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)


def roots(parent: np.ndarray) -> np.ndarray:
    """Where each chain ends; an end is its own parent."""
    while not np.array_equal(jumped := parent[parent], parent):
        parent = jumped
    return parent
