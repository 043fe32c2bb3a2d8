"""Conveyances that run the way their inverts fall, and the part of them that a trace reaches."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.ops import substring

from ...drainage.pipes import Pipes
from ...inputs.layer import Layer

# An invert beyond these is a code for no value, such as -9999.
_LOWEST_FT, _HIGHEST_FT = -90, 9_998
_STEEPEST = 1.0


class Network(Pipes):
    def __init__(self, pipes: Layer, join_ft: float, manhole_ft: float) -> None:
        self.pipes = pipes
        inverts = np.array([pipes["upstream_invert_ft"], pipes["downstream_invert_ft"]], dtype=float)
        given = ~np.isnan(inverts) & (inverts != 0)
        fall = inverts[0] - inverts[1]
        plausible = (given & (inverts > _LOWEST_FT) & (inverts < _HIGHEST_FT)).all(axis=0)
        plausible &= np.abs(fall) <= _STEEPEST * shapely.length(pipes.shapes)
        basis = np.select(
            [given.all(axis=0) & ~plausible, ~plausible, fall > 0, fall < 0],
            ["implausible", "drawn", "inverts", "reversed"],
            "flat",
        )
        super().__init__(pipes.shapes, join_ft, manhole_ft, backward=basis == "reversed")
        self.basis = basis[self.rows]
        # A feature's inverts do not tell those at the ends of its parts.
        known = plausible & (shapely.get_num_geometries(pipes.shapes) == 1)
        lower_ft, upper_ft = np.where(known, np.sort(inverts, axis=0), np.nan)[:, self.rows]
        self.inverts = upper_ft * (1 - self.shares) + lower_ft * self.shares

    def label(self, link: int | np.integer) -> str:
        row = self.rows[link]
        name = self.pipes.columns["name"][row] if "name" in self.pipes.columns else None
        return name or f"feature {self.pipes.ids[row]}"

    def nearest(self, point: shapely.Geometry, reach_ft: float) -> int | None:
        found = self.tree.query(point, "dwithin", reach_ft)
        return int(found[shapely.distance(self.lines[found], point).argmin()]) if len(found) else None


@dataclass(frozen=True)
class Entry:
    """Where a trace comes to the network, and how far it has run by then."""

    start: str
    link: int
    point: shapely.Geometry
    distance_ft: float = 0.0


@dataclass(frozen=True)
class Reach:
    """By link. A piece is the part of a link that is reached, which is less than all where a start is in mid-pipe."""

    upstream: bool
    distances: np.ndarray
    starts: np.ndarray
    pieces: np.ndarray
    nodes: set[int]

    @property
    def links(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.distances))


def follow(network: Network, entries: list[Entry], upstream: bool) -> Reach:
    """Every link that the entries lead to, by the shortest way, on every branch."""
    near, far = network.nodes[::-1] if upstream else network.nodes
    count = len(near)
    distances, starts, pieces = np.full(count, np.inf), np.full(count, None), np.full(count, None)
    origins = []
    for entry in entries:
        link, line = entry.link, network.lines[entry.link]
        along = line.project(entry.point)
        if min(along, line.length - along) <= network.join_ft:
            node = int(network.nodes[int(along > line.length / 2), link])
            origins.append((entry.distance_ft, node, entry.start))
            continue
        piece = substring(line, 0, along) if upstream else substring(line, along, line.length)
        if pieces[link] is None or piece.length > pieces[link].length:
            pieces[link] = piece
        if entry.distance_ft < distances[link]:
            distances[link], starts[link] = entry.distance_ft, entry.start
        origins.append((entry.distance_ft + piece.length, int(far[link]), entry.start))
    found = network.distances(origins, upstream)
    for link, node in enumerate(near.tolist()):
        if node in found:
            pieces[link] = network.lines[link]
            if found[node][0] < distances[link]:
                distances[link], starts[link] = found[node]
    return Reach(upstream, distances, starts, pieces, set(found))
