"""Land that grading moves from one subwatershed to another."""

from dataclasses import dataclass

import shapely

from ...base.units import SQFT_PER_ACRE
from ...inputs.facts import Facts
from ...inputs.needs import WHOLE_SURFACE, WIDER_DEM, Need
from ...land.geometry import shapes
from ..phrases import LOWER_BOUND, TEXT, Phrase
from ..standard import Standard
from ..study import Study, available
from ..verdicts import Status, Verdict, not_checked

_NOISE_CELLS = 1.5
_ALL_OUTLETS = Need(
    "OUTLETS", words="OUTLETS that drain all of the work, or none", plain_words="every point of discharge"
)

_NONE = Phrase("Grading moves no land from one subwatershed to another.")
_MOVE = Phrase("{sqft:acres} from {source} to {target}")
_MOVES = Phrase("Grading moves {moves:list4}.", "The grading changes where {sqft:acres} drain.")


@dataclass(frozen=True)
class Redirected:
    moves: list[tuple[str, str, shapely.Geometry]]
    truncated: bool
    # The work that was not compared, as a surface or the outlets leave it out.
    needs: list[Need]


@dataclass(frozen=True, kw_only=True)
class WatershedBoundaries(Standard[Redirected]):
    """Grading keeps the natural divides. Any land that it redirects goes to the engineer."""

    type_name = "watershed_boundaries"
    kind, section = "runoff", "Runoff and sediment"
    reads = ("DEM", "PROPOSED_DEM", "CULVERTS", "OUTLETS")

    def measure(self, study: Study) -> Redirected:
        after, before, site = available(study.graded_drainage), available(study.drainage), study.site
        needs = [] if available(study.earthwork).is_whole else [WHOLE_SURFACE]
        work = study.metrics.land.disturbed if site.has("DISTURBANCE") else site.boundary
        for drainage in (before, after):
            left_out = work.intersection(site.boundary).difference(
                shapes.union(shed.shape for shed in drainage.subwatersheds)
            )
            if not left_out.buffer(-_NOISE_CELLS * site.surface("DEM").cell_ft, quad_segs=1).is_empty:
                needs.append(_ALL_OUTLETS if len(site.layer("OUTLETS")) else WIDER_DEM)
        return Redirected(after.moved, before.truncated, needs)

    def judge(self, measured: Redirected, facts: Facts) -> list[Verdict]:
        place, bound = (
            shapes.union(shape for *_, shape in measured.moves),
            [LOWER_BOUND()] if measured.truncated else [],
        )
        acres = round(place.area / SQFT_PER_ACRE, 2)
        if not measured.moves and measured.needs:
            return [not_checked(self, measured.needs)]
        if not measured.moves:
            return [Verdict(self, Status.MET, [_NONE(), *bound], measured=acres, unit="ac")]
        moves = [
            _MOVE(sqft=shape.area, source=source, target=target)
            for source, target, shape in sorted(measured.moves, key=lambda move: -move[2].area)
        ]
        reasons = [_MOVES(moves=moves, sqft=place.area), TEXT(text=self.text), *bound]
        return [Verdict(self, Status.NEEDS_DECISION, reasons, measured=acres, unit="ac", place=place)]
