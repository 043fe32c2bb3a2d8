"""What is known of a project: each fact is a value, a range, or unknown with the input that would settle it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from .needs import Need, Needs, distinct

T = TypeVar("T")


@dataclass(frozen=True)
class Quantity:
    """A measurement. `value` is what we report; the truth lies between `low` and `high`."""

    value: float | None
    low: float
    high: float
    needs: Needs = ()
    # Only a rule pack's own facts carry their words.
    label: str = ""
    unit: str = ""

    @staticmethod
    def exactly(value: float) -> "Quantity":
        return Quantity(value if math.isfinite(value) else None, value, value)

    @staticmethod
    def between(low: float, high: float, *needs: Need) -> "Quantity":
        if math.isclose(low, high, rel_tol=0, abs_tol=1e-6):
            return Quantity.exactly(high)
        return Quantity(None, low, high, distinct(needs))

    @staticmethod
    def unknown(*needs: Need) -> "Quantity":
        return Quantity.between(0, math.inf, *needs)

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity.between(self.low + other.low, self.high + other.high, *self.needs, *other.needs)

    def percent_of(self, whole: float) -> "Quantity":
        return Quantity.between(100 * self.low / whole, min(100 * self.high / whole, 100), *self.needs)


@dataclass(frozen=True)
class Choice:
    """A fact from a list of values. `values` is None when it is unknown."""

    values: frozenset[str] | None
    needs: Needs = ()
    label: str = ""

    @staticmethod
    def of(value: str | None, need: Need) -> "Choice":
        return Choice(None, (need,)) if value is None else Choice(frozenset([value]))


Facts = Mapping[str, Quantity | Choice]


class Deferred(Mapping[str, T]):
    """Facts that are measured only if a rule asks for one."""

    def __init__(self, measures: Mapping[str, Callable[[], T]]) -> None:
        self._measures = measures

    def __getitem__(self, name: str) -> T:
        return self._measures[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._measures)

    def __len__(self) -> int:
        return len(self._measures)


# The facts that `sitemetrics` gives: label and unit.
SITE_METRICS = {
    "site_sqft": ("Site area", "sq ft"),
    "disturbed_sqft": ("Disturbed area", "sq ft"),
    "disturbed_offsite_sqft": ("Disturbed area off the site", "sq ft"),
    "impervious_existing_sqft": ("Existing impervious area", "sq ft"),
    "impervious_post_sqft": ("Post-development impervious area", "sq ft"),
    "impervious_added_sqft": ("Added impervious area", "sq ft"),
    "impervious_added_offsite_sqft": ("Added impervious area off the site", "sq ft"),
    "impervious_added_total_sqft": ("Added impervious area, with any off the site or in a common plan", "sq ft"),
    "common_plan_impervious_sqft": ("Impervious area added by the rest of a common plan", "sq ft"),
    "connected_impervious_sqft": ("Connected impervious area", "sq ft"),
    "impervious_existing_pct": ("Existing impervious share", "%"),
    "impervious_post_pct": ("Post-development impervious share", "%"),
    "impervious_added_pct": ("Added impervious share", "%"),
    "connected_impervious_pct": ("Connected impervious share", "%"),
    "earthwork_cy": ("Cut plus fill", "cy"),
    "utility_length_ft": ("Length of open-cut utility, ditch or channel work", "ft"),
    "utility_bored_ft": ("Length of plowed or bored utility", "ft"),
    "water_distance_ft": ("Distance from the work to the nearest water or wetland", "ft"),
}
# All the measured facts that a rule pack may test.
QUANTITIES = {
    **SITE_METRICS,
    "impervious_added_project_sqft": ("Added impervious area, with any off the site", "sq ft"),
    "impervious_proposed_sqft": ("New or redeveloped impervious area, with any off the site", "sq ft"),
    "encroachment_sqft": ("Proposed paving in protective areas on the site", "sq ft"),
    "internally_drained_pct": ("Share of the site that drains internally after development", "%"),
    "threshold_sqft": ("Size threshold given by the user", "sq ft"),
    "practice_depth_ft": ("Depth of the practice", "ft"),
}
