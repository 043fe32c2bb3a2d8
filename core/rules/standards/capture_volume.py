"""A depth of rain over some area, to be held on the site."""

from dataclasses import dataclass, replace
from typing import Annotated

from ...base.entries import Mark, WrongKey
from ...base.units import rounded
from ...drainage.basins import Basin
from ...drainage.network import Kind, Place
from ...hydrology.devices import opens_at_ft
from ...inputs.facts import QUANTITIES, Facts, Quantity
from ...inputs.needs import Need, Needs, Unavailable
from ...land.geometry.practices import INFILTRATING
from ..packs.conditions import quantity
from ..phrases import TEXT, Phrase
from ..standard import Standard
from ..study import Study
from ..verdicts import Status, Verdict, not_checked

_VOLUME = Phrase("Hold at least {cuft:cu ft}: {depth:g} in over {sqft:area} ({what}).")
_NO_AREA = Phrase("The project has no such area ({what}).")
_HELD = Phrase("The infiltration practices hold {cuft:cu ft} under their overflows.")
_OTHERS = Phrase(
    "Decide whether other storage, such as engineered soil, a pond or a green roof, makes up the rest.",
    "Show what holds the rest.",
)
_UNFED = Phrase("Nothing is known to drain to {names:list}.", "Show which areas drain to {names:list}.")


@dataclass(frozen=True)
class Capture:
    area: Quantity
    held_cuft: float
    needs: Needs
    # Whether the plan has storage that was not counted.
    has_more: bool
    unfed: list[str]


def _held_cuft(basin: Basin) -> float:
    """Under the lowest outlet that is not an underdrain."""
    if (pond := basin.pond) is None:
        return 0
    stone = [level for part in pond.parts for level, voids in zip(part.elevations_ft, part.voids) if voids < 1]
    floor_ft = max((each for each in stone if each < pond.last_stage_ft), default=pond.bottom_ft)
    barrels = {each.through for each in pond.devices}
    opens_ft = [
        max(opens_at_ft(each, pond.devices), pond.bottom_ft) if each.invert_ft >= floor_ft else None
        for each in pond.devices
        if each.name not in barrels
    ]
    brim_ft = min([*(each for each in opens_ft if each is not None), basin.top_ft or pond.last_stage_ft])
    return max(pond.held_cuft(brim_ft) - pond.held_cuft(pond.start_ft), 0)


@dataclass(frozen=True, kw_only=True)
class CaptureVolume(Standard[Capture]):
    """Practices must hold a depth of rain over a measured area. The finding's `limit` is that volume, in cu ft,
    and `measured` is what the infiltration practices hold under their overflows."""

    type_name = "capture_volume"
    kind, section = "runoff", "Runoff and sediment"
    reads = ("IMPERVIOUS", "PRACTICES", "STAGE_AREAS", "OUTLET_DEVICES", "PROPOSED_DEM")

    depth_in: Annotated[float, "the depth", Mark.POSITIVE]
    over: Annotated[str, "the area, such as `impervious_proposed_sqft`", Mark.QUANTITY]

    def check(self) -> None:
        if QUANTITIES.get(self.over, ("", ""))[1] != "sq ft":
            raise WrongKey("over", "must be a measured fact in sq ft, such as impervious_proposed_sqft")

    def measure(self, study: Study) -> Capture:
        area, basins, design = quantity(study.all_facts, self.over), study.basins, study.design
        if isinstance(basins, Unavailable) or not study.site.has("PRACTICES"):
            return Capture(
                area, 0, basins.needs if isinstance(basins, Unavailable) else (Need("PRACTICES"),), False, []
            )
        green = [each for each in basins if each.practice and each.practice["kind"] in (*INFILTRATING, None)]
        practices = [each for each in study.practices if each["kind"] != "stockpile"]
        has_more = len(practices) > len(green) or any(each["media_depth_ft"] for each in practices)
        is_linked = not isinstance(design, Unavailable) and any(
            each.target.kind is Kind.BASIN for each in design.proposed.links
        )
        unfed = [
            each.name
            for each in green
            if is_linked
            and not isinstance(design, Unavailable)
            and not design.areas(design.proposed, Place(Kind.BASIN, each.name))
        ]
        return Capture(
            area, sum(map(_held_cuft, green)), tuple(need for each in green for need in each.needs), has_more, unfed
        )

    def judge(self, measured: Capture, facts: Facts) -> list[Verdict]:
        area = measured.area
        what = QUANTITIES[self.over][0].lower()
        if area.value is None or area.low != area.high:
            return [not_checked(self, area.needs)]
        if not area.value:
            return [Verdict(self, Status.NOT_APPLICABLE, [_NO_AREA(what=what)])]
        cuft = rounded(area.value * self.depth_in / 12, "cu ft")
        reasons = [_VOLUME(cuft=cuft, depth=self.depth_in, sqft=area.value, what=what)]
        sqft = rounded(area.value, "sq ft")
        start, held_cuft = (
            Verdict(self, Status.NOT_CHECKED, reasons, limit=cuft, unit="cu ft", area_sqft=sqft),
            rounded(measured.held_cuft, "cu ft"),
        )
        if measured.needs and held_cuft < cuft:
            return [
                replace(start, is_target=True).gives(Status.NOT_CHECKED, TEXT(text=self.text)).wanting(measured.needs)
            ]
        start = replace(start, measured=held_cuft, reasons=[*reasons, _HELD(cuft=held_cuft)])
        if held_cuft < cuft:
            return [
                start.gives(Status.NEEDS_DECISION, _OTHERS())
                if measured.has_more
                else start.gives(Status.NOT_MET, TEXT(text=self.text))
            ]
        return [
            start.gives(Status.NEEDS_DECISION, _UNFED(names=measured.unfed))
            if measured.unfed
            else start.gives(Status.MET)
        ]
