"""What the register knows for one paper, and the parts that papers share."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...entries import Rule
from ...errors import ReviewError
from ...inputs.values import key
from ...ordinances.pack import Pack
from ...ordinances.papers import Papers
from ...report.letter.sentences import long_date, section
from ...report.paper import Block, Heading, Item, Paragraph, Signature
from ..recording import Entry, history_before, project_named
from ..release import up_to
from ..store import Register, Row
from ..tables import FACILITIES


def headed(rule: Rule) -> str:
    return f"{rule.title} ({section(rule.citation)})."


@dataclass(frozen=True)
class Case:
    event: Row
    project: Row
    history: list[Row]
    # The one that the event names, or else all.
    facilities: list[Row]
    pack: Pack
    crs_wkt: str
    engineer: str

    @property
    def papers(self) -> Papers:
        return self.pack.papers or Papers()

    def last(self, *events: str) -> Row | None:
        """By the paper's own date."""
        found = [each for each in up_to(self.event["date"], self.history) if each.event in events]
        if not found:
            return None
        return next(each for each in self.history if each["fid"] == found[-1].fid) | {"date": str(found[-1].date)}

    def lacks(self, what: str) -> Paragraph:
        return Paragraph(f"[The rule pack for {self.pack.title} does not give {what}.]")

    def listed(self, label: str, rules: Sequence[Rule], what: str) -> Sequence[Block]:
        return [Item(label, each.text, headed(each)) for each in rules] if rules else [self.lacks(what)]

    def opening(self, title: str) -> list[Block]:
        owner = self.facilities[0]["owner"] if self.event["facility"] else None
        to = (owner or self.project.get("holder") or "[Name and address]").split(";")
        subject = ", ".join(filter(None, (self.project["name"], self.event["facility"], self.event["outfall"])))
        return [
            Paragraph(f"It has no effect until the {self.pack.official} signs it.", "Draft."),
            Paragraph(long_date(self.event["date"].isoformat())),
            Paragraph("\n".join(each.strip() for each in to)),
            Heading(f"{title}: {subject}"),
        ]

    def signature(self) -> Signature:
        return Signature("Signed,", [self.engineer or "[Name]", self.pack.official])


def case_of(register: Register, entry: Entry, engineer: str) -> Case:
    name, facility = entry.event["project"] or "", entry.event["facility"]
    known, given = (
        project_named(register, name)[0],
        {name: each for name, each in entry.project.items() if each is not None},
    )
    if not name or not (known or given):
        raise ReviewError(f"There is no project “{name}” to draft a paper for. Check PROJECT, or give its REVIEW.")
    project = {"name": name, "ordinance": None, **(known or {}), **given}
    if not project["ordinance"]:
        raise ReviewError(f"No ordinance is on record for {project['name']}. Give ORDINANCE or RULE_PACK.")
    if not (pack := entry.pack_named and entry.pack_named(project["ordinance"])):
        raise ReviewError(f"{project['name']} is under the rule pack {project['ordinance']}. Give it as RULE_PACK.")
    stored = [each for each in register.rows(FACILITIES, shapes=True, project=project["name"]) if not each["retired"]]
    facilities = [
        each for each in stored or entry.facilities or [] if not facility or key(each["name"]) == key(facility)
    ]
    if facility and not facilities:
        raise ReviewError(f"{project['name']} has no facility “{facility}”. Check FACILITY.")
    history = history_before(register, project["name"], entry.event)
    return Case(entry.event, project, history, facilities, pack, register.crs_wkt(), engineer)
