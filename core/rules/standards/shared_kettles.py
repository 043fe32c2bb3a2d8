"""Practices in a kettle that reaches past the lot line."""

from dataclasses import dataclass, replace

import shapely

from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import WIDER_DEM, Need, Needs
from ...land.geometry import shapes
from ..phrases import TEXT, Phrase
from ..standard import Standard, no_practice
from ..study import Study, available
from ..verdicts import Status, Verdict, on_practice

# A strip this many cells from side to middle is the DEM's own roughness.
_NOISE_CELLS = 1
# A kettle that the DEM's edge cuts seems to drain, so the ground must be known this far round a practice.
_SEEN_FT = 100

_SHARED = Phrase(
    "{name} lies in a kettle that is shared with a neighbor: when full, it floods {sqft:area} off the site."
)
_NONE = Phrase("No practice lies in a kettle that reaches past the lot line.")


@dataclass(frozen=True)
class Placed:
    practice: Feature
    # What its kettles flood off the site.
    beyond: shapely.Geometry
    needs: Needs


@dataclass(frozen=True, kw_only=True)
class SharedKettles(Standard[list[Placed]]):
    """A practice that lies in a kettle of the existing ground goes to the engineer, if the kettle reaches past the lot
    line. `text` ends that finding."""

    type_name = "shared_kettles"
    kind, section = "runoff", "Runoff and sediment"
    reads = ("PRACTICES", "SITE", "DEM", "CULVERTS")

    def measure(self, study: Study) -> list[Placed]:
        study.require("PRACTICES")
        if not (practices := [each for each in study.practices if each["kind"] != "stockpile"]):
            return []
        kettles, site = available(study.drainage).kettles, study.site
        dem, found = site.surface("DEM"), []
        needs = [
            *([] if study.kettle_runoff_in else [Need("KETTLE_RUNOFF_IN")]),
            *([] if dem.z_ft else [Need("Z_UNIT")]),
        ]
        for practice in practices:
            pools = shapes.union(each.pool for each in kettles if each.pool.intersects(practice.geometry))
            beyond = shapes.polygonal(pools.difference(site.boundary))
            is_noise = beyond.buffer(-_NOISE_CELLS * dem.cell_ft, quad_segs=1).is_empty
            unseen = [] if dem.outline().covers(practice.geometry.buffer(_SEEN_FT)) else [WIDER_DEM]
            if not practice.geometry.intersects(site.boundary):  # kettles are found only where the site's water goes
                unseen.append(Need("SITE", words="a SITE that takes in every practice"))
            found.append(Placed(practice, shapes.EMPTY if is_noise else beyond, (*needs, *unseen)))
        return found

    def judge(self, measured: list[Placed], facts: Facts) -> list[Verdict]:
        if not measured:
            return no_practice(self)
        verdicts = []
        for each in measured:
            start = on_practice(self, each.practice)
            if not each.beyond.is_empty:
                reasons = [_SHARED(name=each.practice.label, sqft=each.beyond.area), TEXT(text=self.text)]
                start = replace(start, place=shapes.union([each.practice.geometry, each.beyond]))
                verdicts.append(start.gives(Status.NEEDS_DECISION, *reasons))
            elif each.needs:
                verdicts.append(start.wanting(each.needs))
        return verdicts or [Verdict(self, Status.NOT_APPLICABLE, [_NONE()])]
