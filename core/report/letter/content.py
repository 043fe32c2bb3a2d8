"""The review letter, from findings.json alone."""

from ...casefile.comments import outstanding
from ...casefile.records import Document
from ..paper import Item, Paper


def review_letter(document: Document) -> Paper:
    items = [Item(f"{each['number']}.", each["text"], each["title"]) for each in outstanding(document)]
    return Paper(f"Review of {document['site']}", items)
