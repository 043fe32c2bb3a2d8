"""Changes to a folder's files that can all be taken back.

Windows will not rename, replace or delete a file that a program holds open, nor rename a folder with one inside."""

import os
import shutil
import sqlite3
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from ..errors import ReviewError
from .geopackages import Held, connect, copy_geopackage, refusing_held

# The steps that take back what has been done so far, oldest first.
Undo = list[Callable[[], object]]
# A virus scanner or a sync client holds a fresh file for a moment.
_PAUSES_S = (0.05, 0.15, 0.5)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Other writers to the folder wait. SQLite's lock holds on every platform and share, and ends with a crash."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (path := folder / ".lock").exists():
                path.touch()
                with suppress(OSError):
                    path.chmod(0o666)  # for every user of a shared folder
            stack.enter_context(connect(path, "rw")).executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            raise ReviewError(
                f"Could not write to {folder}: {getattr(error, 'strerror', None) or error}. Check that you may write "
                "there, and try again when nobody else is."
            ) from error
        yield


def new_scratch(parent: Path) -> Path:
    """Not mkdtemp: its folder is its owner's alone, and on Windows so is every file moved out of it."""
    # Short, as Windows limits a path to 260 characters.
    scratch = parent / f".partial-{uuid4().hex[:10]}"
    scratch.mkdir(parents=True)
    return scratch


def remove_scratch(scratch: Path) -> None:
    for path in scratch.rglob("*"):
        with suppress(OSError):
            if not _is_writable(path):
                path.chmod(path.stat().st_mode | stat.S_IWUSR)  # Windows will not delete a read-only file
    shutil.rmtree(scratch, ignore_errors=True)


def _is_writable(path: Path) -> bool:
    return bool(path.stat().st_mode & stat.S_IWUSR)


def patiently(action: Callable[..., object], *paths: Path) -> None:
    for pause in _PAUSES_S:
        with suppress(PermissionError):
            action(*paths)
            return
        time.sleep(pause)
    action(*paths)


def _is_held(path: Path) -> bool:
    try:
        os.rename(path, path)  # changes nothing, and Windows refuses it as it would any other rename
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def refuse_held(paths: Iterable[Path]) -> None:
    """Names at once all that must be closed. A folder stands for its files."""
    held = [each for path in paths for each in (path, *sorted(path.rglob("*"))) if each.is_file()]
    for pause in (0, *_PAUSES_S):
        time.sleep(pause)
        if not (held := [*filter(_is_held, held)]):
            return
    raise Held(*held)


def move(source: Path, target: Path, undo: Undo) -> None:
    """To a name that is free."""
    try:
        patiently(os.rename, source, target)
    except PermissionError as error:
        raise Held(source) from error
    undo.append(partial(patiently, os.rename, target, source))


def _keep(path: Path, kept: Path) -> None:
    """The file stays in its place, so that a kill never leaves its name empty."""
    if _is_writable(path):  # a link to a read-only file could not be removed without changing the file
        with suppress(OSError):
            return os.link(path, kept)
    shutil.copy2(path, kept)
    return None


def is_geopackage(path: Path) -> bool:
    return path.suffix.lower() == ".gpkg"


def replace(new: Path, target: Path, kept: Path, undo: Undo) -> None:
    """`kept` is a free name, which holds the old file until the whole change has succeeded."""
    if not target.exists():
        patiently(os.replace, new, target)
        undo.append(partial(patiently, os.unlink, target))
    # Replacing a GeoPackage that QGIS holds open would pair it with the old write-ahead log, and Windows
    # forbids it. SQLite's backup copies into the open file in one transaction.
    elif is_geopackage(target) and (Path(f"{target}-wal").exists() or _is_held(target)):
        with refusing_held(target):
            copy_geopackage(target, kept)
            copy_geopackage(new, target)
        undo.append(partial(copy_geopackage, kept, target))
    else:
        try:
            _keep(target, kept)
            patiently(os.replace, new, target)
        except PermissionError as error:
            raise Held(target) from error
        undo.append(partial(patiently, os.replace, kept, target))


def take_back(undo: Undo) -> None:
    """Stops at a step that fails, as an earlier one may delete what that step should have saved."""
    while undo:
        undo[-1]()
        undo.pop()
