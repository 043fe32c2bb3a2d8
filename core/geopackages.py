"""A GeoPackage as the SQLite file that it is."""

import sqlite3
from contextlib import closing
from pathlib import Path

_WAIT_FOR_LOCK_S = 20


def connect(path: Path, mode: str = "ro") -> "closing[sqlite3.Connection]":
    """`mode` is ro, rw, or rwc to create the file."""
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True, timeout=_WAIT_FOR_LOCK_S))


def copy_geopackage(source: Path, target: Path) -> None:
    with connect(source) as original, connect(target, "rwc") as copy:
        original.backup(copy)
