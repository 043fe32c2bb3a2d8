"""Headers that state a unit, such as "Groundwater (m)", and perhaps a vertical datum."""

import re

from ..base.units import FT_PER_M, SQFT_PER_ACRE
from .spec import Field, Kind
from .values import key


def _sizes(*groups: tuple[str, float]) -> dict[str, float]:
    return {word: size for words, size in groups for word in words.split()}


# In feet.
LENGTHS = _sizes(
    ("us_survey_feet us_survey_ft survey_feet us_feet us_ft usft ftus sft feet foot ft", 1),
    ("m metres meters metre meter", FT_PER_M),
    ("cm", FT_PER_M / 100),
    ("in inches", 1 / 12),
)
_DATUM = re.compile(r"_(?:above_)?(?:a?msl|asl|(ngvd|navd)(?:_?(?:of_)?(?:19)?(?:29|88))?)(?=_|$)")
_RATES = {
    f"{length}{per}{time}": inches / hours
    for length, inches in _sizes(("in inch inches", 1), ("cm", 1 / 2.54), ("mm", 1 / 25.4), ("ft", 12)).items()
    for per in ("_per_", "_", "")
    for time, hours in _sizes(("h hr hour", 1), ("day", 24)).items()
}
_AREAS = _sizes(("sq_ft sqft ft2 sf", 1), ("sq_m sqm m2", FT_PER_M**2), ("ac acres", SQFT_PER_ACRE))
# By how the name of our field ends: each unit, in that field's own.
_UNITS = {"ft": LENGTHS, "inhr": _RATES, "sqft": _AREAS, "min": _sizes(("min minutes", 1), ("h hr hours", 60))}


def _split(field: Field, header: str) -> tuple[str, float] | None:
    """The header without its unit, and what turns that unit into the field's."""
    units = _UNITS.get(field.name.rpartition("_")[2], {}) if field.kind is Kind.NUMBER else {}
    text = _DATUM.sub("", key(header))
    unit = max((each for each in units if text.endswith(f"_{each}")), key=len, default=None)
    return None if unit is None else (text.removesuffix(f"_{unit}").removesuffix("_in"), units[unit])


def vertical_datum(header: str) -> str | None:
    named = _DATUM.findall(key(header))
    return "NGVD29" if "ngvd" in named else "NAVD88" if "navd" in named else None


def with_unit(field: Field, headers: list[str]) -> str | None:
    """The header that is the field's name or label, in any unit."""
    stems = {name.rpartition("_")[0] for name in (field.name, *field.aliases)} | {key(field.label.partition("(")[0])}
    if "elevation" in field.label:
        stems |= {f"{stem}_{word}" for stem in stems for word in ("elevation", "elev", "el")}
    if field.name == "rate_inhr":
        stems.add("infiltration_rate")
    return next((each for each in headers if (found := _split(field, each)) and found[0] in stems), None)


def factor(field: Field, header: str) -> float:
    found = _split(field, header)
    return found[1] if found else 1


# The units that a mapping may name, by how the name of our field ends. The first is the field's own.
_CHOICES: dict[str, dict[str, float]] = {
    "ft": {"ft": 1, "in": 1 / 12, "m": FT_PER_M, "cm": FT_PER_M / 100, "mm": FT_PER_M / 1000},
    "in": {"in": 1, "ft": 12, "m": 1 / 0.0254, "cm": 1 / 2.54, "mm": 1 / 25.4},
    "min": {"min": 1, "h": 60},
    "inhr": {"in/h": 1, "cm/h": 1 / 2.54, "mm/h": 1 / 25.4, "in/day": 1 / 24, "ft/day": 1 / 2},
    "sqft": {"sq ft": 1, "sq m": FT_PER_M**2, "ac": SQFT_PER_ACRE},
}


def unit_choices(field: Field) -> dict[str, float]:
    """Each unit, in the field's own."""
    return _CHOICES.get(field.name.rpartition("_")[2], {}) if field.kind is Kind.NUMBER else {}
