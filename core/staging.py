"""Outputs are written beside their place and swapped in on success, so a failed run destroys nothing."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import ReviewError
from .geopackages import copy_geopackage

# An issued round is a numbered folder in the first, and holds the second.
ROUNDS, ROUND = "rounds", "round.json"
# Indexes, overviews and statistics that other programs put beside a file, and would go on trusting after it changed.
_DERIVED = {
    ".shp": (".qix", ".sbn", ".sbx"),
    ".tif": (".tif.ovr", ".tif.aux.xml"),
    ".tiff": (".tiff.ovr", ".tiff.aux.xml"),
}


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(path) for path in existing):
            raise ReviewError(
                f"{output.name} is one of the inputs, and inputs are never changed. Choose another output."
            )


def refuse_issued(output: Path) -> None:
    for folder in (output.resolve(), *output.resolve().parents):
        if folder.parent.name == ROUNDS and (folder / ROUND).is_file():
            raise ReviewError(
                f"{folder} is an issued round, which is never changed. Choose another place for the output; "
                f"for the next round, choose the project's folder, {folder.parent.parent}."
            )


def _swap(new: Path, target: Path) -> None:
    for suffix in _DERIVED.get(target.suffix.lower(), ()):
        target.with_suffix(suffix).unlink(missing_ok=True)
    # Replacing a GeoPackage that QGIS holds open would pair it with the old write-ahead log, and Windows
    # forbids it. SQLite's backup copies into the open file in one transaction.
    if target.suffix.lower() == ".gpkg" and target.exists():
        if not Path(f"{target}-wal").exists():
            try:
                os.replace(new, target)
                return
            except PermissionError:
                pass
        copy_geopackage(new, target)
    else:
        os.replace(new, target)


@contextmanager
def staged(folder: Path, replaces: tuple[str, ...] = ()) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` if the block succeeds.

    `replaces` are the files of one result: any not written again is removed, and the first of them moves last."""
    refuse_issued(folder)
    created = not folder.exists()
    scratch = None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
        yield scratch
        files = sorted(scratch.iterdir(), key=lambda path: (path.name in replaces[:1], path.suffix != ".pdf"))
        for name in set(replaces) - {path.name for path in files}:
            (folder / name).unlink(missing_ok=True)
        for path in files:  # a PDF goes first: a viewer's lock on it must stop the swap before anything moves
            _swap(path, folder / path.name)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ReviewError(
            f"Could not write to {folder}: {cause}. Free some disk space, close any program that has the "
            "earlier results open, or choose another folder."
        ) from error
    finally:
        if scratch is not None:
            shutil.rmtree(scratch, ignore_errors=True)
        if created and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
