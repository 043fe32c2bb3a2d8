"""Issues a review's letter, which freezes its round."""

import shutil
import sqlite3
from collections.abc import Callable
from datetime import date
from pathlib import Path

from ..base.staging import refuse_issued, staged
from ..base.swapping import refuse_held
from ..casefile import remarks, rounds
from ..casefile.records import Document, Round
from ..errors import ReviewError
from . import names
from .findings_file import read_document, write_document
from .html import with_letter
from .letter.content import review_letter
from .letterhead import Letterhead
from .project_folder import copy_results, engineers_digest, refuse_half_swapped
from .word_file import write_word

_REWRITTEN = (names.FINDINGS, names.REPORT, names.LETTER)


def _ready(folder: Path, day: date) -> Document:
    refuse_issued(folder)
    refuse_half_swapped(folder)
    document, issued = read_document(folder / names.FINDINGS), rounds.issued_rounds(folder)
    if "round" not in document or not (folder / names.REPORT).is_file():
        raise ReviewError(f"The review in {folder} has no letter. Review the site again, and then issue it.")
    if issued and document["round"]["number"] <= issued[-1]["number"]:
        raise ReviewError(
            f"Round {issued[-1]['number']} was issued on {issued[-1]['letter']['date']}, and is never changed. For "
            "another letter, review the site again into this folder."
        )
    if document["round"]["engineers_sha256"] != engineers_digest(folder):
        raise ReviewError("Decisions or comments have changed since this review. Review the site again, then issue it.")
    floors = {"the application was received": document["project"].get("received_date")}
    floors["the last letter was issued"] = issued[-1]["letter"]["date"] if issued else None
    for what, floor in floors.items():
        if floor and day.isoformat() < str(floor):
            raise ReviewError(f"The letter's date, {day}, is before {what}, on {floor}. Correct the date.")
    return document


def issue_letter(
    folder: Path,
    outcome: str,
    day: date,
    addressee: str,
    engineer: str,
    letterhead: Letterhead | None = None,
    last_step: Callable[[Document], object] | None = None,
) -> tuple[Round, Document]:
    """A blank addressee or engineer is that of the review, or of the last letter. If `last_step` fails, nothing is
    issued."""
    if outcome not in rounds.OUTCOMES:
        raise ReviewError(f"Choose the letter's outcome: one of {', '.join(rounds.OUTCOMES)}.")
    document = _ready(folder, day)
    letter = document["letter"]
    letter["outcome"], letter["date"] = outcome, day.isoformat()
    letter["addressee"] = addressee.strip() or letter["addressee"]
    letter["engineer"] = engineer.strip() or letter["engineer"]
    if not letter["addressee"]:
        raise ReviewError("A letter needs its addressee. Give the applicant's name and address.")
    issued: Round = {
        "format": rounds.FORMAT,
        "number": document["round"]["number"],
        "site": document["site"],
        "letter": letter,
        "comments": document["comments"],
        "inputs": document["provenance"]["inputs"],
        "files": [],
    }
    refuse_held(folder / name for name in _REWRITTEN)
    paper = review_letter(document)
    try:
        with rounds.freezing(folder, issued) as frozen:
            copy_results(folder, frozen)
            for path in (folder / names.DECISIONS, folder / remarks.FILE):
                if path.is_file():
                    shutil.copyfile(path, frozen / path.name)
            write_word(paper, frozen / names.LETTER, letterhead)
            report = with_letter((folder / names.REPORT).read_text(encoding="utf-8"), paper)
            (frozen / names.REPORT).write_text(report, encoding="utf-8")
            write_document(document, frozen / names.FINDINGS)
            if last_step:
                last_step(document)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ReviewError(f"The round could not be saved in {folder}: {cause}. Nothing was issued.") from error
    return issued, document


def replace_drafts(folder: Path, number: int) -> None:
    """So that nobody sends the draft for the letter that was issued."""
    with staged(folder, _REWRITTEN) as scratch:
        for name in _REWRITTEN:
            shutil.copyfile(rounds.folder_of(folder, number) / name, scratch / name)
