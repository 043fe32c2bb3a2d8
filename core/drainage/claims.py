"""The figures that the applicant states, in CLAIMS or in the fields of their layers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..inputs.layer import Feature
from ..inputs.site import Site
from ..inputs.values import key
from .basins import FROM_GROUND, Basin
from .method import Storm
from .runoff import Catchment

AREA, CN, TC, PEAK, LEVEL, STORAGE = "area_ac", "cn", "tc_min", "peak_cfs", "peak_elevation_ft", "storage_cuft"
_YEARS = re.compile(r"(\d+)_?(?:y|yr|year)?(?:_24_?(?:h|hr|hour))?(?:_storm)?")


@dataclass(frozen=True)
class Claim:
    subject: str
    figure: str | None
    value: float | None
    # The row or field that states it.
    source: str
    condition: str | None = None
    storm: str | None = None
    practice: Feature | None = None


def storm_named(name: str, storms: Sequence[Storm]) -> Storm | None:
    """Models write the 100-year storm as 100-yr, 100YR or 100."""

    def plain(text: str) -> str:
        return years[1] if (years := _YEARS.fullmatch(key(text))) else key(text)

    return next((each for each in storms if plain(each.name) == plain(name)), None)


def tabled(site: Site) -> Iterator[Claim]:
    for row in site.layer("CLAIMS"):
        source = f"CLAIMS row {row.id}"
        yield Claim(row["subject"] or "", row["figure"], row["value"], source, row["condition"], row["storm"])


def of_areas(catchments: Sequence[Catchment], layer: str) -> Iterator[Claim]:
    for each in catchments:
        shed, condition = each.shed, each.condition
        for figure, value in ((CN, shed.given_cn(condition)), (TC, shed.given_tc_min(condition))):
            if value is not None:
                yield Claim(shed.name, figure, value, layer, condition)


def high_waters(practices: Sequence[Feature], storm: str) -> Iterator[Claim]:
    for each in practices:
        if each["high_water_ft"] is not None and each["kind"] != "stockpile":
            yield Claim(each.label, LEVEL, each["high_water_ft"], "PRACTICES.high_water_ft", "proposed", storm, each)


def usable_ft(basin: Basin) -> tuple[float, float] | None:
    """The levels between which a basin stores a storm. The ground shows nothing above where it spills."""
    if (pond := basin.pond) is None:
        return None
    graded_ft = basin.graded.spill_ft if basin.graded and is_open_and_graded(basin) else None
    return pond.start_ft, min(each for each in (pond.last_stage_ft, basin.top_ft, graded_ft) if each is not None)


def is_open_and_graded(basin: Basin) -> bool:
    """The ground does not show what stone or a buried chamber holds."""
    is_shown = basin.graded and not basin.has_doubtful_ground
    return bool(is_shown and basin.pond and min(min(part.voids) for part in basin.pond.parts) == 1)


def of_stages(basins: Sequence[Basin]) -> Iterator[Claim]:
    """A table of stages claims a storage, which only the graded ground can check."""
    for each in basins:
        if each.pond and each.storage_from != FROM_GROUND and is_open_and_graded(each) and (span := usable_ft(each)):
            cuft = each.pond.held_cuft(span[1]) - each.pond.held_cuft(span[0])
            yield Claim(each.name, STORAGE, round(cuft), each.storage_from, "proposed")
