"""The survey and the approved plan, opened in one frame."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...base.progress import Progress
from ...errors import ReviewError
from ...inputs.formats.submittal import open_submittal
from ...inputs.layer import Layer
from ...inputs.mappings import Mappings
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


@dataclass
class Survey:
    approved: Approved
    # Each of these two holds only its own layers, and none of the village's.
    plan: Study
    site: Site
    # The approved plan with this run's surfaces, rain record and village layers, of which a review keeps no copy.
    whole_request: Request

    @cached_property
    def practice_changes(self) -> list[Change]:
        def permanent(site: Site) -> dict[str, Layer]:
            kept = [each for each in site.layer("PRACTICES") if each["kind"] != "stockpile"]
            return {"SITE": self.plan.site.layer("SITE"), "PRACTICES": Layer.of("PRACTICES", kept)}

        return changes(permanent(self.plan.site), permanent(self.site), True) if self.site.has("PRACTICES") else []

    def surveyed_name(self, name: str) -> str:
        """A survey may call a practice something else, and is then followed by its place."""
        if any(key(each.label) == key(name) for each in self.site.layer("PRACTICES")):
            return key(name)
        pairs = ((each.old, each.new) for each in self.practice_changes)
        return key(next((new.label for old, new in pairs if old and new and old.label == name), name))

    def close(self) -> None:
        self.plan.site.close()
        self.site.close()


def doubts_of(site: Site, *layers: str) -> list[str]:
    """Those that are about a whole layer."""
    return [each.text for each in site.notes.doubts(*layers) if not each.features]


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


def open_survey(approved: Approved, request: Request, progress: Progress) -> Survey:
    if not (request.submittal or request.layers or "PROPOSED_DEM" in request.rasters):
        raise ReviewError("Give the as-built survey as SUBMITTAL, or as its layers and PROPOSED_DEM.")
    path, pack = approved.folder / names.PLAN, _pack(approved, request.setting("rule_pack"))
    layers = request.layers | {"SITE": open_submittal(path)[0]["SITE"]}
    fields = {pair: theirs for pair, theirs in request.mappings.fields.items() if pair[0] != "SITE"}
    mappings = replace(request.mappings, fields=fields)
    site = Site(replace(request, layers=layers, mappings=mappings, base_layers={}, base_rasters={}))
    settings = approved.options | {name: each for name, each in request.settings.items() if name != "none_present"}
    whole = replace(request, submittal=path, layers={}, rasters=site.rasters, settings=settings, mappings=Mappings())
    return Survey(
        approved, Study(Site(Request(submittal=path, settings=approved.options)), pack, progress), site, whole
    )
