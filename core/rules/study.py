"""Everything that can be measured for one site, each part worked out when it is first asked for.

The single tools and the whole review read the same properties, so they cannot disagree."""

import math
from collections import ChainMap
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, partial, wraps
from typing import TYPE_CHECKING, Any, TypeVar

import shapely

from ..base.progress import Progress, Silent, step, stop_if_cancelled
from ..base.units import SQFT_PER_ACRE, listed
from ..drainage.assembly import design_of
from ..drainage.average_year import parameters_of, rain_for
from ..drainage.basins import Basin, Ground, basins_of
from ..drainage.design import Design
from ..drainage.land_cover import weighted
from ..drainage.method import Hydrology, with_given_depths
from ..drainage.model.account import differences
from ..drainage.model.matching import Model, matched_model
from ..drainage.performance import Performance, performance_of
from ..drainage.runoff import CONDITIONS, Catchment, compute_runoff, land_use
from ..erosion.soil_loss import SoilLoss, screen_soil_loss
from ..errors import ReviewError
from ..inputs.facts import QUANTITIES, Choice, Deferred, Facts, Quantity, measured_from
from ..inputs.layer import Feature
from ..inputs.needs import Need, Needs, NotSupplied, Unavailable, inputs
from ..inputs.site import Site
from ..inputs.spec import ACTIVITIES, PROJECT_FACTS, WATERS, Kind
from ..land.geometry import exclusions, shapes, waters
from ..land.geometry.exclusions import ExclusionZones, Gradient, Zone
from ..land.geometry.practices import whole_practices
from ..land.geometry.protective_areas import Encroachment, ProtectiveLand
from ..land.geometry.site_metrics import SiteMetrics, greater_of, measure_site
from ..land.geometry.water_classes import FlowChannelWidth, Widths
from ..land.terrain.catchments import Subwatershed, as_drawn
from .packs.conditions import Condition, Truth, evaluate, quantity, with_practice
from .packs.own_facts import own_facts
from .packs.pack import Pack, activities_named

if TYPE_CHECKING:
    from ..land.terrain.basin_areas import BasinArea
    from ..land.terrain.drainage import Drainage
    from ..land.terrain.earthwork import Earthwork
    from ..land.terrain.flow_model import FlowModel, Router
    from ..land.terrain.graded_basins import GradedBasin

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
_NO_EARTHWORK = Need(
    "EARTHWORK_CY",
    words="EARTHWORK_CY, or DEM and PROPOSED_DEM",
    plain_words="cut and fill, or the ground before and after",
)
_WHOSE_WATERS = Need(
    words="the engineer's decision between the plan's waters and the village's",
    plain_words="the field work that supports the plan's waters and wetlands, which differ from the village's maps",
)
_UNDECLARED = Need(
    "DISTURBANCE",
    words="DISTURBANCE round all of the grading",
    plain_words="limits of disturbance round all of the grading",
)


def available(part: T | Unavailable) -> T:
    if isinstance(part, Unavailable):
        raise part
    return part


def _kept(measure: Callable[["Study", K], T]) -> Callable[["Study", K], T]:
    """A pack may repeat a standard with other figures, so such a measurement is kept for each."""

    @wraps(measure)
    def once(study: "Study", figures: K) -> T:
        if (measure.__name__, figures) not in study.kept:
            study.kept[measure.__name__, figures] = measure(study, figures)
        return study.kept[measure.__name__, figures]

    return once


class Study:
    def __init__(self, site: Site, pack: Pack, progress: Progress) -> None:
        self.site, self.pack, self.progress = site, pack, progress
        # Known once flow has been routed.
        self.whitebox_version: str | None = None
        self.kept: dict[tuple[str, Hashable], Any] = {}

    def attempt(self, part: Callable[[], T], consequence: str) -> T | Unavailable:
        """A part, or why it cannot be had."""
        stop_if_cancelled(self.progress)
        try:
            return part()
        except Unavailable as reason:
            if not isinstance(reason, NotSupplied):
                self.site.notes.add(f"{reason} {consequence}")
            return reason

    @_kept
    def standing_paving(self, surfaces: tuple[str | None, ...]) -> list[Feature]:
        """Those of some surfaces that the plan leaves on the site."""
        paving = self.site.paving.where("surface", *surfaces).where("status", "existing", "proposed", None)
        areas = shapely.area(shapes.overlaps(paving.shapes, self.metrics.land.post))
        return [each for each, sqft in zip(paving, areas) if sqft > shapes.SLIVER_SQFT]

    def require(self, *layers: str) -> None:
        if lacking := self.site.lacking(*layers):
            raise NotSupplied(*lacking)

    def in_force(self, kind: type[T]) -> list[T]:
        """The pack's standards of a kind, but for those that are known not to apply."""
        # Encroachment is measured on the standards in force, and so cannot decide which they are.
        facts = ChainMap({"encroachment_sqft": Quantity.unknown(Need("IMPERVIOUS"))}, self.all_facts)  # type: ignore[arg-type]
        return [
            each
            for when, each in ((one.when, one) for one in self.pack.standards)
            if isinstance(each, kind) and evaluate(when, facts).holds is not False
        ]

    @cached_property
    def metrics(self) -> SiteMetrics:
        return measure_site(self.site)

    @cached_property
    def practices(self) -> list[Feature]:
        return whole_practices(self.site.layer("PRACTICES"))

    def practices_under(self, condition: Condition | None) -> list[tuple[Feature, Truth]]:
        """The practices that a rule may cover, each with whether it surely does."""
        tested = ((each, evaluate(condition, with_practice(self.all_facts, each))) for each in self.practices)
        return [(practice, covered) for practice, covered in tested if covered.holds is not False]

    @cached_property
    def stated_facts(self) -> dict[str, Quantity | Choice]:
        """The facts that need no layer but the site, which a single tool may lack."""
        project, site_sqft = self.site.project, self.site.boundary.area
        claimed, named = frozenset(project["activities"] or ()), activities_named(self.pack)
        for word in claimed - named - set(ACTIVITIES):
            raise ReviewError(
                f"ACTIVITIES has '{word}', which no rule pack names. Use any of {', '.join(sorted(named))}."
            )
        if claimed - named:
            self.site.notes.add(
                f"{self.pack.title} says nothing of {listed(sorted(claimed - named))}, so that claim has no effect."
            )
        threshold = project["threshold_sqft"]
        return {
            **{
                each.name: Choice.of(project[each.name], Need(each.name.upper()))
                for each in PROJECT_FACTS
                if each.kind is Kind.CHOICE
            },
            "activities": Choice(claimed),
            "threshold_sqft": Quantity.unknown(Need("THRESHOLD_SQFT"))
            if threshold is None
            else Quantity.exactly(threshold),
            "site_sqft": Quantity.exactly(site_sqft) if site_sqft else Quantity.unknown(Need("SITE")),
        }

    @cached_property
    def _measured_facts(self) -> dict[str, Quantity]:
        facts, measured = dict(self.metrics.facts), Quantity.unknown(_NO_EARTHWORK)
        if not isinstance(earthwork := self.earthwork, Unavailable):
            measured, disturbed = earthwork.total, self.metrics.facts["disturbed_sqft"]
            if beyond := earthwork.undeclared.difference(self.metrics.land.disturbed).area:
                facts["disturbed_sqft"] = replace(
                    disturbed, high=disturbed.high + beyond, needs=(*disturbed.needs, _UNDECLARED)
                )
        elif self.site.has("PROPOSED_DEM"):
            measured = Quantity.unknown(*earthwork.needs)
        facts["earthwork_cy"] = greater_of(self.site, "earthwork_cy", "cy", measured)
        facts["water_distance_ft"] = self._or_as_village_maps(facts["water_distance_ft"])
        return {name: self._if_read_whole(name, fact) for name, fact in facts.items()}

    @cached_property
    def as_village_maps(self) -> "Study | None":
        """The same study with the village's features put back, where the applicant's took their place."""
        if self.site.restores_base or not self.site.disputed:
            return None
        return Study(self.site.as_village_maps(), self.pack, Silent(self.progress))

    def _or_as_village_maps(self, distance: Quantity) -> Quantity:
        if set(self.site.disputed).isdisjoint(waters.EDGE_LAYERS) or self.as_village_maps is None:
            return distance
        nearest_ft = self.as_village_maps.metrics.facts["water_distance_ft"].low
        if nearest_ft >= distance.low:
            return distance
        return replace(distance, low=nearest_ft, needs=(*distance.needs, _WHOSE_WATERS))

    def _if_read_whole(self, name: str, fact: Quantity) -> Quantity:
        """A layer in doubt may lack features: there may be more of any area, and a nearer water."""
        doubts = [each.need for each in self.site.notes.doubts(*measured_from(name)) if each.need and not each.features]
        if not doubts or self.site.project.get(name) is not None:
            return fact
        low, high = (0, fact.high) if name == "water_distance_ft" else (fact.low, math.inf)
        return Quantity(fact.value, low, min(high, 100) if name.endswith("_pct") else high, (*fact.needs, *doubts))

    def _measure(self, name: str) -> Quantity:
        if name in self.stated_facts:
            return quantity(self.stated_facts, name)
        if self.site.boundary.is_empty:
            return Quantity.unknown(Need("SITE"))
        if name == "internally_drained_pct":
            return self._internally_drained_pct
        return self._encroachment_sqft if name == "encroachment_sqft" else quantity(self._measured_facts, name)

    @cached_property
    def own_facts(self) -> dict[str, Quantity | Choice]:
        return own_facts(
            self.pack,
            self.site,
            lambda name: quantity(self._measured_facts, name) if self.site.footprint else Quantity.unknown(),
        )

    @cached_property
    def facts(self) -> Facts:
        """What the determinations rest on. None of it needs flow to be routed."""
        return {**self.stated_facts, **self._measured_facts, **self.own_facts}

    @property
    def all_facts(self) -> Facts:
        """What standards may test. Each is measured when it is first asked for."""
        measured = Deferred({name: partial(self._measure, name) for name in QUANTITIES if name != "practice_depth_ft"})
        return ChainMap(self.stated_facts, self.own_facts, measured)  # type: ignore[arg-type]

    @cached_property
    def _internally_drained_pct(self) -> Quantity:
        after = self.graded_drainage if self.site.has("PROPOSED_DEM") else self.drainage
        if isinstance(after, Unavailable):
            return Quantity.unknown(*after.needs)
        return after.internal_pct if self.kettle_runoff_in else Quantity.between(0, 100, Need("KETTLE_RUNOFF_IN"))

    @cached_property
    def _encroachment_sqft(self) -> Quantity:
        standards = self.in_force(Widths)
        sqft = shapes.union(
            piece.shape
            for widths in standards
            for piece in self.encroachments(widths)
            if piece.is_judged and piece.on_site and not piece.inside_water
        ).area
        needs = (
            *inputs(self.site.lacking("IMPERVIOUS", *WATERS)),
            *self.metrics.facts["impervious_existing_sqft"].needs,
        )
        found = Quantity(sqft or None, sqft, math.inf, needs) if needs and standards else Quantity.exactly(sqft)
        return self._if_read_whole("encroachment_sqft", found)

    # The ground

    def measure_earthwork(self, run_per_rise: float | None) -> "Earthwork":
        for name in ("PROPOSED_DEM", "DEM"):  # first, for the message if one is missing, or rasterio is
            self.site.surface(name)
        from ..land.terrain.earthwork import earthwork_of

        return earthwork_of(self.site, run_per_rise)

    @_kept
    def earthwork_with(self, run_per_rise: float | None) -> "Earthwork | Unavailable":
        return self.attempt(partial(self.measure_earthwork, run_per_rise), "Earthwork was not measured.")

    @cached_property
    def steep_run_per_rise(self) -> float | None:
        return max(filter(None, (each.asks.steep_run_per_rise for each in self.pack.standards)), default=None)

    @property
    def earthwork(self) -> "Earthwork | Unavailable":
        return self.earthwork_with(self.steep_run_per_rise)

    @cached_property
    def hydrology(self) -> Hydrology | None:
        if self.pack.hydrology is None and self.site.request.pairs("storm_depths"):
            self.site.notes.add(f"{self.pack.title} has no storms, so STORM_DEPTHS has no effect.")
        return self.pack.hydrology and with_given_depths(self.pack.hydrology, self.site)

    @cached_property
    def kettle_runoff_in(self) -> float | None:
        """All of the design storm's rain, unless the user knows how much runs off: what holds that is surely closed."""
        method = self.hydrology
        return self.site.option(
            "kettle_runoff_in", method.rain_in(method.kettle_storm) if method and method.kettle_storm else None
        )

    @cached_property
    def _channel_ac(self) -> float:
        """For the map. A standard traces the channels of its own size."""
        asked = [each.asks.channel_ac for each in self.pack.standards if each.asks.channel_ac is not None]
        return self.site.option("channel_ac", min(asked, default=math.inf))

    def router(self, graded: bool = False) -> "Router":
        self.site.surface("DEM")  # first, for its message if rasterio is missing
        from ..land.terrain.drainage import router_for

        if self.kettle_runoff_in is None:
            self.site.notes.add(
                f"{self.pack.title} names no storm that a closed depression must hold, so each was taken to spill. "
                "To keep kettles as end points, give KETTLE_RUNOFF_IN."
            )
        found = [each for practice in self.practices if graded and (each := self.graded_basin(practice))]
        basins = tuple((each.pool(each.spill_ft), each.spill_ft) for each in found)
        return router_for(self.site, self.kettle_runoff_in or math.inf, self.progress, graded, basins)

    def drain(self, earlier: "Drainage | None" = None, channel_ac: float | None = None) -> "Drainage":
        router = self.router(graded=earlier is not None)
        from ..land.terrain.drainage import drain_site

        channel_sqft = SQFT_PER_ACRE * (self._channel_ac if channel_ac is None else channel_ac)
        drainage = drain_site(self.site, router, channel_sqft, earlier)
        self.whitebox_version = router.whitebox_version
        return drainage

    @_kept
    def drainage_with(self, channel_ac: float) -> "Drainage | Unavailable":
        return self.attempt(partial(self.drain, None, channel_ac), "Drainage was not checked.")

    @property
    def drainage(self) -> "Drainage | Unavailable":
        return self.drainage_with(self._channel_ac)

    @cached_property
    def graded_drainage(self) -> "Drainage | Unavailable":
        if isinstance(existing := self.drainage, Unavailable):
            return existing
        if isinstance(self.earthwork, Unavailable):
            return self.earthwork
        if self.earthwork.total.value is None:
            return Unavailable("", *self.earthwork.total.needs)
        return self.attempt(lambda: self.drain(existing), "Drainage after grading was not checked.")

    # Protective areas and exclusions

    @_kept
    def bank_finder(self, widths: Widths) -> waters.BankFinder | None:
        def survey() -> waters.BankFinder:
            dem = self.site.surface("DEM")
            from ..land.terrain.top_of_channel import BankSurvey

            return BankSurvey(dem, widths.top_of_channel, self.progress)

        finder = self.attempt(
            survey, "Protective areas start from surveyed channels, given widths or the mapped water instead."
        )
        return None if isinstance(finder, Unavailable) else finder

    def open_waters(self, widths: Widths) -> list[waters.Water]:
        site, reach_ft = self.site, waters.reach_ft(widths)
        find_banks = self.bank_finder(widths) if site.has("STREAMS") or site.has("LAKES") else None
        streams, lakes, channels = (
            site.layer(name, site.footprint, reach_ft) for name in ("STREAMS", "LAKES", "CHANNELS")
        )
        return waters.open_waters_of(streams, lakes, channels, widths, find_banks, site.footprint)

    def _traced_channels(self, more_than_ac: float) -> shapely.Geometry:
        if self.site.footprint is not None:
            drainage = self.drainage_with(more_than_ac)
            channels = [] if isinstance(drainage, Unavailable) else drainage.channels
        else:
            router = self.router()
            from ..land.terrain.drainage import channels_on_whole_dem

            channels = channels_on_whole_dem(router, more_than_ac * SQFT_PER_ACRE)
        return shapes.clipped(shapes.union(each.line for each in channels), self.site.footprint, waters.WIDEST_BED_FT)

    def _flow_channels(self, widths: Widths, rule: FlowChannelWidth, mapped: list[waters.Water]) -> list[waters.Water]:
        trace = partial(self._traced_channels, rule.more_than_ac)
        line = self.attempt(trace, "Concentrated flow channels were not checked.")
        if isinstance(line, Unavailable) or line.is_empty:
            return []
        cell_ft = self.site.surface("DEM").cell_ft
        pipes = [
            *self.site.layer("STREAMS", line, cell_ft).where("flow", "piped").shapes,
            *self.site.layer("CULVERTS", line, cell_ft).shapes,
        ]
        line = waters.unmapped(line, pipes, mapped, rule.width_ft, cell_ft)
        return [waters.flow_channel(line, rule, self.bank_finder(widths), cell_ft)] if line.length > 2 * cell_ft else []

    @_kept
    def protective_land(self, widths: Widths) -> ProtectiveLand:
        site, found = self.site, self.open_waters(widths)
        found += waters.wetlands_of(site.whole_wetlands(site.footprint, waters.reach_ft(widths)), widths, site.boundary)
        if widths.flow_channel and site.has("DEM"):
            found += self._flow_channels(widths, widths.flow_channel, found)
        return ProtectiveLand(found, widths.exempts_crossings)

    @_kept
    def encroachments(self, widths: Widths) -> list[Encroachment]:
        return self.protective_land(widths).encroachments(self.site.paving, self.site.boundary)

    def _gradient(self, feature: shapely.Geometry, reach_ft: float) -> Gradient | None:
        for name, basis in (("WATER_TABLE", exclusions.WATER_TABLE), ("DEM", exclusions.GROUND)):
            surface = self.attempt(partial(self.site.surface, name), "Karst zones are drawn all round.")
            if not isinstance(surface, Unavailable):
                from ..land.terrain.gradient import upgradient

                if gradient := upgradient(surface, feature, reach_ft, basis):
                    return gradient
                self.site.notes.add(
                    f"{surface.name} does not reach a karst feature, so it gives no gradient there.", name, feature
                )
        return None

    @_kept
    def zones(self, rules: ExclusionZones) -> list[Zone]:
        gradient_at = partial(self._gradient, reach_ft=rules.karst_ft)
        return exclusions.zones_near(self.site, self.site.footprint, rules, gradient_at)

    @cached_property
    def creditable_land(self) -> shapely.Geometry:
        """The site less every exclusion, water and impervious surface."""
        taken = [zone.shape for rules in self.in_force(ExclusionZones) for zone in self.zones(rules)]
        taken += [self.protective_land(widths).inside(self.site.boundary) for widths in self.in_force(Widths)]
        taken.append(self.metrics.land.post)
        return shapes.without_slivers(self.site.boundary.difference(shapes.union(taken)))

    # Runoff and soil loss

    @_kept
    def graded_basin(self, practice: Feature) -> "GradedBasin | None":
        """What a practice holds as it is graded, where the proposed ground shows that."""
        site = self.site
        if practice["kind"] not in ("detention", "infiltration") or not site.has("PROPOSED_DEM"):
            return None
        proposed, existing = (
            self.attempt(partial(site.surface, name), "Basins were not measured.") for name in ("PROPOSED_DEM", "DEM")
        )
        if isinstance(proposed, Unavailable) or not proposed.z_ft:
            return None
        from ..land.terrain.graded_basins import graded_basin

        return graded_basin(proposed, None if isinstance(existing, Unavailable) else existing, practice.geometry)

    def _basin_ground(self, practice: Feature) -> Ground | None:
        """None where no proposed ground lies under an open basin."""
        site = self.site
        if practice["kind"] not in ("detention", "infiltration") or not site.has("PROPOSED_DEM"):
            return None
        proposed = self.attempt(partial(site.surface, "PROPOSED_DEM"), "Basins were not measured.")
        if isinstance(proposed, Unavailable) or not proposed.z_ft:
            return None
        from ..land.terrain.graded_basins import lowest_ground_ft

        if (lowest_ft := lowest_ground_ft(proposed, practice.geometry)) is None:
            return None
        if site.has("DEM"):
            self.earthwork_with(self.steep_run_per_rise)  # which finds two surfaces on different datums
        return Ground(lowest_ft, self.graded_basin(practice), bool(site.notes.doubts("PROPOSED_DEM")))

    @cached_property
    def model_differences(self) -> list[str]:
        project, method = self.site.model, self.hydrology
        if project is None or method is None:
            return []
        return list(differences(project, method, self.site.option("distribution", method.distribution)))

    @property
    def model_contradictions(self) -> list[str]:
        design = self.design
        return (
            []
            if isinstance(design, Unavailable)
            else [*design.existing.contradictions, *design.proposed.contradictions]
        )

    @cached_property
    def model(self) -> Model | None:
        """The applicant's HydroCAD project, set against the plan."""
        if self.site.model is None:
            return None
        for text in self.model_differences:
            self.site.notes.add(text)
        return matched_model(self.site, self.site.model, self.practices, isinstance(self._traced, dict))

    @cached_property
    def basins(self) -> list[Basin] | Unavailable:
        return self.attempt(
            lambda: basins_of(self.site, self.practices, self._basin_ground, self.model), "Storms were not routed."
        )

    @cached_property
    def _basin_areas(self) -> "tuple[FlowModel, list[BasinArea]] | None":
        """The land that drains to each basin by the graded ground, once any basin can be routed."""
        basins = [] if isinstance(self.basins, Unavailable) else self.basins
        if not any(each.pond for each in basins) or self.site.footprint is None or not self.site.has("PROPOSED_DEM"):
            return None
        if isinstance(self.graded_drainage, Unavailable):
            return None
        from ..land.terrain.basin_areas import basin_areas
        from ..land.terrain.drainage import model_of_site

        model = model_of_site(self.router(graded=True), self.site)
        return model, basin_areas(model, {each.name: each.outline for each in basins if each.practice})

    def _drawn_subwatersheds(self, condition: str) -> list[Subwatershed]:
        sheds = as_drawn(self.site.layer("SUBWATERSHEDS"), condition)
        sheds = self.model.subwatersheds(sheds, condition) if self.model else sheds
        if not (untimed := [shed for shed in sheds if shed.given_tc_min(condition) is None]):
            return sheds
        graded = condition == "proposed" and self.site.has("PROPOSED_DEM")
        router = self.attempt(partial(self.router, graded), "Times of concentration were not computed.")
        if isinstance(router, Unavailable):
            return sheds
        from ..land.terrain.drainage import with_flow_paths

        traced = dict(zip(untimed, with_flow_paths(router, untimed)))
        return [traced.get(shed, shed) for shed in sheds]

    @property
    def _traced(self) -> dict[str, list[Subwatershed]] | Unavailable | None:
        """The ground's subwatersheds in each condition; None where the applicant drew their own."""
        if len(self.site.layer("SUBWATERSHEDS")):
            return None
        if isinstance(before := self.drainage, Unavailable):
            return before
        after = before if isinstance(self.graded_drainage, Unavailable) else self.graded_drainage
        return {"existing": before.subwatersheds, "proposed": after.subwatersheds}

    @cached_property
    def design(self) -> Design | Unavailable:
        catchments, method = self.catchments, self.hydrology
        if isinstance(catchments, Unavailable) or method is None:
            return catchments if isinstance(catchments, Unavailable) else NotSupplied("RULE_PACK")
        if isinstance(basins := self.basins, Unavailable):
            return basins
        traced = None if self.model and self.model.gives_areas else available(self._traced)
        areas = self._basin_areas[1] if self._basin_areas else []
        assemble = partial(design_of, self.site, method, catchments, basins, self.practices, traced, areas, self.model)
        return self.attempt(assemble, "Storms were not routed.")

    @cached_property
    def catchments(self) -> list[Catchment] | Unavailable:
        if (rules := self.hydrology) is None:
            return Unavailable(f"{self.pack.title} has no storms.", Need("RULE_PACK", words="hydrology in RULE_PACK"))
        traced = None if self.model and self.model.gives_areas else self._traced
        if isinstance(traced, Unavailable):
            return traced
        sheds = traced or {condition: self._drawn_subwatersheds(condition) for condition in CONDITIONS}
        if traced and self._basin_areas:
            from ..land.terrain.basin_areas import divided

            sheds = traced | {"proposed": divided(self._basin_areas[0], traced["proposed"], self._basin_areas[1])}
        if self.model:
            sheds = sheds | {"proposed": [*sheds["proposed"], *self.model.undrawn]}
        step(self.progress, None, "Computing runoff")
        return self.attempt(lambda: compute_runoff(self.site, sheds, rules, self.progress), "Runoff was not computed.")

    @cached_property
    def performance(self) -> Performance | Unavailable:
        rule = self.pack.average_year
        rain = self.attempt(partial(rain_for, self.site, rule), "The average year was not run.")
        if isinstance(rain, Unavailable):
            return rain
        if isinstance(design := self.design, Unavailable):
            return design
        step(self.progress, None, "Running the average year")
        try:
            return performance_of(self.site, design, rain, parameters_of(rule), self.progress)
        except Unavailable as reason:  # what it lacks has been noted where it was found
            return reason

    def site_curve_number(self, rules: Hydrology) -> tuple[float | None, Needs]:
        """The developed site's own weighted curve number, or what it lacks."""
        found = self.attempt(
            lambda: land_use(self.site, self.site.boundary, "proposed", rules), "Runoff was not computed."
        )
        if isinstance(found, Unavailable):
            return None, found.needs
        return None if found.needs else weighted(found.parts), found.needs

    @cached_property
    def soil_loss(self) -> list[SoilLoss] | Unavailable:
        return self.attempt(
            lambda: screen_soil_loss(self.site, self.metrics.land.disturbed), "Soil loss was not screened."
        )
