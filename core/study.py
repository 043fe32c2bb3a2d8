"""Everything that can be measured for one site, each part worked out when it is first asked for.

The single tools and the whole review read the same properties, so they cannot disagree."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

import shapely

from .errors import ReviewError, Unavailable
from .facts import Choice, Facts, Quantity
from .geometry import exclusions, shapes, waters
from .geometry.exclusions import Gradient, Zone
from .geometry.practices import whole_practices
from .geometry.protective_areas import Encroachment, ProtectiveLand
from .geometry.site_metrics import SiteMetrics, greater_of, measure_site
from .hydrology.curve_numbers import weighted
from .hydrology.runoff import CONDITIONS, Catchment, compute_runoff, land_use
from .hydrology.soil_loss import SoilLoss, screen_soil_loss
from .inputs.layer import Feature
from .inputs.site import Site
from .inputs.spec import ACTIVITIES, PROJECT_FACTS, Kind
from .ordinances.loader import activities_named, bundled, choose_pack, part_of
from .ordinances.pack import DEFAULT_PACK, Exclusions, ProtectiveAreas
from .progress import Progress, stop_if_cancelled
from .terrain.catchments import Subwatershed, as_drawn
from .units import SQFT_PER_ACRE, listed

if TYPE_CHECKING:
    from .terrain.drainage import Drainage
    from .terrain.earthwork import Earthwork
    from .terrain.flow_model import Router

T = TypeVar("T")
# Grading is looked for this far outside the project.
_GRADING_REACH_FT = 200


class Study:
    def __init__(self, site: Site, progress: Progress, has_default_pack: bool = False) -> None:
        self.site, self.progress = site, progress
        self.pack = choose_pack(site.option("rule_pack"), site.project["ordinance"], has_default_pack)
        # Known once flow has been routed.
        self.whitebox_version: str | None = None

    def attempt(self, part: Callable[[], T], consequence: str) -> T | Unavailable:
        """A part, or why it cannot be had. An input that was simply not given needs no warning."""
        stop_if_cancelled(self.progress)
        try:
            return part()
        except Unavailable as reason:
            if not all(name.isupper() and name != "Z_UNIT" for name in reason.missing.split(", ")):
                self.site.notes.add(f"{reason} {consequence}")
            return reason

    @cached_property
    def metrics(self) -> SiteMetrics:
        return measure_site(self.site)

    @cached_property
    def practices(self) -> list[Feature]:
        return whole_practices(self.site.layer("PRACTICES"))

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
                each.name: Choice.of(project[each.name], each.name.upper())
                for each in PROJECT_FACTS
                if each.kind is Kind.CHOICE
            },
            "activities": Choice(claimed),
            "threshold_sqft": Quantity.unknown("THRESHOLD_SQFT") if threshold is None else Quantity.exactly(threshold),
            "site_sqft": Quantity.exactly(site_sqft) if site_sqft else Quantity.unknown("SITE"),
        }

    @cached_property
    def facts(self) -> Facts:
        """What the determinations rest on."""
        facts = {**self.stated_facts, **self.metrics.facts}
        measured = Quantity.unknown("EARTHWORK_CY, or DEM and PROPOSED_DEM")
        if not isinstance(earthwork := self.earthwork, Unavailable):
            measured, disturbed = earthwork.total, self.metrics.facts["disturbed_sqft"]
            if beyond := earthwork.undeclared.difference(self.metrics.land.disturbed).area:
                facts["disturbed_sqft"] = replace(
                    disturbed,
                    high=disturbed.high + beyond,
                    missing=(*disturbed.missing, "DISTURBANCE round all of the grading"),
                )
        elif self.site.has("PROPOSED_DEM"):
            measured = Quantity.unknown(earthwork.missing)
        facts["earthwork_cy"] = greater_of(self.site, "earthwork_cy", "cy", measured)
        return facts

    # The ground

    def measure_earthwork(self) -> "Earthwork":
        site, steep = self.site, self.pack.siting.steep_slopes
        proposed, existing = site.surface("PROPOSED_DEM"), site.surface("DEM")
        from .terrain.earthwork import measure_earthwork

        disturbance = site.layer("DISTURBANCE").union if site.has("DISTURBANCE") else None
        within = site.footprint and site.footprint.buffer(_GRADING_REACH_FT, quad_segs=2)
        return measure_earthwork(
            existing, proposed, disturbance, within, 1 / steep.run_per_rise if steep else None, site.notes
        )

    @cached_property
    def earthwork(self) -> "Earthwork | Unavailable":
        return self.attempt(self.measure_earthwork, "Earthwork was not measured.")

    @cached_property
    def kettle_runoff_in(self) -> float:
        """All of the design storm's rain, unless the user knows how much runs off: what holds that is surely closed."""
        rules = self.pack.hydrology or part_of(bundled(DEFAULT_PACK), "hydrology")
        return self.site.option("kettle_runoff_in", rules.rain_in(rules.kettle_storm))

    @cached_property
    def _channel_sqft(self) -> float:
        rules = self.pack.protective_areas or part_of(bundled(DEFAULT_PACK), "protective_areas")
        return rules.flow_channel.more_than_ac * SQFT_PER_ACRE

    def router(self, graded: bool = False) -> "Router":
        self.site.surface("DEM")  # first, for its message if rasterio is missing
        from .terrain.drainage import router_for

        return router_for(self.site, self.kettle_runoff_in, self.progress, graded)

    def drain(self, earlier: "Drainage | None" = None) -> "Drainage":
        router = self.router(graded=earlier is not None)
        from .terrain.drainage import drain_site

        drainage = drain_site(self.site, router, self._channel_sqft, earlier)
        self.whitebox_version = router.whitebox_version
        return drainage

    @cached_property
    def drainage(self) -> "Drainage | Unavailable":
        return self.attempt(self.drain, "Drainage was not checked.")

    @cached_property
    def graded_drainage(self) -> "Drainage | Unavailable":
        if isinstance(existing := self.drainage, Unavailable):
            return existing
        if isinstance(self.earthwork, Unavailable):
            return self.earthwork
        if self.earthwork.total.value is None:
            return Unavailable("", self.earthwork.total.missing[0])
        return self.attempt(lambda: self.drain(existing), "Drainage after grading was not checked.")

    # Protective areas and exclusions

    @cached_property
    def bank_finder(self) -> waters.BankFinder | None:
        def survey() -> waters.BankFinder:
            dem = self.site.surface("DEM")
            from .terrain.top_of_channel import BankSurvey

            return BankSurvey(dem, part_of(self.pack, "protective_areas").top_of_channel, self.progress)

        finder = self.attempt(
            survey, "Protective areas start from surveyed channels, given widths or the mapped water instead."
        )
        return None if isinstance(finder, Unavailable) else finder

    def open_waters(self, find_banks: waters.BankFinder | None) -> list[waters.Water]:
        rules: ProtectiveAreas = part_of(self.pack, "protective_areas")
        site, reach_ft = self.site, waters.reach_ft(rules)
        streams, lakes, channels = (
            site.layer(name, site.footprint, reach_ft) for name in ("STREAMS", "LAKES", "CHANNELS")
        )
        return waters.open_waters_of(streams, lakes, channels, rules, find_banks, site.footprint)

    def _traced_channels(self) -> shapely.Geometry:
        if self.site.footprint is not None:
            channels = [] if isinstance(self.drainage, Unavailable) else self.drainage.channels
        else:
            router = self.router()
            from .terrain.drainage import channels_on_whole_dem

            channels = channels_on_whole_dem(router, self._channel_sqft)
        return shapes.clipped(shapes.union(each.line for each in channels), self.site.footprint, waters.WIDEST_BED_FT)

    def _flow_channels(self, rules: ProtectiveAreas, mapped: list[waters.Water]) -> list[waters.Water]:
        line = self.attempt(self._traced_channels, "Concentrated flow channels were not checked.")
        if isinstance(line, Unavailable) or line.is_empty:
            return []
        cell_ft = self.site.surface("DEM").cell_ft
        pipes = [
            *self.site.layer("STREAMS", line, cell_ft).where("flow", "piped").shapes,
            *self.site.layer("CULVERTS", line, cell_ft).shapes,
        ]
        line = waters.unmapped(line, pipes, mapped, rules.flow_channel.width_ft, cell_ft)
        return [waters.flow_channel(line, rules, self.bank_finder, cell_ft)] if line.length > 2 * cell_ft else []

    @cached_property
    def protective_land(self) -> ProtectiveLand:
        rules: ProtectiveAreas = part_of(self.pack, "protective_areas")
        site = self.site
        mapped = self.open_waters(self.bank_finder if site.has("STREAMS") or site.has("LAKES") else None)
        mapped += waters.wetlands_of(site.whole_wetlands(site.footprint, waters.reach_ft(rules)), rules)
        return ProtectiveLand(mapped + (self._flow_channels(rules, mapped) if site.has("DEM") else []))

    @cached_property
    def encroachments(self) -> list[Encroachment]:
        return self.protective_land.encroachments(self.site.paving, self.site.boundary)

    def _gradient(self, feature: shapely.Geometry, reach_ft: float) -> Gradient | None:
        for name, basis in (("WATER_TABLE", exclusions.WATER_TABLE), ("DEM", exclusions.GROUND)):
            surface = self.attempt(partial(self.site.surface, name), "Karst zones are drawn all round.")
            if not isinstance(surface, Unavailable):
                from .terrain.gradient import upgradient

                if gradient := upgradient(surface, feature, reach_ft, basis):
                    return gradient
                self.site.notes.add(
                    f"{surface.name} does not reach a karst feature, so it gives no gradient there.", name, feature
                )
        return None

    @cached_property
    def zones(self) -> list[Zone]:
        rules: Exclusions = part_of(self.pack, "exclusions")
        site, near, karst_ft = self.site, self.site.footprint, rules.karst.upgradient_ft
        return [
            *exclusions.well_zones(
                site.layer("WELLS", near, max(rules.wells.community_ft, rules.wells.private_ft) * 1.03), rules
            ),
            *exclusions.karst_zones(
                site.layer("KARST", near, karst_ft * 1.03), rules, lambda each: self._gradient(each, karst_ft)
            ),
            *exclusions.source_area_zones(site.layer("SOURCE_AREAS", near), rules),
        ]

    @cached_property
    def creditable_land(self) -> shapely.Geometry:
        """The site less every exclusion, water and impervious surface."""
        taken = [zone.shape for zone in self.zones] + [self.metrics.land.post]
        if self.pack.protective_areas:
            taken.append(self.protective_land.inside(self.site.boundary))
        return shapes.without_slivers(self.site.boundary.difference(shapes.union(taken)))

    # Runoff and soil loss

    def _drawn_subwatersheds(self, condition: str) -> list[Subwatershed]:
        sheds = as_drawn(self.site.layer("SUBWATERSHEDS"), condition)
        if not (untimed := [shed for shed in sheds if shed.given_tc_min(condition) is None]):
            return sheds
        graded = condition == "proposed" and self.site.has("PROPOSED_DEM")
        router = self.attempt(partial(self.router, graded), "Times of concentration were not computed.")
        if isinstance(router, Unavailable):
            return sheds
        from .terrain.drainage import with_flow_paths

        traced = dict(zip(untimed, with_flow_paths(router, untimed)))
        return [traced.get(shed, shed) for shed in sheds]

    @cached_property
    def catchments(self) -> list[Catchment] | Unavailable:
        rules = part_of(self.pack, "hydrology")
        if len(self.site.layer("SUBWATERSHEDS")):
            sheds = {condition: self._drawn_subwatersheds(condition) for condition in CONDITIONS}
        elif isinstance(self.drainage, Unavailable):
            return self.drainage
        else:
            after = self.drainage if isinstance(self.graded_drainage, Unavailable) else self.graded_drainage
            sheds = {"existing": self.drainage.subwatersheds, "proposed": after.subwatersheds}
        return self.attempt(lambda: compute_runoff(self.site, sheds, rules, self.progress), "Runoff was not computed.")

    @cached_property
    def site_curve_number(self) -> tuple[float | None, tuple[str, ...]]:
        """The developed site's own weighted curve number, or what it lacks."""
        rules = part_of(self.pack, "hydrology")
        found = self.attempt(
            lambda: land_use(self.site, self.site.boundary, "proposed", rules), "Runoff was not computed."
        )
        if isinstance(found, Unavailable):
            return None, (found.missing,)
        return None if found.missing else weighted(found.parts), found.missing

    @cached_property
    def soil_loss(self) -> list[SoilLoss] | Unavailable:
        return self.attempt(
            lambda: screen_soil_loss(self.site, self.metrics.land.disturbed), "Soil loss was not screened."
        )
