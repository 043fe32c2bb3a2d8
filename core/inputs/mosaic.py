"""Rasters read as one, on one grid. Each keeps its own unit, scale, nodata and coordinate system."""

import math

import numpy as np
import shapely
from affine import Affine

from . import limits
from .frame import Frame, Link
from .needs import Need
from .notes import Notes
from .surface import Grid, Surface
from .window import Window

# Copies of one ground agree to this, but for a patch smaller than any grading.
_AGREE_FT, _SMALLEST_PATCH_SQFT = 0.25, 100
_SEAM_FT, _SHORTEST_SEAM_CELLS = 5, 10


def is_square(tile: Surface) -> bool:
    across, down = tile.cell_sides_ft
    return not tile.link.crs.is_geographic and abs(across / down - 1) <= 0.01


def _grid_over(tiles: list[Surface], frame: Frame) -> Grid:
    """The finest tile's own grid if that can serve, so that tiles cut from one raster are not resampled."""
    finest = min(tiles, key=lambda tile: (round(tile.cell_ft, 2), tile.outline().distance(frame.anchor)))
    if is_square(finest) or not finest.is_elevations:
        corners = shapely.total_bounds([finest.to_cells(tile.outline()) for tile in tiles])
        left, top, right, bottom = (round(each) for each in corners)
        window = Window(top, left, bottom, right)
        return Grid(finest.link, window.placed(finest.transform), window.shape)
    cell = min(finest.cell_sides_ft) / frame.ft_per_unit
    west, south, east, north = shapely.total_bounds([tile.outline() for tile in tiles]) / frame.ft_per_unit
    shape = round((north - south) / cell), round((east - west) / cell)
    return Grid(Link(frame.crs, frame), Affine(cell, 0, west, 0, -cell, north), shape)


class Mosaic(Surface):
    def __init__(self, name: str, tiles: list[Surface], frame: Frame, notes: Notes) -> None:
        first, grid = tiles[0], _grid_over(tiles, frame)
        limits.DEM_CELLS.enforce(math.prod(grid.shape), name)
        super().__init__(first.layer, name, grid, first.z_ft, frame.anchor, notes)
        self.files = [file for tile in tiles for file in tile.files]
        self._tiles = [(tile, self.window(tile.outline()).padded(1)) for tile in tiles]

    def _units(self) -> list[float | None]:
        return [tile.z_ft for tile, _ in self._tiles]

    def _from_file(self, inside: Window) -> np.ndarray:
        values, owners = np.full(inside.shape, np.nan, dtype=np.float32), np.full(inside.shape, -1, dtype=np.int32)
        for number, (tile, extent) in enumerate(self._tiles):
            if not (part := extent & inside).cells:
                continue
            own, held, owner = (
                tile.resampled(self, part),
                values[part.slices_in(inside)],
                owners[part.slices_in(inside)],
            )
            if self.is_elevations:
                self._check_overlap(tile, np.abs(own - held), owner)
            new = np.isnan(held) & ~np.isnan(own)
            held[new], owner[new] = own[new], number
        if self.is_elevations and len(self._tiles) > 1:
            self._blank_fills(values, 1)
            owners[np.isnan(values)] = -1
            self._check_seams(values, owners)
            self._check_seams(values.T, owners.T)
        return values

    def _check_overlap(self, tile: Surface, gaps: np.ndarray, owners: np.ndarray) -> None:
        for number in np.unique(owners[gaps > _AGREE_FT]):
            other = self._tiles[number][0]
            # Two grids sample a slope at different places.
            slack_ft = 0 if tile.shift_from(other) else max(tile.cell_ft, other.cell_ft) / 4
            apart = np.count_nonzero((owners == number) & (gaps > _AGREE_FT + slack_ft))
            if apart * self.cell_ft**2 >= _SMALLEST_PATCH_SQFT:
                self._doubt(
                    f"{other.name} and {tile.name} cover the same ground and disagree, so they are not tiles of one "
                    "surface. The first was used. Give only the one that you mean.",
                    tile.outline().intersection(other.outline()),
                )

    def _check_seams(self, values: np.ndarray, owners: np.ndarray) -> None:
        seam = (owners[:-1] != owners[1:]) & (owners[:-1] >= 0) & (owners[1:] >= 0)
        pairs, steps = np.column_stack([owners[:-1][seam], owners[1:][seam]]), values[:-1][seam] - values[1:][seam]
        for pair in np.unique(pairs, axis=0):
            one, other = (self._tiles[number][0] for number in sorted(pair))
            along, most_ft = steps[(pairs == pair).all(axis=1)], max(_SEAM_FT, one.cell_ft, other.cell_ft)
            if len(along) >= _SHORTEST_SEAM_CELLS and abs(np.median(along)) > most_ft:
                self._doubt(
                    f"{one.name} and {other.name} meet at a step, so they are probably in different units or on "
                    "different datums. Convert one of them."
                )

    def _doubt(self, text: str, place: shapely.Geometry | None = None) -> None:
        words, plain_words = f"tiles of {self.layer} that agree", "elevation tiles that agree with one another"
        self.notes.doubt(text, Need(self.layer, words=words, plain_words=plain_words), place)
