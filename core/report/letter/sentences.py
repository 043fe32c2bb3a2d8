"""Small pieces of a letter's wording."""

from collections.abc import Iterable
from datetime import date

from ...casefile.records import FindingEntry


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def joined(*texts: str) -> str:
    return " ".join(filter(None, texts))


def ended(text: str) -> str:
    text = text.strip()
    return text if not text or text[-1] in ".?!" else f"{text}."


def uncapitalised(text: str) -> str:
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def cited(citations: Iterable[str]) -> str:
    return ", ".join(distinct(citations))


def section(citation: str) -> str:
    return f"{'§§' if ', ' in citation else '§'} {citation}" if citation else ""


def long_date(iso: str) -> str:
    day = date.fromisoformat(iso[:10])
    return f"{day:%B} {day.day}, {day.year}"


def topic(finding: FindingEntry) -> str:
    return finding.get("topic") or finding["title"]
