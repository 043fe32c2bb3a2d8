"""One project's folder. It holds one site's review, the engineer's remarks and the issued rounds.

A review of another site takes none of them: they are set aside, whole, in a folder of their own."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.geopackages import copy_file
from ..base.ownership import CHANGED, SET_ASIDE, Ledger, place_aside, sha256_of
from ..base.staging import Stage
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

_ENGINEERS = (names.DECISIONS, remarks.FILE, names.LAYOUT, names.EARLIER_LAYOUTS, rounds.FOLDER)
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


def refuse_half_swapped(folder: Path) -> None:
    if Ledger(folder, names.FINDINGS).is_half_swapped:
        raise ReviewError(
            f"The last review into {folder} was cut short, so its files may be of two different plans. "
            "Review the site again."
        )


def _half_set_aside(folder: Path) -> Path | None:
    """Where a review that was killed had begun to move this one."""
    if not Ledger(folder, names.FINDINGS).is_half_swapped or not (folder / names.FINDINGS).is_file():
        return None
    places = (each.parent for each in folder.glob(f"{SET_ASIDE}/[!.]*/{names.FINDINGS}"))
    whole = (each for each in places if not each.name.partition(" ")[2].startswith(CHANGED))
    digest = sha256_of(folder / names.FINDINGS)
    return next((each for each in whole if sha256_of(each / names.FINDINGS) == digest), None)


def copy_results(folder: Path, target: Path) -> None:
    for path in (folder / name for name in names.ALL if (folder / name).is_file()):
        copy_file(path, target / path.name)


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


def open_project(stage: Stage, name: str, outline: Outline, notes: Notes) -> Project:
    folder = stage.folder
    occupant, aside = _occupant_of(folder), _half_set_aside(folder)
    if occupant is None:
        return Project(folder, None)
    if occupant.is_site(name, outline) and not aside:
        if occupant.name != name and any((folder / each).exists() for each in _ENGINEERS):
            notes.add(
                f"This folder's decisions, comments and rounds were made for {occupant.name}, on the same land, and "
                "are used. If this is another project, give it a folder of its own."
            )
        for issued in rounds.issued_rounds(folder):
            if altered := rounds.altered_files(folder, issued):
                notes.add(f"In round {issued['number']}, {listed(altered)} changed or went after it was issued.")
        return Project(folder, None)
    aside = aside or place_aside(folder, re.sub(r"[^\w-]+", " ", f"{occupant.date} {occupant.name}")[:60].strip())
    results = [*names.ALL, names.CHOICES, names.MAPPINGS, Ledger(folder, names.FINDINGS).written.name]
    stage.set_aside_whole(aside, results, [*_ENGINEERS])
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
    digests = [f"{path.name} {sha256_of(path)}" for path in paths if path.is_file()]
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
