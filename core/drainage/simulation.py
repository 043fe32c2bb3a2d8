"""Runs a year's water and solids through a network, under one set of assumptions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ..hydrology.annual import fate_of, runoff_ft, water_balance
from ..hydrology.ponds import Pond, Storage
from ..hydrology.routing import Node, upstream_first
from .network import Place
from .source_areas import Source, SourceArea

CLASSES = 5
_KEPT_SERIES = 16
# A load's first column is the site's own water. The others are each source's solids, in each class of particle.
COLUMNS = 1 + len(Source) * CLASSES
_TO_COLUMNS = np.column_stack([np.ones(len(Source)), np.repeat(np.eye(len(Source)) / CLASSES, CLASSES, axis=1)])


@dataclass(frozen=True)
class Treatment:
    """A practice as the year sees it. With no pond it cannot be modelled, and takes `assumed` of its solids."""

    pond: Pond | None = None
    media_depth_ft: float = 0
    assumed: float = 0
    # Whether one that cannot be modelled may also soak up that share of its water.
    may_infiltrate: bool = False


@dataclass(frozen=True)
class Passed:
    """A year's totals at one practice. Each load has COLUMNS values; `_cuft` includes water from off the site."""

    inflow_cuft: float
    infiltrated_cuft: float
    outflow_cuft: float
    stored_cuft: float
    received: np.ndarray
    settled: np.ndarray
    infiltrated: np.ndarray
    suspended: np.ndarray


@dataclass
class Year:
    made: np.ndarray = field(default_factory=lambda: np.zeros(COLUMNS))
    released: np.ndarray = field(default_factory=lambda: np.zeros(COLUMNS))
    practices: dict[Place, Passed] = field(default_factory=dict)


def _total(load: np.ndarray) -> np.ndarray:
    return np.einsum("ij->j", load)  # several times faster than a sum down so few columns


def _with_media(pond: Pond, depth_ft: float, voids: float) -> tuple[Pond, float]:
    """The pond with its engineered soil, and the level of that soil's surface."""
    buried = [part for part in pond.parts if min(part.voids) < 1]
    if buried or not depth_ft:
        stages = (level for part in buried for level, share in zip(part.elevations_ft, part.voids) if share < 1)
        return pond, max(stages, default=pond.bottom_ft) if depth_ft else -np.inf
    bottom_ft = pond.bottom_ft
    area_sqft = float(pond.footprint_sqft(np.array([bottom_ft + 1e-3]))[0])
    media = Storage((bottom_ft - depth_ft, bottom_ft), (area_sqft, area_sqft), (voids, voids))
    return replace(pond, parts=(media, *pond.parts)), bottom_ft


def _treat(
    treatment: Treatment, water: np.ndarray, load: np.ndarray, values: Mapping[str, float]
) -> tuple[Passed, dict[str, tuple[np.ndarray, np.ndarray]]]:
    is_solid, received = np.arange(COLUMNS) > 0, _total(load)
    if treatment.pond is None:
        soaked = treatment.assumed if treatment.may_infiltrate else 0
        taken = np.where(is_solid, treatment.assumed, soaked)
        totals = (water.sum(), water.sum() * soaked, water.sum() * (1 - soaked), 0)
        passed = Passed(*totals, received, received * taken * is_solid, received * taken * ~is_solid, 0 * received)
        return passed, {"": (water * (1 - soaked), load * (1 - taken))}
    pond, surface_ft = _with_media(treatment.pond, treatment.media_depth_ft, values["media_voids"])
    balance = water_balance(pond, water, surface_ft)
    settling_fph = np.array([0, *[values[f"settling_{each + 1}_fph"] for each in range(CLASSES)] * len(Source)])
    kept = 1 if pond.start_ft > pond.bottom_ft else values["dry_settling"]
    # The pool that is there on the first day is the site's water, as far as what displaces it is.
    pool = np.where(is_solid, 0, pond.held_cuft(pond.start_ft) * received[0] / max(water.sum(), 1e-9))
    load = load.copy()
    load[0] += pool
    fate = fate_of(load, balance, kept * settling_fph, values["media_removal"] * is_solid)
    outflow_cuft, stored_cuft = (
        sum(each.sum() for each in balance.outflows.values()),
        balance.held[-1] - pond.held_cuft(pond.start_ft),
    )
    totals = (water.sum(), balance.infiltrated.sum(), outflow_cuft, stored_cuft)
    passed = Passed(*totals, received, fate.settled, fate.infiltrated, fate.suspended - pool)
    return passed, {name: (flow, fate.outflows[name]) for name, flow in balance.outflows.items()}


def simulate(
    nodes: Mapping[Place, Node[Place]],
    areas: Mapping[Place, Sequence[SourceArea]],
    treatments: Mapping[Place, Treatment],
    hourly_in: np.ndarray,
    values: Mapping[str, float],
) -> Year:
    """Solids are counted as cubic feet of their source's runoff, so that any strengths can be put to them later."""
    depth_ft, year = lru_cache(_KEPT_SERIES)(lambda cn: runoff_ft(hourly_in, cn)), Year()
    # Flows are added as they arrive, so that memory does not grow with the number of areas.
    arriving: dict[Place, tuple[np.ndarray, np.ndarray]] = {}

    def send(place: Place, water: np.ndarray, load: np.ndarray) -> None:
        earlier = arriving.get(place)
        arriving[place] = (water, load) if earlier is None else (earlier[0] + water, earlier[1] + load)

    for place in upstream_first(nodes):
        if own := areas.get(place):
            by_source = np.column_stack(
                [
                    sum(
                        (depth_ft(each.cn) * each.sqft for each in own if each.source is source),
                        0 * depth_ft(own[0].cn),
                    )
                    for source in (*Source, None)
                ]
            )
            load = by_source[:, :-1] @ _TO_COLUMNS
            year.made += _total(load)
            send(place, by_source.sum(axis=1), load)
        if place not in arriving:
            continue
        water, load = arriving.pop(place)
        leaving = {"": (water, load)}
        if place in treatments:
            year.practices[place], leaving = _treat(treatments[place], water, load, values)
        for name, flow in leaving.items():
            if name in nodes[place].drains_to:
                send(nodes[place].drains_to[name], *flow)
            else:
                year.released += _total(flow[1])
    return year
