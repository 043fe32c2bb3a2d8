"""A GeoPackage as the SQLite file that it is."""

import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

_WAIT_FOR_LOCK_S = 20


def uri_of(path: PurePath) -> str:
    """Not Path.as_uri, which gives a Windows share's server as the host, and SQLite refuses any host."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(text, safe='/:', errors='surrogateescape')}"


def connect(path: Path, mode: str = "ro") -> "closing[sqlite3.Connection]":
    """`mode` is ro, rw, or rwc to create the file."""
    return closing(sqlite3.connect(f"{uri_of(path.absolute())}?mode={mode}", uri=True, timeout=_WAIT_FOR_LOCK_S))


def _stop_if_locked(status: int, remaining: int, total: int) -> None:
    """Left to itself, a backup waits for a lock for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


def copy_geopackage(source: Path, target: Path) -> None:
    with connect(source) as original, connect(target, "rwc") as copy:
        original.backup(copy, progress=_stop_if_locked)
