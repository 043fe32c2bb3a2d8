"""A depth of rain over some area, to be held on the site."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...base.entries import Mark, WrongKey
from ...base.units import rounded
from ...drainage.basins import Basin
from ...drainage.design import Design
from ...drainage.network import Kind, Place
from ...hydrology.devices import opens_at_ft
from ...inputs.facts import QUANTITIES
from ...inputs.needs import Unavailable, inputs
from ...land.geometry.practices import may_infiltrate
from ..checks import Check, at_least, none_of
from ..packs.conditions import quantity
from ..phrases import Phrase, Request, rule_text
from ..standard import Standard
from ..study import Study

_VOLUME = Phrase("Hold at least {cuft:cu ft}: {depth:g} in over {sqft:area} ({what}).")
_NO_AREA = Phrase("The project has no such area ({what}).")
_HELD = Phrase("The infiltration practices hold {cuft:cu ft} under their overflows.")
_OTHERS = Request(
    "Decide whether other storage, such as engineered soil, a pond or a green roof, makes up the rest.",
    "Show what holds the rest.",
)
_UNFED = Request("Nothing is known to drain to {names:list}.", "Show which areas drain to {names:list}.")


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
class CaptureVolume(Standard[None]):
    """Practices must hold a depth of rain over a measured area. The finding's `limit` is that volume, in cu ft,
    and `measured` is what the infiltration practices hold under their overflows."""

    type_name = "capture_volume"
    kind, section = "runoff", "Runoff and sediment"

    depth_in: Annotated[float, "the depth", Mark.POSITIVE]
    over: Annotated[str, "the area, such as `impervious_proposed_sqft`", Mark.QUANTITY]

    def check(self) -> None:
        if QUANTITIES.get(self.over, ("", ""))[1] != "sq ft":
            raise WrongKey("over", "must be a measured fact in sq ft, such as impervious_proposed_sqft")

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        area, what = quantity(study.facts, self.over), QUANTITIES[self.over][0].lower()
        if area.value is None or area.low != area.high:
            raise Unavailable("The area is not known.", *area.needs)
        if not area.value:
            yield self.whole.absent(_NO_AREA(what=what))
            return
        cuft, basins, design = (
            rounded(area.value * self.depth_in / 12, "cu ft"),
            study.routing.basins,
            study.routing.design,
        )
        check = Check(self, [_VOLUME(cuft=cuft, depth=self.depth_in, sqft=area.value, what=what)])
        check = check.having(area_sqft=rounded(area.value, "sq ft")).showing(None, cuft, "cu ft")
        needs = basins.needs if isinstance(basins, Unavailable) else inputs(study.site.lacking("PRACTICES"))
        green = [] if isinstance(basins, Unavailable) else basins
        green = [each for each in green if each.practice and may_infiltrate([each.practice])]
        needs += tuple(need for each in green for need in each.needs)
        if (held_cuft := rounded(sum(map(_held_cuft, green)), "cu ft")) < cuft and needs:
            yield check.having(is_target=True).saying(rule_text(self)).wanting(needs)
            return
        practices = [each for each in study.practices if each["kind"] != "stockpile"]
        has_more = len(practices) > len(green) or any(each["media_depth_ft"] for each in practices)
        enough = at_least(held_cuft, cuft, _OTHERS() if has_more else rule_text(self)).discretionary(has_more)
        unfed = []
        if isinstance(design, Design) and any(each.target.kind is Kind.BASIN for each in design.proposed.links):
            unfed = [each.name for each in green if not design.areas(design.proposed, Place(Kind.BASIN, each.name))]
        check = check.having(measured=held_cuft).saying(_HELD(cuft=held_cuft))
        yield check.comparing(enough, none_of(unfed, _UNFED(names=unfed)).discretionary())
