"""The average year of a design, as a range: every assumption is run at its low and at its high value."""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial

import networkx as nx
import numpy as np
import shapely

from ..base.progress import Progress, stop_if_cancelled
from ..hydrology.annual import short_and_long
from ..hydrology.ponds import Pond, Storage
from ..hydrology.routing import Node
from ..inputs.layer import Feature
from ..inputs.needs import Need, Needs, Unavailable
from ..inputs.site import Site
from ..land.geometry import shapes
from ..land.geometry.paving import paved_after
from ..land.geometry.practices import INFILTRATING
from .average_year import Parameter, Rain
from .design import Design
from .network import Kind, Network, Place
from .runoff import Catchment
from .simulation import CLASSES, Passed, Treatment, Year, simulate
from .source_areas import SourceArea, source_areas

# Water runs over a swale or a filter strip about this deep.
_SHEET_FT = 0.05
_ROUTING_ONLY = ("DEM", "Z_UNIT", "SHEET_N", "STORM_DEPTHS")


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    @staticmethod
    def of(values: Iterable[float]) -> "Range":
        found = [round(float(each), 1) for each in values]
        return Range(min(found), max(found))


@dataclass(frozen=True)
class Practice:
    place: Place
    feature: Feature | None
    pond: Pond | None
    # What modelling it lacks.
    needs: Needs

    @property
    def may_infiltrate(self) -> bool:
        return self.feature is None or self.feature["kind"] != "detention" or bool(self.pond and self.pond.rate_inhr)

    @property
    def effective_sqft(self) -> float | None:
        """The floor through which it infiltrates, without its side slopes and berms."""
        if self.pond is None or not self.pond.rate_inhr or self.pond.start_ft > self.pond.bottom_ft:
            return None
        return float(self.pond.footprint_sqft(np.array([self.pond.bottom_ft + 0.01]))[0])


@dataclass(frozen=True)
class Run:
    is_hopeful: bool
    year: Year
    # The site's own runoff before development.
    before_cuft: float


@dataclass(frozen=True)
class Performance:
    rain: Rain
    parameters: dict[str, Parameter]
    practices: list[Practice]
    runs: list[Run]
    rain_cuft: float
    # Paving on the site that reaches no practice.
    untreated: shapely.Geometry
    # Practices that nothing is known to drain to.
    idle: list[Practice]
    # What the figure for the land before development lacks.
    needs_before: Needs

    def _weights(self, only_traffic: bool) -> list[np.ndarray]:
        roof, other = (
            (each.low, each.high) for each in (self.parameters[f"{name}_solids"] for name in ("roof", "other"))
        )
        strengths = [(1.0, 0.0, 0.0)] if only_traffic else [(1, *pair) for pair in itertools.product(roof, other)]
        return [np.array([0, *np.repeat(each, CLASSES)]) for each in strengths]

    def solids_removed_pct(self, only_traffic: bool = False) -> Range | None:
        """Against the same land with no controls. None where there is no such load."""
        shares = [
            100 * sum((each.settled + each.infiltrated) @ weights for each in run.year.practices.values()) / made
            for run in self.runs
            for weights in self._weights(only_traffic)
            if (made := run.year.made @ weights)
        ]
        return Range.of(shares) if shares else None

    def solids_share_pct(self, practice: Practice) -> Range | None:
        """The share of the site's solids that one practice takes."""
        pairs = [
            (run.year.practices[practice.place], run.year.made)
            for run in self.runs
            if practice.place in run.year.practices
        ]
        shares = [
            100 * (one.settled + one.infiltrated) @ each / (made @ each)
            for one, made in pairs
            for each in self._weights(False)
            if made @ each
        ]
        return Range.of(shares) if shares else None

    def passed(self, practice: Practice) -> list[Passed]:
        return [run.year.practices[practice.place] for run in self.runs if practice.place in run.year.practices]

    def infiltration_pct(self, excluded: Collection[str] = (), in_doubt: Collection[str] = ()) -> Range | None:
        """The rain that stays on the site, as a share of what stayed before. An excluded practice earns nothing."""
        shares = []
        for run in [] if self.needs_before else self.runs:
            barred = {*excluded, *(() if run.is_hopeful else in_doubt)}
            soaked_cuft = sum(
                each.infiltrated[0] for place, each in run.year.practices.items() if place.name not in barred
            )
            shares.append(
                100 * (self.rain_cuft - run.year.made[0] + soaked_cuft) / max(self.rain_cuft - run.before_cuft, 1)
            )
        return Range.of(shares) if shares else None


def _practices(network: Network) -> list[Practice]:
    found = []
    for place, basin in network.basins.items():
        needs = basin.needs
        has_rate = (
            basin.practice is None or basin.practice["rate_inhr"] is not None or (basin.pond and basin.pond.rate_inhr)
        )
        if basin.practice and basin.practice["kind"] in INFILTRATING and not has_rate:
            needs = (Need("PRACTICES", "rate_inhr"), *needs)
        found.append(Practice(place, basin.practice, None if needs else basin.pond, needs))
    for place, strip in ((each, one) for each, one in network.passages.items() if each.kind is Kind.PRACTICE):
        if strip["rate_inhr"] is None:
            found.append(Practice(place, strip, None, (Need("PRACTICES", "rate_inhr"),)))
        else:
            sheet = Storage((0, _SHEET_FT), (strip.geometry.area,) * 2, (1, 1))
            found.append(Practice(place, strip, Pond(parts=(sheet,), rate_inhr=strip["rate_inhr"]), ()))
    return found


def _unknown(network: Network) -> Needs:
    """The year needs curve numbers, but no times of concentration."""
    return tuple(
        need
        for each in network.areas.values()
        if each.cn is None
        for need in each.needs
        if need.input not in _ROUTING_ONLY
    )


def _sources(site: Site, network: Network, credits_disconnection: bool) -> dict[Place, list[SourceArea]]:
    def of(area: Catchment) -> list[SourceArea]:
        inputs = (
            source_areas,
            area.shed,
            area.condition,
            area.cn,
            area.cn_weighted,
            area.cn_source,
            credits_disconnection,
        )
        return site.scenario.measure(inputs, partial(source_areas, site, area, credits_disconnection))

    return {place: of(each) for place, each in network.areas.items() if not each.shed.internally_drained}


def _site_sqft(site: Site, network: Network) -> float:
    land = shapes.union(each.shed.shape for each in network.areas.values())
    return (land if site.boundary.is_empty else land.intersection(site.boundary)).area


def _year(
    site: Site,
    nodes: dict[Place, Node[Place]],
    sources: dict[Place, list[SourceArea]],
    treatments: dict[Place, Treatment],
    hourly_in: np.ndarray,
    values: dict[str, float],
) -> Year:
    """Each separate part of the network is run alone, so that a scenario runs again only those that it changes."""
    graph, whole = nx.Graph({place: list(node.drains_to.values()) for place, node in nodes.items()}), Year()
    order, setting = {place: number for number, place in enumerate(nodes)}, (hash(hourly_in.tobytes()), *values.items())
    for places in (sorted(each, key=order.__getitem__) for each in nx.connected_components(graph)):
        inputs = [(at, *nodes[at].drains_to.items(), *sources.get(at, ()), treatments.get(at)) for at in places]
        run = partial(simulate, {at: nodes[at] for at in places}, sources, treatments, hourly_in, values)
        part = site.scenario.measure((*inputs, setting), run)
        whole = Year(whole.made + part.made, whole.released + part.released, whole.practices | part.practices)
    return whole


def performance_of(
    site: Site, design: Design, rain: Rain, parameters: dict[str, Parameter], progress: Progress
) -> Performance:
    after, before, practices = design.proposed, design.existing, _practices(design.proposed)
    if needs := (*_unknown(after), *(each.need for each in design.faults if each.is_overlap)):
        raise Unavailable("The developed land's runoff is not known.", *needs)
    if any(each.shed.shape.is_empty for each in after.areas.values()):
        raise Unavailable("The model does not say where its areas lie.", Need("SUBWATERSHEDS"))
    if not (site_sqft := _site_sqft(site, after)):
        raise Unavailable("No proposed subwatershed is drawn on the site.", Need("SUBWATERSHEDS"))
    needs_before = _unknown(before) or (
        () if (before_sqft := _site_sqft(site, before)) else (Need("SUBWATERSHEDS", "condition"),)
    )
    with_ponds = after.nodes()
    nodes = after.nodes(with_basins=False) | {each.place: with_ponds[each.place] for each in practices if each.pond}
    hours = parameters["storm_hours"]
    rains = short_and_long(rain.depths_in, hours.low, hours.high) if rain.is_daily else [rain.depths_in]
    runs = []
    for is_hopeful in (False, True):
        stop_if_cancelled(progress)
        values = {name: each.high if is_hopeful else each.low for name, each in parameters.items()}
        treatments = {
            each.place: Treatment(
                each.pond,
                (each.feature and each.feature["media_depth_ft"]) or 0,
                float(is_hopeful),
                each.may_infiltrate,
            )
            for each in practices
        }
        sources, before_cuft = _sources(site, after, values["disconnection"] >= 0.5), 0.0
        if not needs_before:
            old = _sources(site, before, values["disconnection"] >= 0.5)
            alone: dict[Place, Node[Place]] = {place: Node() for place in old}
            before_cuft = _year(site, alone, old, {}, rains[0], values).made[0] * site_sqft / before_sqft
        stop_if_cancelled(progress)
        runs += [Run(is_hopeful, _year(site, nodes, sources, treatments, each, values), before_cuft) for each in rains]
    treated = after.upstream(*(each.place for each in practices))
    bare = shapes.union(
        each.shed.shape
        for place, each in after.areas.items()
        if place not in treated and not each.shed.internally_drained
    )
    untreated = shapes.overlap(
        paved_after(site.paving), bare if site.boundary.is_empty else bare.intersection(site.boundary)
    )
    idle = [each for each in practices if not design.areas(after, each.place)]
    return Performance(
        rain, parameters, practices, runs, rain.depths_in.sum() / 12 * site_sqft, untreated, idle, needs_before
    )
