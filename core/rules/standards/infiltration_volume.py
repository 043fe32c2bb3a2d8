"""A share of one storm's runoff, to be infiltrated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...base.entries import Mark
from ...base.units import rounded
from ...drainage.land_cover import weighted
from ...drainage.runoff import land_use
from ...hydrology.curve_numbers import as_used
from ...hydrology.hydrographs import runoff_in
from ...inputs.needs import NotSupplied, Unavailable
from ...land.geometry.practices import may_infiltrate
from ..checks import Check, at_least
from ..phrases import Phrase, Request
from ..standard import Standard
from ..study import Study
from .infiltration_target import uncredited

_OF_RAIN = Phrase("As a share of the {storm} rain on the site it would be {cuft:cu ft}.", "")
_VOLUME = Request(
    "Infiltrate at least {cuft:cu ft}: {rule.share_pct:g}% of the developed site's {rule.storm} runoff "
    "({depth:.2f} in, at curve number {cn:g}). As a share of the rain it would be {of_rain:cu ft}.",
    "Infiltrate at least {cuft:cu ft}: {rule.share_pct:g}% of the developed site's {rule.storm} runoff.",
)
_SOAKED = Phrase("The practices that earn credit infiltrate {cuft:cu ft} of it.")


@dataclass(frozen=True, kw_only=True)
class InfiltrationVolume(Standard[None]):
    """A share of the developed site's runoff in one storm must be infiltrated. The finding's `limit` is that volume."""

    type_name = "infiltration_volume"
    kind, section = "infiltration", "Infiltration"

    storm: Annotated[str, "the storm", Mark.STORM]
    share_pct: Annotated[float, "the share of its runoff"]

    def _soaked_cuft(self, study: Study) -> float | None:
        if isinstance(design := study.routing.design, Unavailable) or design.faults or not study.site.has("PRACTICES"):
            return None
        (excluded, unsettled), total_cuft = uncredited(study), 0.0
        for basin in design.proposed.basins.values():
            if basin.name in excluded or (basin.practice and not may_infiltrate([basin.practice])):
                continue
            found = design.in_storm(basin, design.storm(self.storm))
            if basin.name in unsettled or found is None or found.is_past_stages or not basin.has_rate:
                return None
            if not found.pond.rate_inhr:
                continue
            left_cuft = min(
                found.routed.storage_cuft[-1],
                found.pond.held_cuft(found.pond.lowest_outlet_ft or found.pond.last_stage_ft),
            )
            total_cuft += float(found.routed.infiltration_cfs.sum() * found.routed.step_s + left_cuft)
        return total_cuft

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        site, rules = study.site, study.hydrology
        if rules is None or (rain_in := rules.rain_in(self.storm)) is None:
            raise NotSupplied("STORM_DEPTHS")
        land, cuft_per_in = (
            land_use(site, site.boundary, "proposed", rules),
            self.share_pct / 100 * site.boundary.area / 12,
        )
        if land.needs:
            yield self.whole.saying(_OF_RAIN(storm=self.storm, cuft=rain_in * cuft_per_in)).wanting(land.needs)
            return
        depth_in = float(runoff_in(rain_in, cn := as_used(weighted(land.parts))))
        cuft = rounded(depth_in * cuft_per_in, "cu ft")
        check = Check(self, [_VOLUME(cuft=cuft, rule=self, depth=depth_in, cn=cn, of_rain=rain_in * cuft_per_in)])
        if (soaked_cuft := self._soaked_cuft(study)) is None:
            yield check.showing(None, cuft, "cu ft").having(is_target=True)
            return
        # The note can be read so that what the lawns keep counts too, and so a shortfall is the engineer's to decide.
        check = check.showing(soaked_cuft := rounded(soaked_cuft, "cu ft"), cuft, "cu ft").saying(
            _SOAKED(cuft=soaked_cuft)
        )
        yield check.comparing(at_least(soaked_cuft, cuft).discretionary())
