"""Conveyances as a directed network. Each part of a line is a link, and links join only at their ends."""

import heapq
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.ops import substring

from ...inputs.layer import Layer

# An invert beyond these is a code for no value, such as -9999.
_LOWEST_FT, _HIGHEST_FT = -90, 9_998
_STEEPEST = 1.0


def _nodes(ends: np.ndarray, join_ft: float) -> np.ndarray:
    """A number for each end, which those within the tolerance of each other share."""
    xy = shapely.get_coordinates(ends)
    _, first, place = np.unique(xy[:, 0] + 1j * xy[:, 1], return_index=True, return_inverse=True)
    one, other = shapely.STRtree(ends[first]).query(ends[first], "dwithin", join_ft)
    nodes = np.arange(len(first))
    while (nodes[one] != nodes[other]).any():
        np.minimum.at(nodes, one, nodes[other])
        nodes = nodes[nodes]
    return nodes[place]


class Network:
    """Arrays are by link, and lines run the way that water does. In a pair of rows, the upper end comes first."""

    def __init__(self, pipes: Layer, join_ft: float) -> None:
        self.pipes, self.join_ft = pipes, join_ft
        lines, rows = shapely.get_parts(pipes.shapes, return_index=True)
        drawn = shapely.length(lines) > 0
        self.lines, self.rows = lines[drawn], rows[drawn]
        inverts = np.array([pipes["upstream_invert_ft"], pipes["downstream_invert_ft"]], dtype=float)
        given = ~np.isnan(inverts) & (inverts != 0)
        fall = inverts[0] - inverts[1]
        plausible = (given & (inverts > _LOWEST_FT) & (inverts < _HIGHEST_FT)).all(axis=0)
        plausible &= np.abs(fall) <= _STEEPEST * shapely.length(pipes.shapes)
        self.basis = np.select(
            [given.all(axis=0) & ~plausible, ~plausible, fall > 0, fall < 0],
            ["implausible", "drawn", "inverts", "reversed"],
            "flat",
        )[self.rows]
        backward = self.basis == "reversed"
        self.lines[backward] = shapely.reverse(self.lines[backward])
        # A feature's inverts do not tell those at the ends of its parts.
        known = plausible & (shapely.get_num_geometries(pipes.shapes) == 1)
        self.inverts = np.where(known, np.sort(inverts, axis=0)[::-1], np.nan)[:, self.rows]
        self.lengths, self.tree = shapely.length(self.lines), shapely.STRtree(self.lines)
        self.ends = np.array([shapely.get_point(self.lines, 0), shapely.get_point(self.lines, -1)])
        self.nodes = _nodes(self.ends.ravel(), join_ft).reshape(2, -1)
        self.leaving, self.arriving = (np.bincount(each, minlength=self.nodes.size) for each in self.nodes)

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
    # The nodes that are reached, each with its start, and those at which a trace began.
    nodes: dict[int, str]
    first_nodes: set[int]

    @property
    def links(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.distances))


def follow(network: Network, entries: list[Entry], upstream: bool) -> Reach:
    """Every link that the entries lead to, by the shortest way, on every branch."""
    near, far = (network.nodes[::-1] if upstream else network.nodes).tolist()
    lengths, count = network.lengths.tolist(), len(near)
    onward: dict[int, list[int]] = {}
    for link, node in enumerate(near):
        onward.setdefault(node, []).append(link)
    distances, starts, pieces = np.full(count, np.inf), np.full(count, None), np.full(count, None)
    queue, first_nodes = [], set()
    for entry in entries:
        link, line = entry.link, network.lines[entry.link]
        along = line.project(entry.point)
        if min(along, line.length - along) <= network.join_ft:
            node = int(network.nodes[int(along > line.length / 2), link])
            first_nodes.add(node)
            queue.append((entry.distance_ft, node, entry.start))
            continue
        piece = substring(line, 0, along) if upstream else substring(line, along, line.length)
        if pieces[link] is None or piece.length > pieces[link].length:
            pieces[link] = piece
        if entry.distance_ft < distances[link]:
            distances[link], starts[link] = entry.distance_ft, entry.start
        queue.append((entry.distance_ft + piece.length, far[link], entry.start))
    heapq.heapify(queue)
    seen: dict[int, str] = {}
    while queue:
        distance, node, start = heapq.heappop(queue)
        if node in seen:
            continue
        seen[node] = start
        for link in onward.get(node, ()):
            pieces[link] = network.lines[link]
            if distance < distances[link]:
                distances[link], starts[link] = distance, start
            heapq.heappush(queue, (distance + lengths[link], far[link], start))
    return Reach(upstream, distances, starts, pieces, seen, first_nodes)
