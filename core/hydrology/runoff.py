"""Runoff from each subwatershed, existing and proposed, for the pack's storms."""

from dataclasses import dataclass, field, replace

import shapely

from ..errors import ReviewError
from ..geometry import shapes
from ..geometry.paving import paved_after, paved_before
from ..inputs.site import Site
from ..ordinances.pack import Hydrology, Storm
from ..progress import Progress, stop_if_cancelled
from ..terrain.catchments import Subwatershed
from ..units import acres, listed
from . import curve_numbers, travel_time
from .curve_numbers import Gap, Part, Patch
from .hydrographs import Hydrograph, hydrograph, runoff_in, storage_estimate_cuft
from .travel_time import Segment

CONDITIONS = ("existing", "proposed")
GIVEN, COMPUTED = "engineer's", "computed"
_LONGEST_TC_MIN = 24 * 60
_STREAM_FT = 15


@dataclass(frozen=True)
class StormRunoff:
    storm: Storm
    runoff_in: float | None = None
    hydrograph: Hydrograph | None = None
    allowed_cfs: float | None = None
    storage_cuft: float | None = None

    @property
    def peak_cfs(self) -> float | None:
        return self.hydrograph.peak_cfs if self.hydrograph else None


@dataclass(frozen=True)
class Catchment:
    """One subwatershed in one condition."""

    shed: Subwatershed
    condition: str
    parts: list[Part]
    gaps: list[Gap]
    cn: float | None
    cn_source: str
    segments: list[Segment]
    tc_min: float | None
    tc_source: str
    missing: tuple[str, ...]
    storms: list[StormRunoff] = field(default_factory=list)

    @property
    def cn_weighted(self) -> float | None:
        return curve_numbers.weighted(self.parts) if self.parts and not self.gaps else None

    @property
    def problem(self) -> str:
        reasons = [str(gap) for gap in self.gaps if self.cn is None]
        if self.cn is None and not reasons:
            reasons.append("the paving or proposed cover is not known")
        if self.tc_min is None:
            reasons.append("the time of concentration is not known")
        return listed(reasons)


def storms_of(site: Site, rules: Hydrology) -> list[Storm]:
    extra = site.option("rainfall_in")
    if extra is not None and not 0 < extra <= 50:
        raise ReviewError(f"RAINFALL_IN is {extra:g}, but must be over 0 and at most 50 inches.")
    return [*rules.storms, *([Storm(name=f"{extra:g} in", rain_in=extra)] if extra else [])]


def _paving_and_change(
    site: Site, area: shapely.Geometry, condition: str
) -> tuple[shapely.Geometry, shapely.Geometry | None]:
    """The impervious land in one condition and, after development, the land whose old cover no longer stands."""
    paving = site.layer("IMPERVIOUS", area)
    if condition == "existing":
        return paved_before(paving), None
    if site.has("DISTURBANCE"):
        changed = site.layer("DISTURBANCE").union
    else:  # with no limits of work, anything that the project could touch needs a proposed cover
        changed = (area if site.boundary.is_empty else site.boundary) if site.has("COVER_PROPOSED") else shapes.EMPTY
    return paved_after(paving), changed


@dataclass(frozen=True)
class LandUse:
    patches: list[Patch]
    bare: shapely.Geometry
    parts: list[Part]
    gaps: list[Gap]
    missing: tuple[str, ...]


def land_use(site: Site, area: shapely.Geometry, condition: str, rules: Hydrology) -> LandUse:
    land = curve_numbers.cover_of(site, area, *_paving_and_change(site, area, condition))
    parts, gaps = curve_numbers.breakdown(site, land, area, rules, f"COVER_{condition.upper()}")
    missing = [gap.missing for gap in gaps]
    if len(site.layer("IMPERVIOUS", area).where("status", None)):
        missing.append("IMPERVIOUS_STATUS")
    if condition == "proposed" and not site.has("COVER_PROPOSED") and not site.has("IMPERVIOUS"):
        missing.append("COVER_PROPOSED")
    return LandUse(land.patches, shapes.without_slivers(land.left), parts, gaps, tuple(dict.fromkeys(missing)))


def _catchment(site: Site, shed: Subwatershed, condition: str, rules: Hydrology) -> Catchment:
    where = f"The subwatershed {shed.name} ({acres(shed.shape.area)})"
    cn = curve_numbers.checked_cn(shed.given_cn(condition), where)
    tc_min = shed.given_tc_min(condition)
    if tc_min is not None and not 0.5 <= tc_min <= _LONGEST_TC_MIN:
        raise ReviewError(
            f"{where} has a time of concentration of {tc_min:g} min, which is outside 0.5 to "
            f"{_LONGEST_TC_MIN}. Correct it."
        )
    sources = [GIVEN if each is not None else COMPUTED for each in (cn, tc_min)]
    land = land_use(site, shed.shape, condition, rules)
    missing, segments = [], None
    if cn is None:
        missing = list(land.missing)
        cn = None if missing else curve_numbers.as_used(curve_numbers.weighted(land.parts))
    if tc_min is None:
        if shed.path and shed.path.elevations_ft is not None:
            streams = site.layer("STREAMS", shed.path.line, _STREAM_FT).union.buffer(_STREAM_FT, quad_segs=2)
            usual = travel_time.Channel()
            channel = travel_time.Channel(
                site.option("channel_n", usual.n), site.option("channel_radius_ft", usual.hydraulic_radius_ft)
            )
            rain_in = rules.rain_in(rules.sheet_flow_storm)
            segments = travel_time.segments_along(
                shed.path, land.patches, land.bare, streams, rain_in, channel, site.option("sheet_n")
            )
        if segments:
            tc_min = max(sum(segment.minutes for segment in segments), travel_time.SHORTEST_MIN)
        else:
            missing.append(
                "DEM or tc_min"
                if not shed.path
                else "Z_UNIT"
                if shed.path.elevations_ft is None
                else next((gap.missing for gap in land.gaps if gap.missing.startswith("COVER")), "SHEET_N or tc_min")
            )
    return Catchment(
        shed,
        condition,
        land.parts,
        land.gaps,
        cn,
        sources[0],
        segments or [],
        tc_min,
        sources[1],
        tuple(dict.fromkeys(missing)),
    )


def _storm(catchment: Catchment, storm: Storm, distribution: str) -> StormRunoff:
    if catchment.cn is None:
        return StormRunoff(storm)
    flow = catchment.tc_min and hydrograph(
        storm.rain_in, distribution, catchment.cn, catchment.tc_min, catchment.shed.shape.area
    )
    return StormRunoff(storm, float(runoff_in(storm.rain_in, catchment.cn)), flow or None)


def _with_release_rates(after: Catchment, before: Catchment | None) -> Catchment:
    """Where nothing left the site before, nothing may leave after. A kettle releases nothing, so has no rate."""
    if after.shed.internally_drained:
        return after
    peaks = {each.storm.name: each.peak_cfs for each in before.storms} if before else {}
    storms = []
    for each in after.storms:
        allowed = None if not each.storm.release_to else peaks[each.storm.release_to] if before else 0.0
        storage = (
            None if allowed is None or each.hydrograph is None else storage_estimate_cuft(each.hydrograph, allowed)
        )
        storms.append(replace(each, allowed_cfs=allowed, storage_cuft=storage))
    return replace(after, storms=storms)


def compute_runoff(
    site: Site, sheds: dict[str, list[Subwatershed]], rules: Hydrology, progress: Progress
) -> list[Catchment]:
    distribution, storms = site.option("distribution", rules.distribution), storms_of(site, rules)
    if distribution != rules.distribution:
        site.notes.add(
            f"Peaks use the {distribution} distribution, though {rules.citation} calls for {rules.distribution}."
        )
    if not site.has("IMPERVIOUS") and (site.has("COVER_EXISTING") or site.has("COVER_PROPOSED")):
        site.notes.add("IMPERVIOUS was not supplied, so curve numbers hold only the paving that the covers allow for.")
    found: dict[tuple[str, str], Catchment] = {}
    for condition in CONDITIONS:
        for shed in sheds[condition]:
            stop_if_cancelled(progress)
            if shed.shape.is_empty:
                continue
            catchment = _catchment(site, shed, condition, rules)
            catchment = replace(catchment, storms=[_storm(catchment, storm, distribution) for storm in storms])
            if condition == "proposed":
                catchment = _with_release_rates(catchment, found.get((shed.name, "existing")))
            found[shed.name, condition] = catchment
            for gap in catchment.gaps if catchment.cn is None else []:
                if site.has(gap.missing.partition(".")[0]):
                    x, y = site.frame.site_link.from_feet(gap.shape.representative_point()).coords[0]
                    site.notes.add(
                        f"In {shed.name}, {condition}, {gap}, near {x:.8g}, {y:.8g}. No curve number was assumed.",
                        gap.missing.partition(".")[0],
                        gap.shape,
                    )
    order = list(dict.fromkeys(name for name, _ in found))
    return sorted(found.values(), key=lambda each: order.index(each.shed.name))
