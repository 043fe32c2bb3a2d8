"""One project's folder. It holds one site's review, the engineer's remarks and the issued rounds.

A review of another site takes none of them: they are set aside, whole, in a folder of their own."""

import hashlib
import os
import re
import shutil
import sqlite3
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from ..base.geopackages import copy_geopackage
from ..base.swapping import Undo, move, new_scratch, patiently, refuse_held, remove_scratch
from ..base.units import listed
from ..casefile import remarks, rounds
from ..casefile.comments import number_comments
from ..casefile.outlines import shared_ground
from ..casefile.record_check import Damaged, check
from ..casefile.records import Document, Outline
from ..errors import ReviewError
from ..inputs.notes import Notes
from . import names
from .findings_file import read_document
from .letter.drafts import draft_comments
from .review_file import site_outline

SET_ASIDE = "set-aside"
# While it exists, it names the folder to which the engineer's files are being moved.
_MOVING = ".setting-aside"
_ENGINEERS = (names.DECISIONS, remarks.FILE, rounds.FOLDER, names.LAYOUT, names.EARLIER_LAYOUTS)
_SAME_SITE_SHARE = 0.5


@dataclass(frozen=True)
class Occupant:
    name: str
    date: str
    outline: Outline | None

    def is_site(self, name: str, outline: Outline) -> bool:
        return shared_ground(self.outline, outline) >= _SAME_SITE_SHARE if self.outline else self.name == name


def _occupant_of(folder: Path) -> Occupant | None:
    """The site whose review is in a folder, or failing that whose rounds are."""
    for each in (folder, *sorted((folder / rounds.FOLDER).glob("[0-9]*"))):
        try:
            document = read_document(each / names.FINDINGS)
            outline = document.get("site_outline") or site_outline(each / names.GEOPACKAGE)
            check(outline, Outline | None, "the site's outline")
            return Occupant(str(document["site"]), str(document["provenance"]["created"])[:10], outline)
        except (ReviewError, Damaged, KeyError, TypeError):
            continue
    return None


def _move_engineers_files(folder: Path, target: Path, undo: Undo) -> None:
    for name in _ENGINEERS:
        if (folder / name).exists():
            move(folder / name, target / name, undo)
    if (folder / names.FINDINGS).exists():
        patiently(os.unlink, folder / names.FINDINGS)
        undo.append(partial(shutil.copyfile, target / names.FINDINGS, folder / names.FINDINGS))


def _refuse_held(folder: Path) -> None:
    refuse_held(folder / name for name in (*_ENGINEERS, names.FINDINGS))


def finish_setting_aside(folder: Path) -> None:
    """Ends a move that was killed half way."""
    if not (marker := folder / _MOVING).is_file():
        return
    target = folder / SET_ASIDE / Path(marker.read_text(encoding="utf-8")).name
    if target != folder / SET_ASIDE and target.is_dir():
        _refuse_held(folder)
        _move_engineers_files(folder, target, [])
    marker.unlink()


def _place_aside(folder: Path, occupant: Occupant) -> Path:
    stem = re.sub(r"[^\w-]+", " ", f"{occupant.date} {occupant.name}")[:60].strip()
    places = (folder / SET_ASIDE / f"{stem}{f' ({number})' * (number > 1)}" for number in count(1))
    return next(each for each in places if not each.exists())


def _set_aside(folder: Path, target: Path, undo: Undo) -> None:
    """The results are copied, as QGIS may hold them open; the new review then replaces them."""
    _refuse_held(folder)
    marker = folder / _MOVING
    try:
        if not target.parent.exists():
            target.parent.mkdir()
            undo.append(target.parent.rmdir)
        scratch = new_scratch(target.parent)
        undo.append(partial(remove_scratch, scratch))
        copy_results(folder, scratch)
        if (folder / names.CHOICES).is_file():
            shutil.copyfile(folder / names.CHOICES, scratch / names.CHOICES)
        if (folder / names.MAPPINGS).is_dir():
            shutil.copytree(folder / names.MAPPINGS, scratch / names.MAPPINGS)
        move(scratch, target, undo)
        undo.append(partial(marker.unlink, missing_ok=True))
        marker.write_text(target.name, encoding="utf-8")
        _move_engineers_files(folder, target, undo)
        patiently(os.unlink, marker)
    except (OSError, sqlite3.Error) as error:
        raise ReviewError(
            f"The earlier review in {folder} could not be set aside: {getattr(error, 'strerror', None) or error}. "
            "Close any program that has its files open, or choose another folder."
        ) from error


def copy_results(folder: Path, target: Path) -> None:
    for path in (folder / name for name in names.ALL if (folder / name).is_file()):
        has_log = Path(f"{path}-wal").exists()
        (copy_geopackage if has_log else shutil.copyfile)(path, target / path.name)


@dataclass(frozen=True)
class Project:
    folder: Path
    # Where another site's review, now in the folder, is to go.
    aside: Path | None

    @property
    def own(self) -> Path | None:
        """The folder, if what is in it is this site's."""
        return None if self.aside else self.folder

    def decisions_path(self, given: str | None) -> Path | None:
        path = Path(given) if given else self.folder / names.DECISIONS
        return None if self.aside and path.resolve() == (self.folder / names.DECISIONS).resolve() else path

    def make_room(self, undo: Undo) -> None:
        if self.aside:
            _set_aside(self.folder, self.aside, undo)


def open_project(folder: Path, name: str, outline: Outline, notes: Notes) -> Project:
    finish_setting_aside(folder)
    occupant = _occupant_of(folder)
    if occupant is None:
        return Project(folder, None)
    if occupant.is_site(name, outline):
        if occupant.name != name and any((folder / each).exists() for each in _ENGINEERS):
            notes.add(
                f"This folder's decisions, comments and rounds were made for {occupant.name}, on the same land, and "
                "are used. If this is another project, give it a folder of its own."
            )
        for issued in rounds.issued_rounds(folder):
            if altered := rounds.altered_files(folder, issued):
                notes.add(f"In round {issued['number']}, {listed(altered)} changed or went after it was issued.")
        return Project(folder, None)
    aside = _place_aside(folder, occupant)
    notes.add(
        f"This folder held the review of another site. It is now in {SET_ASIDE}/{aside.name}, whole, and none of "
        "its decisions or comments is used. Give each project a folder of its own."
    )
    for earlier in sorted((folder / SET_ASIDE).glob("[!.]*")):
        if (there := _occupant_of(earlier)) and there.is_site(name, outline):
            notes.add(
                f"This site has an earlier review in {SET_ASIDE}/{earlier.name}. Review into it to go on from it."
            )
    return Project(folder, aside)


def engineers_digest(folder: Path | None) -> str:
    """Tells whether the engineer has decided, commented or issued since a review was run."""
    paths = [folder / names.DECISIONS, folder / remarks.FILE] if folder else []
    digests = [f"{path.name} {rounds.sha256_of(path)}" for path in paths if path.is_file()]
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def add_comments(document: Document, folder: Path | None) -> None:
    """Puts the round and its comments into a review, from the folder as it is now; None is a new project.

    It writes nothing, and so the desktop can show an edit at once."""
    issued = rounds.issued_rounds(folder) if folder else []
    own = remarks.load_remarks(folder) if folder else remarks.no_remarks()
    number = issued[-1]["number"] + 1 if issued else 1
    remarks.apply_ticks(document["obligations"], own)
    earlier = issued[-1]["comments"] if issued else []
    document["comments"] = number_comments(draft_comments(document), document, own, earlier, number)
    document["round"] = {
        "number": number,
        "earlier": [each["letter"] for each in issued],
        "engineers_sha256": engineers_digest(folder),
    }
