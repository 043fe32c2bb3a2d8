"""What may leave a point of discharge in each storm, and what does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from ..base.entries import Mark, WrongKey
from ..base.units import SQFT_PER_ACRE
from ..hydrology.hydrographs import Hydrograph, storage_estimate_cuft
from .design import Design, leaving_cfs
from .discharges import Discharge
from .method import Storm


@dataclass(frozen=True, kw_only=True)
class PeakLimit:
    """The allowed peak in one storm: an existing peak, a share of one, or a rate per acre. Of two on one storm, the
    lower governs."""

    storm: Annotated[str, "the storm, on developed land", Mark.STORM]
    existing_storm: Annotated[str, "the storm whose existing peak is the limit", Mark.STORM] = ""
    share: Annotated[float | None, "the share of that peak: 0.9 for a cut of 10%"] = None
    cfs_per_acre: Annotated[float | None, "in place of those, a rate for each acre that drains to the point"] = None

    def check(self) -> None:
        if bool(self.existing_storm) == (self.cfs_per_acre is not None):
            raise WrongKey("", "needs either existing_storm or cfs_per_acre; for both, write two limits")
        if self.share is not None and not (self.existing_storm and self.share <= 1):
            raise WrongKey("share", "must be from 0 to 1, and goes with existing_storm")

    def allowed_cfs(self, design: Design, discharge: Discharge) -> float | None:
        """Where nothing left the site before, nothing may leave after."""
        if self.cfs_per_acre is not None:
            areas = design.areas(design.proposed, *discharge.proposed)
            if any(each.shed.unread for each in areas):
                return None
            sqft = discharge.shape.area + sum(each.shed.stated_sqft or 0 for each in areas)
            return self.cfs_per_acre * sqft / SQFT_PER_ACRE
        if discharge.lacks_baseline:
            return None
        existing_cfs = design.peak_cfs(design.existing, discharge.existing, self.existing_storm)
        return None if existing_cfs is None else existing_cfs * (1 if self.share is None else self.share)


@dataclass(frozen=True)
class Release:
    """Peaks at one point in one storm; None where they cannot be known."""

    storm: Storm
    existing_cfs: float | None
    allowed_cfs: float | None
    uncontrolled_cfs: float | None
    proposed_cfs: float | None


def releases(design: Design, discharge: Discharge, limits: Sequence[PeakLimit]) -> list[Release]:
    """A kettle releases nothing, so has no rate. Areas that overlap give no figure."""
    if any(fault.is_overlap for fault in design.faults_at(discharge)):
        return [Release(storm, None, None, None, None) for storm in design.storms]
    found = []
    for storm in design.storms:
        rates = [each.allowed_cfs(design, discharge) for each in limits if each.storm == storm.name]
        is_known = bool(rates) and None not in rates and not discharge.is_closed
        routed = (design.in_storm(each, storm) for each in design.basins_above(*discharge.proposed))
        is_past_stages = any(each and each.is_past_stages for each in routed)
        found.append(
            Release(
                storm,
                None if discharge.lacks_baseline else design.peak_cfs(design.existing, discharge.existing, storm.name),
                min(rate or 0.0 for rate in rates) if is_known else None,
                design.peak_cfs(design.proposed, discharge.proposed, storm.name, with_basins=False),
                None if is_past_stages else design.peak_cfs(design.proposed, discharge.proposed, storm.name),
            )
        )
    return found


def storage_needed_cuft(design: Design, discharge: Discharge, release: Release) -> float | None:
    """A first estimate, for one basin that takes all of the point's water."""
    if release.allowed_cfs is None or release.uncontrolled_cfs is None:
        return None
    key = (discharge.name, release.storm.name, release.allowed_cfs)
    if key not in design.estimates:
        areas = design.areas(design.proposed, *discharge.proposed)
        inflow = areas[0].hydrograph(release.storm.name) if len(areas) == 1 else None
        if inflow is None:
            flows = design.flows(design.proposed, release.storm.name, with_basins=False)
            inflow = Hydrograph(flows[discharge.proposed[0]].step_s, leaving_cfs(flows, discharge.proposed))
        design.estimates[key] = storage_estimate_cuft(inflow, release.allowed_cfs)
    return design.estimates[key]
