"""A share of one storm's runoff, to be infiltrated."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import Mark
from ...base.units import rounded
from ...hydrology.curve_numbers import as_used
from ...hydrology.hydrographs import runoff_in
from ...inputs.facts import Facts
from ...inputs.needs import Needs, NotSupplied, Unavailable
from ...land.geometry.practices import may_infiltrate
from ..phrases import Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked
from .infiltration_target import uncredited

_OF_RAIN = Phrase("As a share of the {storm} rain on the site it would be {cuft:cu ft}.", "")
_VOLUME = Phrase(
    "Infiltrate at least {cuft:cu ft}: {rule.share_pct:g}% of the developed site's {rule.storm} runoff "
    "({depth:.2f} in, at curve number {cn:g}). As a share of the rain it would be {of_rain:cu ft}.",
    "Infiltrate at least {cuft:cu ft}: {rule.share_pct:g}% of the developed site's {rule.storm} runoff.",
)
_SOAKED = Phrase("The practices that earn credit infiltrate {cuft:cu ft} of it.")


@dataclass(frozen=True)
class StormOnSite:
    site_sqft: float
    rain_in: float
    cn: float | None
    needs: Needs
    # What the credited practices take into the ground in that storm; None unless every one can be routed.
    soaked_cuft: float | None


@dataclass(frozen=True, kw_only=True)
class InfiltrationVolume(Standard[StormOnSite]):
    """A share of the developed site's runoff in one storm must be infiltrated. The finding's `limit` is that volume."""

    type_name = "infiltration_volume"
    kind, section = "infiltration", "Infiltration"
    reads = ("SOILS", "COVER_EXISTING", "COVER_PROPOSED", "IMPERVIOUS")

    storm: Annotated[str, "the storm", Mark.STORM]
    share_pct: Annotated[float, "the share of its runoff"]

    def _soaked_cuft(self, study: Study) -> float | None:
        if isinstance(design := study.design, Unavailable) or design.faults or not study.site.has("PRACTICES"):
            return None
        (excluded, unsettled), total_cuft = uncredited(study), 0.0
        for basin in design.proposed.basins.values():
            if basin.name in excluded or (basin.practice and not may_infiltrate([basin.practice])):
                continue
            found = design.in_storm(basin, design.storm(self.storm))
            if basin.name in unsettled or found is None or found.is_past_stages or not found.pond.rate_inhr:
                return None
            left_cuft = min(
                found.routed.storage_cuft[-1],
                found.pond.held_cuft(found.pond.lowest_outlet_ft or found.pond.last_stage_ft),
            )
            total_cuft += float(found.routed.infiltration_cfs.sum() * found.routed.step_s + left_cuft)
        return total_cuft

    def measure(self, study: Study) -> StormOnSite:
        if study.hydrology is None or (rain_in := study.hydrology.rain_in(self.storm)) is None:
            raise NotSupplied("STORM_DEPTHS")
        return StormOnSite(
            study.site.boundary.area, rain_in, *study.site_curve_number(study.hydrology), self._soaked_cuft(study)
        )

    def judge(self, measured: StormOnSite, facts: Facts) -> list[Verdict]:
        cuft_per_in = self.share_pct / 100 * measured.site_sqft / 12
        of_rain = measured.rain_in * cuft_per_in
        if measured.cn is None:
            return [
                not_checked(self, measured.needs).gives(Status.NOT_CHECKED, _OF_RAIN(storm=self.storm, cuft=of_rain))
            ]
        cn = as_used(measured.cn)
        depth_in = float(runoff_in(measured.rain_in, cn))
        cuft = rounded(depth_in * cuft_per_in, "cu ft")
        reason = _VOLUME(cuft=cuft, rule=self, depth=depth_in, cn=cn, of_rain=of_rain)
        target = Verdict(self, Status.NOT_CHECKED, [reason], limit=cuft, unit="cu ft", is_target=True)
        if measured.soaked_cuft is None:
            return [target]
        # The note can be read so that what the lawns keep counts too, and so a shortfall is the engineer's to decide.
        soaked_cuft = rounded(measured.soaked_cuft, "cu ft")
        status = Status.MET if soaked_cuft >= cuft else Status.NEEDS_DECISION
        return [replace(target, measured=soaked_cuft, is_target=False).gives(status, _SOAKED(cuft=soaked_cuft))]
