"""Comments on findings: what fails, what must be explained, and what is still to be shown by calculation."""

import re

from ...base.units import listed
from ...casefile.following import is_accepted, is_ticked
from ...casefile.records import Document, Draft, FindingEntry
from .scope import ENGINEERS_KINDS, binds, is_simple_home, objection
from .sentences import cited, distinct, ended, joined, section, sentences, topic

# The hydrology comes first, as the rest of a design follows from it.
_ORDER = ("runoff", "target", "infiltration", "exclusion", "siting", "protective_area", "sediment")
_INSTRUCTION = re.compile(
    r"(^|[.;] )(Add|Bring|Carry|Check|Correct|Enlarge|Extend|Hold|Keep|Lower|Move|Please|Provide|Raise|Revise|Send|"
    r"Show|State|Submit|Use|The plan must) "
)
_OTHERWISE = "Revise the plan, or show how it meets this section."
_OBJECTIONS = {"rejected": "This is not accepted", "more_information": "More information is needed"}


def key_of(finding: FindingEntry) -> str:
    """One rule's findings on several practices share a key, and so a comment."""
    anchor = finding.get("anchor")
    if anchor and anchor["feature"]:
        return f"finding|{anchor['citation']}|{anchor['rule_id']}"
    return f"finding|{finding['id']}"


def is_raised(finding: FindingEntry, document: Document) -> bool:
    if objection(finding):
        return True
    if is_accepted(finding) or is_ticked(finding, document) or finding["kind"] in ENGINEERS_KINDS:
        return False
    if finding["status"] in ("not_met", "needs_decision"):
        return True
    # Our screening of soil loss is no ground for a comment; the pack's target asks for the calculation.
    is_to_show = finding["is_target"] and finding["kind"] != "sediment" and not finding.get("is_listed")
    return is_to_show and binds(finding, document) and not is_simple_home(document)


def _said(finding: FindingEntry) -> str:
    text, request = finding.get("comment", finding["explanation"]), finding.get("request", "")
    if finding["is_target"] and request not in text:
        text = joined(text, request)
    if decision := objection(finding):
        lead = _OBJECTIONS[decision["verdict"]]
        text = "" if finding["kind"] in ENGINEERS_KINDS else text
        text = joined(text, ended(f"{lead}: {decision['reason']}" if decision["reason"].strip() else lead))
    return text


def _named(finding: FindingEntry, text: str, must_name: bool) -> str:
    anchor, name = finding.get("anchor"), finding.get("subject", "")
    for pronoun, noun in (("It ", f"{name} "), ("Its ", f"{name}'s ")):
        if name and text.startswith(pronoun) and (name[0].isupper() or (anchor and anchor["feature"])):
            return noun + text.removeprefix(pronoun)
    return f"{name}: {text}" if must_name and name and not text.startswith(name) else text


def _text(group: list[FindingEntry]) -> str:
    """What all of them end with is said once."""
    parts, shared = [sentences(_said(each)) for each in group], list[str]()
    while len(parts) > 1 and all(parts) and len({each[-1] for each in parts}) == 1:
        shared.insert(0, parts[0][-1])
        parts = [each[:-1] for each in parts]
        if all(len(each) == 1 for each in parts):
            break
    own = distinct(_named(each, joined(*part), len(group) > 1) for each, part in zip(group, parts) if part)
    text = ("\n" if len(joined(*own)) > 300 else " ").join(distinct([*own, joined(*shared)]))
    if not own and len(topics := distinct(f"{topic(each)} ({section(each['citation'])})" for each in group)) > 1:
        standards = "; or ".join(each.rpartition(": ")[2] for each in topics)
        text = joined(text, f"The standard depends on the kind of project: {standards}.")
    is_told = _INSTRUCTION.search(text.replace("\n", " ")) or any(map(objection, group))
    return text if is_told else joined(text, _OTHERWISE)


def _title(group: list[FindingEntry]) -> str:
    topics = distinct(map(topic, group))
    stems = distinct(each.partition(": ")[0] for each in topics)
    heading = topics[0] if len(topics) == 1 else stems[0]
    return ": ".join(distinct([heading, listed(distinct(each.get("subject", "") for each in group))]))


def _repeats(finding: FindingEntry, other: FindingEntry) -> bool:
    """Its only complaint is of a figure that the other already fails."""
    text = _said(finding)
    is_on_same = other["status"] == "not_met" and finding.get("subject") == other.get("subject")
    if not is_on_same or other["measured"] is None or objection(finding):
        return False
    return text.count(" given as ") == 1 and f" given as {other['measured']:g}," in text


def fault_drafts(document: Document) -> list[Draft]:
    raised = [each for each in document["findings"] if is_raised(each, document)]
    raised.sort(key=lambda each: ((*_ORDER, each["kind"]).index(each["kind"]), each["status"] != "not_met"))
    repeated = {each["id"]: other["id"] for each in raised for other in raised if _repeats(each, other)}
    groups: dict[str, list[FindingEntry]] = {}
    for each in (one for one in raised if one["id"] not in repeated):
        # One calculation answers all the targets that ask for it.
        request = each.get("request") if each["is_target"] and not each.get("subject") else None
        groups.setdefault(request or key_of(each), []).append(each)
    drafts = []
    for group in groups.values():
        ids = [each["id"] for each in group]
        drafts.append(
            Draft(
                key=key_of(group[0]),
                kind="finding",
                citation=cited(each["citation"] for each in group),
                title=_title(group),
                text=_text(group),
                findings=[*ids, *(each for each, other in repeated.items() if other in ids)],
                inputs=[],
            )
        )
    return drafts
