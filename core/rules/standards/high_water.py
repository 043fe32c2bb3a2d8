"""What the standards of site drainage share: how high a basin's water stands, and what puts routing in doubt."""

from collections import ChainMap
from dataclasses import dataclass

import shapely

from ...base.units import rounded
from ...drainage.basins import Basin
from ...drainage.design import Design
from ...drainage.discharges import Discharge
from ...drainage.method import Storm
from ...drainage.network import Kind, Place
from ...inputs.facts import Quantity
from ...inputs.layer import Feature
from ...inputs.needs import Need, Unavailable
from ...land.geometry import shapes
from ...land.geometry.borings import ELEVATIONS, doubted
from ..packs.conditions import Condition, Truth, evaluate, with_practice
from ..phrases import LOWER_BOUND, Phrase, Reason
from ..study import Study
from .routing_doubts import AtPoint, doubts_at

_TOO_FULL = Phrase("{each.basin.name} rises above its bank or its last stage, so its level and release are not known.")
_UNFED = Phrase("Nothing is known to drain to {basin.name}, upstream.")
_THEIRS = Phrase("the water in {practice.label} rises to the applicant's {level:.2f}, which we could not route")


def routing_doubts(study: Study, design: Design, place: Place, storm: Storm) -> list[Reason]:
    """Each keeps a flow or a level here from giving a pass, as it would a release rate."""
    areas, basins = design.areas(design.proposed, place), design.basins_above(place)
    routed = [found for each in basins if (found := design.in_storm(each, storm))]
    here = Discharge(place.name, (), (place,), shapes.union(each.shed.shape for each in areas))
    rain = study.hydrology and study.hydrology.distribution
    return [
        *(_TOO_FULL(each=each) for each in routed if each.overtops or each.is_past_stages),
        *(_UNFED(basin=each) for each in basins if each not in [one.basin for one in routed]),
        *([LOWER_BOUND()] if any(each.shed.truncated for each in areas) else []),
        *doubts_at(AtPoint(design, here, [], routed, (), (), study.site.option("distribution", rain) != rain)),
    ]


@dataclass(frozen=True)
class HighWater:
    practice: Feature
    covered: Truth
    routed_ft: float | None
    given_ft: float | None
    doubts: list[Reason]
    # What an implausible high_water_ft needs.
    needs: list[Need]

    @property
    def levels_ft(self) -> list[float]:
        """Lowest first."""
        return sorted(each for each in (self.routed_ft, self.given_ft) if each is not None)

    @property
    def assumed(self) -> list[Reason]:
        is_theirs = self.routed_ft is None and self.given_ft is not None
        return [_THEIRS(practice=self.practice, level=self.given_ft)] if is_theirs else []

    def pool(self, study: Study, level_ft: float) -> shapely.Geometry:
        """On the proposed ground; empty where that does not show it."""
        graded = study.graded_basin(self.practice)
        return graded.pool(level_ft) if graded else shapes.EMPTY


def basin_of(study: Study, practice: Feature) -> Basin | None:
    basins = [] if isinstance(study.basins, Unavailable) else study.basins
    return next((each for each in basins if each.practice is practice), None)


def _high_water(study: Study, practice: Feature, condition: Condition, storm: str) -> HighWater:
    basin, needs = basin_of(study, practice), doubted(study.site, practice, "high_water_ft")
    given_ft, routed_ft, doubts = None if needs else practice["high_water_ft"], None, []
    depths_ft = [practice["depth_ft"]] if practice["depth_ft"] else []
    if None not in (given_ft, practice["bottom_ft"]) and not doubted(study.site, practice, ELEVATIONS):
        depths_ft.append(given_ft - practice["bottom_ft"])
    design = study.design if basin and basin.pond else None
    if basin and isinstance(design, Design) and (found := design.in_storm(basin, design.storm(storm))):
        routed_ft = rounded(min(found.peak_ft, found.pond.last_stage_ft), "ft")
        doubts = routing_doubts(study, design, Place(Kind.BASIN, basin.name), found.storm)
        depths_ft.append(routed_ft - found.pond.bottom_ft)
    facts = with_practice(study.all_facts, practice)
    if depths_ft:
        depth_ft = rounded(max(depths_ft), "ft")
        is_least = (doubts or routed_ft is None) and not practice["depth_ft"]
        depth = (
            Quantity.between(depth_ft, float("inf"), Need("PRACTICES", "depth_ft"))
            if is_least
            else Quantity.exactly(depth_ft)
        )
        facts = ChainMap({"practice_depth_ft": depth}, facts)  # type: ignore[arg-type]
    return HighWater(practice, evaluate(condition, facts), routed_ft, given_ft, doubts, needs)


def high_waters(study: Study, condition: Condition, storm: str) -> list[HighWater]:
    """Of the practices that a rule may cover. Each is as deep as the greatest of its stated and routed depths."""
    found = (_high_water(study, each, condition, storm) for each in study.practices)
    return [each for each in found if each.covered.holds is not False]
