"""What is known of a project: each fact is a value, a range, or unknown with the input that would settle it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Quantity:
    """A measurement. `value` is what we report; the truth lies between `low` and `high`."""

    value: float | None
    low: float
    high: float
    missing: tuple[str, ...] = ()

    @staticmethod
    def exactly(value: float) -> "Quantity":
        return Quantity(value if math.isfinite(value) else None, value, value)

    @staticmethod
    def between(low: float, high: float, *missing: str) -> "Quantity":
        if math.isclose(low, high, rel_tol=0, abs_tol=1e-6):
            return Quantity.exactly(high)
        return Quantity(None, low, high, tuple(dict.fromkeys(missing)))

    @staticmethod
    def unknown(*missing: str) -> "Quantity":
        return Quantity.between(0, math.inf, *missing)

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity.between(self.low + other.low, self.high + other.high, *self.missing, *other.missing)

    def percent_of(self, whole: float) -> "Quantity":
        return Quantity.between(100 * self.low / whole, min(100 * self.high / whole, 100), *self.missing)


@dataclass(frozen=True)
class Choice:
    """A fact from a list of values. `values` is None when it is unknown."""

    values: frozenset[str] | None
    missing: tuple[str, ...] = ()

    @staticmethod
    def of(value: str | None, missing: str) -> "Choice":
        return Choice(None, (missing,)) if value is None else Choice(frozenset([value]))


Facts = Mapping[str, Quantity | Choice]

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
    "encroachment_sqft": ("Proposed paving in protective areas on the site", "sq ft"),
    "internally_drained_pct": ("Share of the site that drains internally after development", "%"),
    "threshold_sqft": ("Size threshold given by the user", "sq ft"),
    "practice_depth_ft": ("Depth of the practice", "ft"),
}
