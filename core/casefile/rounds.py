"""Issued rounds. Each is a folder that appears whole, by one rename, and that nothing of ours writes to again."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.ownership import sha256_of
from ..base.staging import ROUND, ROUNDS
from ..base.swapping import new_scratch, patiently, remove_scratch
from .records import Round
from .stored import encoded, read_stored

FORMAT = 1
FOLDER, FILE = ROUNDS, ROUND
OUTCOMES = {
    "approved": "Approved",
    "approved_with_conditions": "Approved with conditions",
    "disapproved": "Disapproved",
    "information_requested": "More information requested",
}


def folder_of(project: Path, number: int) -> Path:
    return project / FOLDER / str(number)


def issued_rounds(project: Path) -> list[Round]:
    """Oldest first."""
    found = (project / FOLDER).iterdir() if (project / FOLDER).is_dir() else ()
    numbers = sorted(int(each.name) for each in found if each.name.isdecimal() and each.is_dir())
    return [read_stored(folder_of(project, each) / FILE, f"Round {each}", Round, (FORMAT,)) for each in numbers]


def altered_files(project: Path, issued: Round) -> list[str]:
    folder = folder_of(project, issued["number"])
    files = ((each, folder / Path(each["name"]).name) for each in issued["files"])
    return [each["name"] for each, path in files if not path.is_file() or sha256_of(path) != each["sha256"]]


@contextmanager
def freezing(project: Path, issued: Round) -> Iterator[Path]:
    """A folder to fill, which becomes the round if the block succeeds."""
    scratch = new_scratch(project / FOLDER)
    try:
        yield scratch
        issued["files"] = [{"name": each.name, "sha256": sha256_of(each)} for each in sorted(scratch.iterdir())]
        (scratch / FILE).write_bytes(encoded(issued))
        for path in scratch.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
            path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
        # Fails if someone else has just issued the same round, as that folder is not empty.
        patiently(os.rename, scratch, folder_of(project, issued["number"]))
    finally:
        remove_scratch(scratch)


def withdraw(project: Path, number: int) -> None:
    """Takes back, whole, a round that was frozen a moment ago."""
    scratch = new_scratch(project / FOLDER)
    patiently(os.rename, folder_of(project, number), scratch / str(number))
    remove_scratch(scratch)
