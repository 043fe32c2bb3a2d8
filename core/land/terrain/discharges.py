"""Groups the cells at which water leaves a site into points of discharge."""

from dataclasses import dataclass

import numpy as np

from .flow_model import FlowModel

# Shares of the site: one cell that carries this much is a point of discharge; a stretch of boundary needs less.
_CONCENTRATED, _SHEET, _NEGLIGIBLE = 0.05, 0.02, 0.002
_SAME_POINT_FT = 50
# After grading, water that leaves within this distance of an earlier discharge is that discharge.
_SAME_AFTER_GRADING_FT = 100


@dataclass(frozen=True)
class Discharge:
    name: str
    cells: np.ndarray  # the first carries the most water
    xy: np.ndarray
    kind: str  # concentrated, sheet flow or kettle


def _distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to the nearest of the others."""
    parts = np.array_split(points, len(points) * len(others) // 2_000_000 + 1)
    return np.concatenate([np.linalg.norm(part[:, None] - others, axis=2).min(axis=1) for part in parts])


def _stretches(xy: np.ndarray, gap_ft: float) -> list[np.ndarray]:
    """Points in groups, each linked by steps no longer than the gap."""
    left, found = np.arange(len(xy)), []
    while len(left):
        stretch, front, left = [left[:1]], left[:1], left[1:]
        while len(front) and len(left):
            near = _distances(xy[left], xy[front]) <= gap_ft
            front, left = left[near], left[~near]
            stretch.append(front)
        found.append(np.sort(np.concatenate(stretch)))
    return found


def _groups(xy: np.ndarray, shares: np.ndarray, gap_ft: float) -> list[tuple[np.ndarray, str]]:
    """Exits come largest first. A small stretch joins a discharge beside it; the rest are gathered, so no land is
    lost."""
    free, groups = np.ones(len(xy), dtype=bool), []
    for exit_cell in np.flatnonzero(shares >= _CONCENTRATED):
        if free[exit_cell]:
            members = np.flatnonzero(free & (_distances(xy, xy[[exit_cell]]) <= gap_ft))
            groups.append((members, "concentrated"))
            free[members] = False
    rest = np.flatnonzero(free)
    stretches = sorted((rest[each] for each in _stretches(xy[rest], gap_ft)), key=lambda each: -shares[each].sum())
    scattered = []
    for stretch in stretches:
        share, apart = shares[stretch].sum(), [_distances(xy[stretch], xy[members]).min() for members, _ in groups]
        if groups and (share < _NEGLIGIBLE or (share < _CONCENTRATED and min(apart) <= gap_ft)):
            nearest = int(np.argmin(apart))
            groups[nearest] = np.sort(np.append(groups[nearest][0], stretch)), groups[nearest][1]
        elif share >= _SHEET or not groups:
            groups.append((stretch, "sheet flow"))
        else:
            scattered.append(stretch)
    groups += [(np.sort(np.concatenate(scattered)), "scattered sheet flow")] if scattered else []
    return sorted(groups, key=lambda group: -shares[group[0]].sum())


def find_discharges(model: FlowModel, on_site: np.ndarray, earlier: list[Discharge] | None = None) -> list[Discharge]:
    """Where water leaves for the last time, and the kettles that keep it. `earlier` lends its names after grading."""
    grid, cells = model.grid, np.flatnonzero(on_site)
    returns = grid.upstream(cells)[0] > 0
    ends = cells[(grid.down[cells] < 0) | ~returns[grid.down[cells]]]
    shares = np.bincount(grid.upstream(ends)[0][cells], minlength=len(ends) + 1)[1:] / len(cells)
    order = np.argsort(-shares, kind="stable")
    ends, shares = ends[order], shares[order]
    xy, is_pit = model.xy(ends), np.isin(ends, grid.kettles["pit"])
    gap_ft = max(_SAME_POINT_FT, 3 * model.ground.dem.cell_ft)
    exits = np.flatnonzero(~is_pit)
    groups = (
        [(exits[members], kind) for members, kind in _groups(xy[exits], shares[exits], gap_ft)] if len(exits) else []
    )
    groups += [(np.array([pit]), "kettle") for pit in np.flatnonzero(is_pit)]

    named: dict[str, tuple[list[int], str]] = {}
    taken = {each.name for each in earlier or []}
    for members, kind in groups:
        alike = [each for each in earlier or [] if (each.kind == "kettle") == (kind == "kettle")]
        apart = np.array([_distances(xy[members], each.xy) for each in alike]).reshape(len(alike), len(members))
        if alike and np.average(apart.min(axis=0), weights=shares[members]) <= max(_SAME_AFTER_GRADING_FT, gap_ft):
            names = [alike[index].name for index in apart.argmin(axis=0)]
        else:
            stem = "Kettle" if kind == "kettle" else "Discharge"
            names = [
                next(name for number in range(1, len(taken) + 2) if (name := f"{stem} {number}") not in taken)
            ] * len(members)
            taken.add(names[0])
        for member, name in zip(members.tolist(), names):
            named.setdefault(name, ([], kind))[0].append(member)
    return [
        Discharge(name, ends[sorted(members)], xy[sorted(members)], kind) for name, (members, kind) in named.items()
    ]
