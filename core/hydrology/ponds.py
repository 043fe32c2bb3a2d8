"""A basin as routing sees it: what it holds, and what leaves it, at each water level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .devices import Device, flow_cfs, opens_at_ft

_STEP_FT = 0.02
_MOST_STEPS = 1_000
# Past the last stage the sides are taken as upright, only to tell how far over the water goes.
_BEYOND_FT = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 1_000, 1e6)


@dataclass(frozen=True)
class Storage:
    """One part of a basin. Area changes evenly between stages, and `voids` is that of the slice under each stage."""

    elevations_ft: tuple[float, ...]
    areas_sqft: tuple[float, ...]
    voids: tuple[float, ...]

    def volume_cuft(self, levels_ft: np.ndarray) -> np.ndarray:
        elevations, areas = np.array(self.elevations_ft, dtype=float), np.array(self.areas_sqft)
        heights = np.diff(elevations)
        depths = np.clip(levels_ft[:, None] - elevations[:-1], 0, heights)
        widening = np.divide(np.diff(areas), heights, out=np.zeros_like(heights), where=heights > 0)
        return (depths * (areas[:-1] + widening * depths / 2)) @ np.array(self.voids[1:])

    def area_sqft(self, levels_ft: np.ndarray) -> np.ndarray:
        """Nothing at its bottom or under it; above its top, its last area."""
        return np.where(levels_ft > self.elevations_ft[0], np.interp(levels_ft, self.elevations_ft, self.areas_sqft), 0)


@dataclass(frozen=True)
class Rating:
    levels_ft: np.ndarray
    storage_cuft: np.ndarray
    # By where it goes; the empty name is wherever the basin itself drains.
    outflows_cfs: dict[str, np.ndarray]
    infiltration_cfs: np.ndarray

    @cached_property
    def total_cfs(self) -> np.ndarray:
        return sum(self.outflows_cfs.values(), self.infiltration_cfs)


@dataclass(frozen=True, kw_only=True)
class Pond:
    parts: tuple[Storage, ...]
    devices: tuple[Device, ...] = ()
    # A permanent pool. With none, a storm finds it empty.
    normal_water_ft: float | None = None
    rate_inhr: float = 0

    @property
    def bottom_ft(self) -> float:
        return min(part.elevations_ft[0] for part in self.parts)

    @property
    def last_stage_ft(self) -> float:
        return max(part.elevations_ft[-1] for part in self.parts)

    @property
    def start_ft(self) -> float:
        return self.bottom_ft if self.normal_water_ft is None else max(self.normal_water_ft, self.bottom_ft)

    @property
    def outlets(self) -> list[Device]:
        """The devices by which water leaves it."""
        return [each for each in self.devices if not each.through]

    @property
    def lowest_outlet_ft(self) -> float | None:
        return min((opens_at_ft(each, self.devices) for each in self.outlets), default=None)

    def volume_cuft(self, levels_ft: np.ndarray) -> np.ndarray:
        return sum((part.volume_cuft(levels_ft) for part in self.parts), np.zeros(len(levels_ft)))

    def held_cuft(self, level_ft: float) -> float:
        return float(self.volume_cuft(np.array([level_ft]))[0])

    def footprint_sqft(self, levels_ft: np.ndarray) -> np.ndarray:
        """The ground under the water. A part that starts where another ends stands on it, and is not counted twice."""
        beside, under = np.zeros(len(levels_ft)), np.zeros(len(levels_ft))
        for part in self.parts:
            area_sqft, top_ft = part.area_sqft(levels_ft), part.elevations_ft[-1]
            if any(other.elevations_ft[0] == top_ft for other in self.parts):
                under += area_sqft
                area_sqft = np.where(levels_ft > top_ft, 0, area_sqft)
            beside += area_sqft
        return np.maximum(beside, under)

    @cached_property
    def rating(self) -> Rating:
        bottom_ft, top_ft = self.bottom_ft, self.last_stage_ft
        count = min(int((top_ft - bottom_ft) / _STEP_FT) + 2, _MOST_STEPS)
        breaks = [self.start_ft, *(each for part in self.parts for each in part.elevations_ft)]
        breaks += [each.no_flow_below_ft + rise for each in self.devices for rise in (0, 0.005, 0.01)]
        inside = np.clip([*np.linspace(bottom_ft, top_ft, count), *breaks], bottom_ft, top_ft)
        levels_ft = np.concatenate([np.unique(inside.round(6)), top_ft + np.array(_BEYOND_FT)])
        highest = [part for part in self.parts if part.elevations_ft[-1] == top_ft]
        beyond_sqft = max(sum(part.areas_sqft[-1] * part.voids[-1] for part in highest), 1)
        storage_cuft = self.volume_cuft(levels_ft) + beyond_sqft * np.clip(levels_ft - top_ft, 0, None)
        outflows_cfs: dict[str, np.ndarray] = {}
        for device in self.outlets:
            flow = np.maximum.accumulate(flow_cfs(device, self.devices, levels_ft))
            flow[0] = 0  # an empty basin releases nothing, though its outlet lies under it
            outflows_cfs[device.drains_to] = outflows_cfs.get(device.drains_to, 0) + flow
        wetted_sqft = np.maximum.accumulate(self.footprint_sqft(levels_ft))
        # A permanent pool is sealed, and so only the ground above it takes water.
        if self.start_ft > bottom_ft:
            wetted_sqft = np.clip(wetted_sqft - np.interp(self.start_ft, levels_ft, wetted_sqft), 0, None)
        return Rating(levels_ft, storage_cuft, outflows_cfs, wetted_sqft * self.rate_inhr / 12 / 3600)
