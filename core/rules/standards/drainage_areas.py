"""The applicant's drainage areas, against each other, the site and the ground."""

from dataclasses import dataclass

import shapely

from ...base.units import SQFT_PER_ACRE
from ...drainage.drawn_areas import AreaFault, area_faults
from ...drainage.runoff import CONDITIONS
from ...inputs.facts import Facts
from ...inputs.needs import WIDER_DEM, Need, Needs, NotSupplied, Unavailable
from ...land.geometry import shapes
from ..phrases import LOWER_BOUND, TEXT, Phrase
from ..standard import Standard
from ..study import Study, available
from ..verdicts import Status, Verdict, not_checked

# Less than this share of the land, or a strip this many cells from side to middle, is a difference in drawing.
_SLACK, _NOISE_CELLS = 0.02, 1.5
_DRAWING, _OFF_SITE = "as drawn", "off-site land"

_SOUND = Phrase("The existing and proposed areas cover the work, and do not overlap.")
_BARE = Phrase("{sqft:acres} of the work lie in no existing subwatershed.")
_MISSING = Phrase("No {condition} subwatershed is drawn.")
_IN = Phrase("{sqft:acres} out of the {condition} areas")
_LEFT_OUT = Phrase(
    "The ground leads off-site land onto the site, or into a kettle on it. The plan leaves {parts:list}."
)
_SEWERS = Phrase("A pipe or ditch that the DEM does not show may take that water elsewhere.", "")
_NONE_LEFT = Phrase("The areas take in the off-site land that the ground leads onto the site, but for slivers.")


@dataclass(frozen=True)
class Drawn:
    faults: list[AreaFault]
    missing: list[str]
    # The work that no existing area covers.
    bare: shapely.Geometry
    # By condition, the off-site land that drains in and is in no area.
    left_out: dict[str, shapely.Geometry]
    ground_needs: Needs


def _left_out(study: Study, drawn: dict[str, shapely.Geometry]) -> tuple[dict[str, shapely.Geometry], Needs]:
    site = study.site
    if isinstance(study.drainage, Unavailable):
        return {}, tuple(study.drainage.needs)
    from ...land.terrain.drainage import model_of_site
    from ...land.terrain.run_on import run_on

    found, needs, lands = {}, list[Need](), {}
    noise_ft = _NOISE_CELLS * site.surface("DEM").cell_ft
    for condition, areas in drawn.items():
        is_graded = condition == "proposed" and site.has("PROPOSED_DEM")
        if is_graded and isinstance(study.graded_drainage, Unavailable):
            needs += study.graded_drainage.needs
            continue
        if is_graded not in lands:
            lands[is_graded] = run_on(model_of_site(study.router(is_graded), site), site.boundary)
        land, is_cut_short = lands[is_graded]
        needs += [WIDER_DEM] if is_cut_short else []
        left = shapes.polygonal(land.difference(areas))
        left = shapes.union(
            each for each in shapely.get_parts(left) if not each.buffer(-noise_ft, quad_segs=1).is_empty
        )
        if left.area > _SLACK * areas.area:
            found[condition] = left
    return found, tuple(needs)


@dataclass(frozen=True, kw_only=True)
class DrainageAreas(Standard[Drawn]):
    """The applicant's subwatersheds, existing and proposed, cover the work once, and take in the off-site land that
    drains to the site. `text` ends a finding on off-site land."""

    type_name = "drainage_areas"
    kind, section = "runoff", "Runoff and sediment"
    reads = ("SUBWATERSHEDS", "SITE", "DISTURBANCE", "DEM", "PROPOSED_DEM", "CULVERTS")

    def measure(self, study: Study) -> Drawn:
        site, layer = study.site, study.site.layer("SUBWATERSHEDS")
        if not len(layer):
            raise NotSupplied("SUBWATERSHEDS")
        drawn = {name: own.union for name in CONDITIONS if len(own := layer.where("condition", name, None))}
        work = site.layer("DISTURBANCE").union.intersection(site.boundary) if site.has("DISTURBANCE") else site.boundary
        bare = shapes.polygonal(work.difference(drawn.get("existing", work)))
        return Drawn(
            area_faults(site, available(study.catchments)),
            [name for name in CONDITIONS if name not in drawn],
            bare if bare.area > _SLACK * work.area else shapes.EMPTY,
            *_left_out(study, drawn),
        )

    def _as_drawn(self, drawn: Drawn) -> Verdict:
        reasons = [TEXT(text=each.text) for each in drawn.faults]
        reasons += [] if drawn.bare.is_empty else [_BARE(sqft=drawn.bare.area)]
        place = shapes.union([drawn.bare, *(each.place for each in drawn.faults)]) if reasons else None
        layers = ("SUBWATERSHEDS", "SITE", "DISTURBANCE")
        verdict = Verdict(self, Status.NOT_CHECKED, reasons, subject=_DRAWING, place=place, layers=layers)
        missing = [_MISSING(condition=name) for name in drawn.missing]
        if reasons:
            return verdict.gives(Status.NEEDS_DECISION, *missing)
        if missing:
            needs = [
                Need("SUBWATERSHEDS", words=f"{name} SUBWATERSHEDS", plain_words=f"the {name} drainage areas")
                for name in drawn.missing
            ]
            return verdict.gives(Status.NOT_CHECKED, *missing).wanting(needs)
        return verdict.gives(Status.MET, _SOUND())

    def _off_site(self, drawn: Drawn) -> Verdict:
        if not drawn.left_out and drawn.ground_needs:
            return not_checked(self, drawn.ground_needs, _OFF_SITE)
        if not drawn.left_out:
            return Verdict(self, Status.MET, [_NONE_LEFT()], subject=_OFF_SITE)
        parts = [_IN(sqft=land.area, condition=name) for name, land in drawn.left_out.items()]
        bound = [LOWER_BOUND()] if WIDER_DEM in drawn.ground_needs else []
        return Verdict(
            self,
            Status.NEEDS_DECISION,
            [_LEFT_OUT(parts=parts), TEXT(text=self.text), _SEWERS(), *bound],
            subject=_OFF_SITE,
            measured=round(max(land.area for land in drawn.left_out.values()) / SQFT_PER_ACRE, 2),
            unit="ac",
            place=shapes.union(drawn.left_out.values()),
        )

    def judge(self, measured: Drawn, facts: Facts) -> list[Verdict]:
        return [self._as_drawn(measured), self._off_site(measured)]
