"""The eight cells round each cell of a grid."""

import numpy as np

# Row and column steps. The first of two equally steep wins, so this order, which is WhiteboxTools', decides ties.
STEPS = ((-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0))


def shifted(padded: np.ndarray, row: int, column: int) -> np.ndarray:
    """Each cell's neighbour, from an array padded by one cell."""
    return padded[1 + row : padded.shape[0] - 1 + row, 1 + column : padded.shape[1] - 1 + column]


def dilated(mask: np.ndarray, times: int = 1, beyond: bool = False) -> np.ndarray:
    for _ in range(times):
        padded = np.pad(mask, 1, constant_values=beyond)
        rows = padded[:-2] | padded[1:-1] | padded[2:]
        mask = rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
    return mask
