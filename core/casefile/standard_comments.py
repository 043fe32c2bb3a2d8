"""The comments that an engineer makes on many plans. The list is the engineer's, and no project's."""

from pathlib import Path
from typing import TypedDict

from ..base.swapping import locked
from ..errors import ReviewError
from .stored import read_stored, write_stored

FORMAT = 1
FILE = "standard_comments.json"
_WHAT = "The standard comments"


class StandardComment(TypedDict):
    citation: str
    title: str
    text: str


class _File(TypedDict):
    format: int
    comments: list[StandardComment]


def load_standard(path: Path) -> list[StandardComment]:
    return read_stored(path, _WHAT, _File, (FORMAT,))["comments"] if path.exists() else []


def save_standard(path: Path, citation: str, title: str, text: str) -> StandardComment:
    if not text.strip():
        raise ReviewError("A comment needs its text.")
    comment = StandardComment(citation=citation.strip().lstrip("§").strip(), title=title.strip(), text=text.strip())
    with locked(path.parent):
        if comment not in (comments := load_standard(path)):
            write_stored(path, _WHAT, {"format": FORMAT, "comments": [*comments, comment]})
    return comment


def remove_standard(path: Path, comment: StandardComment) -> None:
    with locked(path.parent):
        kept = [each for each in load_standard(path) if each != comment]
        write_stored(path, _WHAT, {"format": FORMAT, "comments": kept})
