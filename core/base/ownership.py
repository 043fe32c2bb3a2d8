"""Which files of a folder are as we wrote them, and the place for those that are not."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from .geopackages import copy_file, reading
from .swapping import Undo, is_geopackage, move, new_scratch, remove_scratch, replace

SET_ASIDE, CHANGED = "set-aside", "changed files"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _entry(path: Path) -> str:
    """A GeoPackage is known by its rows, as QGIS changes its bytes merely by showing it."""
    if is_geopackage(path):
        with suppress(sqlite3.DatabaseError), reading(path) as database:
            digest = hashlib.sha256()
            for (table,) in database.execute("SELECT table_name FROM gpkg_contents ORDER BY 1").fetchall():
                rows = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))  # nosec B608
                digest.update(ascii((table, rows.description, rows.fetchall())).encode())
            return f"{digest.hexdigest()} {path.name}"
    return f"{sha256_of(path)} {path.name}"


class Ledger:
    """A hash of each file of the result whose main file is `name`. It has another name while they are swapped."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self.written, self._writing = folder, folder / f".{name}.written", folder / f".{name}.writing"

    @property
    def is_half_swapped(self) -> bool:
        return self._writing.exists()

    def _entries(self) -> list[str]:
        texts = (path.read_text("utf-8", "replace") for path in (self.written, self._writing) if path.is_file())
        return [line for text in texts for line in text.splitlines()]

    def changed(self, names: Iterable[str]) -> list[str]:
        """Those that exist, and are not as we wrote them."""
        ours = self._entries()
        return [name for name in names if (self._folder / name).is_file() and _entry(self._folder / name) not in ours]

    @contextmanager
    def recording(self, files: list[Path], scratch: Path, undo: Undo) -> Iterator[None]:
        entries = {line.partition(" ")[2]: line for line in (*self._entries(), *map(_entry, files))}
        (new := scratch / "ledger").write_text("\n".join(entries.values()), encoding="utf-8")
        replace(new, self._writing, scratch / self._writing.name, undo)
        yield
        self._writing.replace(self.written)


def place_aside(folder: Path, stem: str) -> Path:
    places = (folder / SET_ASIDE / f"{stem}{f' ({number})' * (number > 1)}" for number in count(1))
    return next(each for each in places if not each.exists())


def set_aside(folder: Path, target: Path, copied: list[str], moved: list[str], undo: Undo) -> None:
    """Results are copied, as QGIS may hold them open. A target that exists is from a swap that was killed."""
    if not target.parent.exists():
        target.parent.mkdir()
        undo.append(target.parent.rmdir)
    if not target.exists():
        undo.append(partial(remove_scratch, scratch := new_scratch(target.parent)))
        for path in (folder / name for name in copied if (folder / name).exists()):
            copy_file(path, scratch / path.name)
        move(scratch, target, undo)
    for name in moved:
        if (folder / name).exists() and not (target / name).exists():
            move(folder / name, target / name, undo)
