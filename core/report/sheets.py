"""Chooses the exhibit's paper and engineering scales, and tiles a large site over sheets."""

import math
from typing import Any

import shapely

from .. import limits
from ..geometry import shapes
from ..inputs.notes import Notes

_FT_PER_INCH = sorted({step * 10**power for step in (10, 20, 30, 40, 50, 60) for power in range(5)})
_TABLOID, _ARCH_D = (17, 11), (36, 24)
_MOST_TABLOIDS = 4
MARGIN_IN, PANEL_IN = 0.5, 3.3
# Each sheet repeats this much of its neighbours.
_OVERLAP_IN = 0.4
# The part of the project off the site is drawn only this near to it.
_OFF_SITE_FT = 300


def map_size_in(paper: tuple[int, int]) -> tuple[float, float]:
    return paper[0] - 2 * MARGIN_IN - PANEL_IN, paper[1] - 2 * MARGIN_IN


def _tiles(land: shapely.Geometry, paper: tuple[int, int], ft_per_inch: float) -> list[list[float]]:
    """The centre of each sheet that the land touches, in reading order."""
    west, south, east, north = land.bounds
    width, height = ((side - 2 * _OVERLAP_IN) * ft_per_inch for side in map_size_in(paper))
    across, down = math.ceil((east - west) / width), math.ceil((north - south) / height)
    if across * down > 100 * limits.SHEETS.most:
        return [[]] * (across * down)
    centres = [
        [(west + east) / 2 + (column - (across - 1) / 2) * width, (south + north) / 2 - (row - (down - 1) / 2) * height]
        for row in range(down)
        for column in range(across)
    ]
    return [
        [x, y]
        for x, y in centres
        if land.intersects(shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2))
    ]


def _fitting(land: shapely.Geometry, paper: tuple[int, int]) -> float:
    west, south, east, north = land.bounds
    width, height = (side - 2 * _OVERLAP_IN for side in map_size_in(paper))
    return next(
        (each for each in _FT_PER_INCH if east - west <= width * each and north - south <= height * each),
        _FT_PER_INCH[-1],
    )


def plan_sheets(
    boundary: shapely.Geometry,
    disturbed: shapely.Geometry,
    sheds: list[shapely.Geometry],
    max_ft_per_inch: float,
    notes: Notes,
) -> dict[str, Any]:
    """Coordinates are in the frame's feet."""
    land = boundary.union(shapes.clipped(disturbed, boundary, _OFF_SITE_FT))
    paper = _TABLOID if len(_tiles(land, _TABLOID, max_ft_per_inch)) <= _MOST_TABLOIDS else _ARCH_D
    ft_per_inch = min(_fitting(land, paper), max_ft_per_inch)
    if len(_tiles(land, paper, ft_per_inch)) > limits.SHEETS.most:
        ft_per_inch = _fitting(land, paper)
        notes.add(
            f"The exhibit would need over {limits.SHEETS.most} sheets, so it is at 1 inch to "
            f"{ft_per_inch:,} ft, smaller than the ordinance allows. {limits.SHEETS.way_round}"
        )
    sheets = [
        {"kind": "plan", "centre": centre, "ft_per_inch": ft_per_inch} for centre in _tiles(land, paper, ft_per_inch)
    ]
    if sheds:
        drained = shapes.union([land, *(shed.envelope for shed in sheds)]).envelope
        sheets.append(
            {"kind": "drainage", "centre": list(drained.centroid.coords[0]), "ft_per_inch": _fitting(drained, paper)}
        )
    return {
        "paper": paper,
        "map_in": map_size_in(paper),
        "margin_in": MARGIN_IN,
        "sheets": sheets,
        "site_bounds": land.bounds,
    }
