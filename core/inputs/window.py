"""A block of a raster's cells."""

import math
from dataclasses import dataclass

import numpy as np
from affine import Affine


@dataclass(frozen=True)
class Window:
    """Rows top to bottom and columns left to right, ends excluded."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    def padded(self, by: int) -> "Window":
        return Window(self.top - by, self.left - by, self.bottom + by, self.right + by)

    def __and__(self, other: "Window") -> "Window":
        return Window(
            max(self.top, other.top),
            max(self.left, other.left),
            min(self.bottom, other.bottom),
            min(self.right, other.right),
        )

    def __or__(self, other: "Window") -> "Window":
        return Window(
            min(self.top, other.top),
            min(self.left, other.left),
            max(self.bottom, other.bottom),
            max(self.right, other.right),
        )

    def covers(self, other: "Window") -> bool:
        return self | other == self

    def slices_in(self, outer: "Window") -> tuple[slice, slice]:
        return slice(self.top - outer.top, self.bottom - outer.top), slice(
            self.left - outer.left, self.right - outer.left
        )

    def around(self, mask: np.ndarray, scale: int = 1) -> "Window | None":
        """The window round the true cells of a mask of this window, whose cells may be `scale` times larger."""
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if not len(rows):
            return None
        top, bottom, left, right = (int(each) * scale for each in (rows[0], rows[-1] + 1, columns[0], columns[-1] + 1))
        return Window(self.top + top, self.left + left, self.top + bottom, self.left + right)

    @property
    def offset(self) -> Affine:
        return Affine.translation(self.left, self.top)

    def placed(self, grid: Affine) -> Affine:
        """This window's own transform. Written out, as affine 2 has no `@` and affine 3 deprecates `*`."""
        x, y = grid.a * self.left + grid.b * self.top + grid.c, grid.d * self.left + grid.e * self.top + grid.f
        return Affine(grid.a, grid.b, x, grid.d, grid.e, y)
