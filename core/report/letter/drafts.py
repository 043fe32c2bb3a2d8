"""The comments that a review raises, worded for the applicant."""

from ...casefile.records import Document, Draft
from ..wording import attention


def draft_comments(document: Document) -> list[Draft]:
    return [
        Draft(
            key=each["id"],
            kind="finding",
            citation=each["citation"],
            title=each["title"],
            text=each.get("comment") or each["explanation"],
            findings=[each["id"]],
            inputs=[],
        )
        for each in attention(document)
    ]
