"""The soil between an infiltration practice and groundwater or bedrock."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from ...base.entries import WrongKey
from ...base.units import rounded
from ...inputs.facts import Facts
from ...inputs.layer import Feature
from ...inputs.needs import Need
from ...land.geometry.borings import ELEVATIONS, Boring, read_boring
from ...land.geometry.practices import may_infiltrate
from ..packs.conditions import Condition, evaluate, with_practice
from ..phrases import Phrase
from ..standard import NO_INFILTRATION, Standard
from ..study import Study
from ..verdicts import Status, Verdict, on_practice

_COARSE = ("gravel", "coarse_sand")
# These may have too few fines to filter. Every finer USDA texture has more than 20%.
_UNPROVEN = (*_COARSE, "sand", "loamy_sand", "muck")

_NONE_REQUIRED = Phrase("None is required for {what}.")
_GAP = Phrase("Its bottom is {gap:ft} {side} {what} in {boring.label}; {needed}.")
_ROW_NEEDS = Phrase("it needs {limit:g} ft, for {row.title}")
_ROWS_NEED = Phrase("it needs {least:g} to {most:g} ft, depending on {needs:needs}", "{short}")
_ROW_SHORT = Phrase("{row.title} ({row.min_ft:g} ft required)")
_SHORT_IF = Phrase(
    "that is too little if it serves {rows:or}. State what drains to it, and raise its bottom if it falls short"
)
_SHORT = Phrase("it needs at least {least:g} ft")
_ALSO = Phrase("This also needs {needs:needs}.", "Please supply {needs:needs}.")
_RAISE = Phrase("", "Raise its bottom, or move it.")
_NO_FILTER = Phrase(
    "{boring.label} shows no filtering layer.", "Provide a filtering layer under it; {boring.label} shows none."
)
_TOO_COARSE = Phrase("It must lie on soil finer than coarse sand, and {boring.label} shows {texture}.")
_DOUBTFUL_FILTER = Phrase(
    "It also needs a filtering layer, and {boring.label} shows {texture}. Decide whether that will serve.",
    "Show a filtering layer under it; {boring.label} shows {texture}.",
)
_THICK_ENOUGH = Phrase("the {texture} in {boring.label} is thick enough to be a filtering layer")
_FROM_DEM = Phrase("depths in {boring.label} are from the DEM's ground")
_SPEAKS_FOR = Phrase("{boring.label}, {gap:ft} away, speaks for the ground under it")


@dataclass(frozen=True, kw_only=True)
class SeparationRow(Condition):
    """A row of the table, with the practices that it is for."""

    title: Annotated[str, "the row in words; an extending pack merges rows by it"]
    id: Annotated[str, "tells apart two rows of one title"] = ""
    min_ft: Annotated[float, "the separation; 0 for none"]
    soil: Annotated[
        Literal["filtering_layer", "finer_than_coarse_sand"] | None, "what must lie under the practice too"
    ] = None


@dataclass(frozen=True)
class Ground:
    """A practice, and the borings in it or else the nearest."""

    practice: Feature
    borings: list[Boring]
    needs: list[Need]


def _on_soil(start: Verdict, row: SeparationRow, boring: Feature) -> Verdict:
    """The verdict if the soil were all that counted."""
    texture, stated = boring["texture"], boring["filtering_layer"]
    words = texture and texture.replace("_", " ")
    if row.soil is None or (stated == "yes" and texture not in _COARSE):
        return start.gives(Status.MET)
    if row.soil == "filtering_layer" and stated == "no":
        return start.gives(Status.NOT_MET, _NO_FILTER(boring=boring))
    need = Need("BORINGS", "filtering_layer" if row.soil == "filtering_layer" else "texture")
    if texture is None:
        return start.gives(Status.NOT_CHECKED, _ALSO(needs=[need]), needs=[need])
    if row.soil == "finer_than_coarse_sand":
        too_coarse = start.gives(Status.NEEDS_DECISION, _TOO_COARSE(boring=boring, texture=words))
        return too_coarse if texture in _COARSE else start.gives(Status.MET)
    if texture in _UNPROVEN:
        return start.gives(Status.NEEDS_DECISION, _DOUBTFUL_FILTER(boring=boring, texture=words), needs=[need])
    return replace(start, assumed=[*start.assumed, _THICK_ENOUGH(texture=words, boring=boring)]).gives(Status.MET)


@dataclass(frozen=True, kw_only=True)
class Separation(Standard[list[Ground]]):
    """An infiltration practice's bottom keeps its height over groundwater and bedrock, as the borings show them."""

    type_name = "separation"
    kind, section = "infiltration", "Infiltration"
    reads = ("PRACTICES", "BORINGS")

    boring_within_ft: Annotated[float, "how near a boring must be to speak for a practice"]
    rows: Annotated[tuple[SeparationRow, ...], "the table; the first row that fits applies"]

    def check(self) -> None:
        if not self.rows:
            raise WrongKey("rows", "needs at least one row")

    def measure(self, study: Study) -> list[Ground]:
        study.require("PRACTICES")
        site, found = study.site, []
        borings = site.layer("BORINGS", site.footprint, self.boring_within_ft)
        for practice in may_infiltrate(study.practices):
            near = borings.near(practice.geometry, self.boring_within_ft)
            gaps = [(round(each.geometry.distance(practice.geometry), 2), each) for each in near]
            nearest = [read_boring(site, each) for gap_ft, each in gaps if gap_ft == min(gap for gap, _ in gaps)]
            needs = [need for each in nearest for need in each.needs]
            if not nearest:
                words = f"a boring within {self.boring_within_ft:g} ft" if site.has("BORINGS") else ""
                needs.append(Need("BORINGS", words=words))
            found.append(Ground(practice, nearest, needs))
        return found

    def _rows_for(self, facts: Facts) -> tuple[list[SeparationRow], list[Need]]:
        """The rows that may be the first to fit, and what would tell which is."""
        rows, needs = [], list[Need]()
        for row in self.rows:
            truth = evaluate(row, facts)
            needs += truth.needs
            if truth.holds is not False:
                rows.append(row)
            if truth.holds:
                break
        return rows, needs

    def _judge_one(self, ground: Ground, facts: Facts) -> Verdict:
        practice, start = ground.practice, on_practice(self, ground.practice)
        rows, unsure = self._rows_for(with_practice(facts, practice))
        least_ft, most_ft = min((row.min_ft for row in rows), default=0), max((row.min_ft for row in rows), default=0)
        if not most_ft:
            return start.gives(Status.NOT_APPLICABLE, _NONE_REQUIRED(what=rows[0].title if rows else "this practice"))
        start = replace(start, limit=most_ft, unit="ft", fields=[ELEVATIONS])
        levels = [
            (level_ft, what, each.feature) for each in ground.borings for what, level_ft in each.levels_ft.items()
        ]
        if practice["bottom_ft"] is None:
            return start.wanting([*ground.needs, Need("PRACTICES", "bottom_ft")])
        if not levels:
            return start.wanting(ground.needs)
        level_ft, what, boring = max(levels, key=lambda each: each[:2])
        gap_ft, away_ft = rounded(practice["bottom_ft"] - level_ft, "ft"), boring.geometry.distance(practice.geometry)
        short = [_ROW_SHORT(row=row) for row in rows if row.min_ft > gap_ft]
        told = _SHORT(least=least_ft) if gap_ft < least_ft else _SHORT_IF(rows=short) if short else "that is enough"
        needed = (
            _ROW_NEEDS(row=rows[0], limit=most_ft)
            if least_ft == most_ft
            else _ROWS_NEED(least=least_ft, most=most_ft, needs=unsure, short=told)
        )
        start = replace(
            start,
            reasons=[
                _GAP(gap=abs(gap_ft), side="above" if gap_ft >= 0 else "below", what=what, boring=boring, needed=needed)
            ],
            measured=gap_ft,
            features=[practice, boring, *(each.feature for each in ground.borings)],
            assumed=[
                *([_SPEAKS_FOR(boring=boring, gap=away_ft)] if away_ft else []),
                *(_FROM_DEM(boring=each.feature) for each in ground.borings if each.rests_on_dem),
            ],
        )
        soils = [_on_soil(start, row, each.feature) for row in rows for each in ground.borings]
        verdict = min(soils, key=lambda each: list(Status).index(each.status))
        if gap_ft < least_ft:
            return replace(verdict, needs=()).gives(Status.NOT_MET, _RAISE())
        if gap_ft < most_ft or (unsure and verdict.status is Status.NOT_MET):
            return verdict.gives(Status.NEEDS_DECISION, needs=unsure)
        if ground.needs and verdict.status in (Status.MET, Status.NOT_CHECKED):
            return verdict.gives(Status.NOT_CHECKED, _ALSO(needs=ground.needs), needs=ground.needs)
        return verdict

    def judge(self, measured: list[Ground], facts: Facts) -> list[Verdict]:
        verdicts = [self._judge_one(ground, facts) for ground in measured]
        return verdicts or [Verdict(self, Status.NOT_APPLICABLE, [NO_INFILTRATION()])]
