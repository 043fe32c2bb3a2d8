"""What the standards of site drainage share: how high a basin's water stands."""

import math
from collections import ChainMap
from dataclasses import dataclass

import shapely

from ...base.units import rounded
from ...drainage.design import Design
from ...drainage.network import Kind, Place
from ...inputs.facts import Quantity
from ...inputs.layer import Feature
from ...inputs.needs import Need, Needs
from ...land.geometry import shapes
from ..packs.conditions import Condition, Truth, evaluate, with_practice
from ..phrases import Phrase, Reason
from ..study import Study

_THEIRS = Phrase("the water in {practice.label} rises to the applicant's {level:.2f}, which we could not route")


@dataclass(frozen=True)
class HighWater:
    practice: Feature
    covered: Truth
    routed_ft: float | None
    given_ft: float | None
    # What would show that the water stands no higher.
    needs: Needs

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
        graded = study.terrain.graded_basin(self.practice.geometry)
        return graded.pool(level_ft) if graded else shapes.EMPTY


def high_water(study: Study, practice: Feature, condition: Condition, storm: str) -> HighWater:
    """A basin is as deep as the greatest depth that the plan's figures, or our routing, give it."""
    basin, given_ft, routed_ft, needs = study.routing.basin_of(practice), practice["high_water_ft"], None, Needs()
    pond = basin.pond if basin else None
    design = study.routing.design if pond else None
    if basin and isinstance(design, Design):
        place = Place(Kind.BASIN, basin.name)
        if found := design.in_storm(basin, design.storm(storm)):
            routed_ft = rounded(min(found.peak_ft, found.pond.last_stage_ft), "ft")
            needs = design.past_stages(found.storm, place)
        elif study.scenario.changes:  # the applicant's level cannot stand in for one that our evidence takes away
            needs = design.needs(place)
    elif basin and study.scenario.changes:
        needs = tuple(need for need in basin.needs if not need.input)
    bottom_ft = min(filter(None, (practice["bottom_ft"], pond and pond.bottom_ft)), default=None)
    levels_ft = [routed_ft, given_ft, practice["normal_water_ft"], pond and pond.lowest_outlet_ft]
    depths_ft = [practice["depth_ft"], *(level - bottom_ft for level in levels_ft if level and bottom_ft)]
    facts = with_practice(study.facts, practice)
    if depth_ft := rounded(max(filter(None, depths_ft), default=0), "ft"):
        most_ft = depth_ft if practice["depth_ft"] or (routed_ft and not needs) else math.inf
        depth = Quantity.between(depth_ft, most_ft, Need("PRACTICES", "depth_ft"))
        facts = ChainMap({"practice_depth_ft": depth}, facts)  # type: ignore[arg-type]
    return HighWater(practice, evaluate(condition, facts), routed_ft, given_ft, needs)


def high_waters(study: Study, condition: Condition, storm: str) -> list[HighWater]:
    """Of the practices that a rule may cover."""
    found = (high_water(study, each, condition, storm) for each in study.practices_under(None))
    return [each for each in found if each.covered.holds is not False]
