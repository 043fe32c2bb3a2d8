"""The approved plan and the survey as two studies in one frame."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...base.progress import Progress
from ...drainage.basins import BASIN_KINDS, Basin
from ...errors import ReviewError
from ...inputs.formats.submittal import open_submittal
from ...inputs.layer import Feature, Layer
from ...inputs.needs import Unavailable
from ...inputs.request import Request
from ...inputs.site import Site
from ...inputs.spec import ORDINANCES
from ...inputs.values import key
from ...land.geometry.changes import Change, changes
from ...report import names
from ...report.approved import Approved
from ...rules.packs.pack import Pack
from ...rules.standards import choose_pack
from ...rules.study import Study

# What no survey measures, and so the approved plan may lend.
_LENT = ("name", "kind", "rate_inhr")


@dataclass
class Studies:
    approved: Approved
    plan: Study
    survey: Study
    has_practices: bool

    @cached_property
    def practice_changes(self) -> list[Change]:
        def lasting(study: Study) -> dict[str, Layer]:
            layer = study.site.layer("PRACTICES")
            kept = layer.take([row for row, each in enumerate(layer) if each["kind"] != "stockpile"])
            return {"SITE": self.plan.site.layer("SITE"), "PRACTICES": kept}

        return changes(lasting(self.plan), lasting(self.survey), True) if self.has_practices else []

    def surveyed_name(self, name: str) -> str:
        """A survey may call a practice something else, and is then followed by its place."""
        if self.has_practices and any(key(each.label) == key(name) for each in self.survey.site.layer("PRACTICES")):
            return key(name)
        pairs = ((each.old, each.new) for each in self.practice_changes)
        return key(next((new.label for old, new in pairs if old and new and old.label == name), name))

    def lend_practices(self) -> None:
        """An approved outline may say where to look on a surveyed surface. It lends no elevation."""
        own = self.survey.terrain.practices if self.has_practices else []
        lent = {self.surveyed_name(each.label): each for each in self.plan.practices}
        found = []
        for each in own:
            old = lent.get(key(each.label))
            filled = {name: old[name] for name in _LENT[1:] if old and each[name] is None}
            found.append(replace(each, values={**each.values, **filled}))
        for name, old in lent.items():
            if all(key(each.label) != name for each in own):
                found.append(Feature(old.layer, old.id, old.geometry, {field: old[field] for field in _LENT}))
        self.survey.terrain.completed_practices = found

    @cached_property
    def basin_names(self) -> list[str]:
        """With those that only the applicant's model had."""
        drawn = (each.label for each in self.plan.practices if each["kind"] in BASIN_KINDS)
        return list(dict.fromkeys([*(row["name"] for row in self.approved.rows("basins")), *drawn]))

    def planned(self, name: str) -> Basin:
        """It has no pond where its design came from a surface or a model, which plan.gpkg does not hold."""
        basins = [] if isinstance(self.plan.routing.basins, Unavailable) else self.plan.routing.basins
        return next((each for each in basins if each.name == name), Basin(name, None))

    def built(self, name: str) -> Basin:
        if isinstance(basins := self.survey.routing.basins, Unavailable):
            return Basin(name, None, problem=str(basins))
        found = [each for each in basins if key(each.name) == self.surveyed_name(name)]
        return replace(found[0], name=name) if len(found) == 1 else Basin(name, None)

    def devices(self, name: str) -> tuple[list[Feature], list[Feature]]:
        """A basin's rows, as approved and as surveyed."""
        old, new = (
            [row for row in study.site.layer("OUTLET_DEVICES") if key(row["practice"] or "") == own]
            for study, own in ((self.plan, key(name)), (self.survey, self.surveyed_name(name)))
        )
        return old, new

    def doubts(self, *layers: str) -> list[str]:
        """Of a whole layer of the survey."""
        return [each.text for each in self.survey.site.notes.doubts(*layers) if not each.features]

    def close(self) -> None:
        self.plan.site.close()
        self.survey.site.close()


def unsurveyed(basin: Basin) -> str:
    """Why a basin of the survey has no pond."""
    wanted = " or ".join(each.for_applicant for each in basin.needs) or basin.name
    return basin.problem or f"The survey does not give {wanted}."


def _pack(approved: Approved, rule_pack: str | None) -> Pack:
    ordinance = approved.document["ordinance"]
    if not rule_pack and ordinance not in ORDINANCES:
        raise ReviewError(f"The plan was reviewed under the rule pack {ordinance}. Give that file as RULE_PACK.")
    pack = choose_pack(rule_pack, ordinance)
    if pack.id != ordinance:
        raise ReviewError(
            f"RULE_PACK is {pack.id}, but the plan was reviewed under {ordinance}. Give that one, or none."
        )
    return pack


def open_studies(approved: Approved, request: Request, progress: Progress) -> Studies:
    if not (request.submittal or request.layers or request.rasters):
        raise ReviewError("Give the as-built survey as SUBMITTAL, or as its layers and PROPOSED_DEM.")
    path, pack = approved.folder / names.PLAN, _pack(approved, request.setting("rule_pack"))
    sources = open_submittal(path)[0]

    def borrowing(*layers: str) -> Site:
        lent = {name: sources[name] for name in layers if name in sources}
        fields = {pair: theirs for pair, theirs in request.mappings.fields.items() if pair[0] not in lent}
        return Site(replace(request, layers=request.layers | lent, mappings=replace(request.mappings, fields=fields)))

    site = borrowing("SITE")
    if not (has_practices := site.has("PRACTICES")):
        site = borrowing("SITE", "PRACTICES")
    plan = Site(Request(submittal=path, settings=approved.options))
    studies = Studies(approved, Study(plan, pack, progress), Study(site, pack, progress), has_practices)
    studies.lend_practices()
    return studies
