"""A GeoPackage as the SQLite file that it is."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from ..errors import ReviewError
from .units import listed

REGISTER_TABLE = "stormwater_register"
_WAIT_FOR_LOCK_S = 20


class Held(ReviewError):
    def __init__(self, *paths: Path) -> None:
        folder, one = Path(os.path.commonpath([path.absolute().parent for path in paths])), len(paths) == 1
        names = listed([str(path.absolute().relative_to(folder)) for path in paths])
        super().__init__(
            f"Close {names}, and try again. {'It is' if one else 'They are'} open in a program such as Word, a PDF "
            f"reader or QGIS, here or on another computer, or else read-only. Nothing in {folder} was changed."
        )


def uri_of(path: PurePath) -> str:
    """Not Path.as_uri, which gives a Windows share's server as the host, and SQLite refuses any host."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(text, safe='/:', errors='surrogateescape')}"


def connect(path: Path, mode: str = "ro") -> "closing[sqlite3.Connection]":
    """`mode` is ro, rw, or rwc to create the file."""
    return closing(sqlite3.connect(f"{uri_of(path.absolute())}?mode={mode}", uri=True, timeout=_WAIT_FOR_LOCK_S))


@contextmanager
def refusing_held(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if any(word in str(error) for word in ("locked", "readonly", "unable to open")):
            raise Held(path) from error
        raise


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    with refusing_held(path), connect(path) as database:
        yield database


def _stop_if_locked(status: int, remaining: int, total: int) -> None:
    """Left to itself, a backup waits for a lock for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


def copy_geopackage(source: Path, target: Path) -> None:
    with connect(source) as original, connect(target, "rwc") as copy:
        original.backup(copy, progress=_stop_if_locked)


def copy_file(source: Path, target: Path) -> None:
    """Or a folder. The latest edits to an open GeoPackage are in its write-ahead log."""
    if Path(f"{source}-wal").exists():
        copy_geopackage(source, target)
    else:
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
