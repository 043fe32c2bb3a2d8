"""Keeps flow grids and overviews on disk. A name holds a hash of all that went into the entry, so none goes stale."""

import dataclasses
import io
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...base.swapping import new_scratch, remove_scratch
from ...inputs.window import Window

Entry = TypeVar("Entry")
_MOST_BYTES = 2_000_000_000
# A damaged zip may also claim a password.
_DAMAGE = (OSError, ValueError, TypeError, EOFError, KeyError, RuntimeError, zipfile.BadZipFile)


class Cache:
    """Failing to read or write it never fails a run."""

    def __init__(self, folder: Path | None, signature: str | None) -> None:
        self._folder, self._signature = folder if signature else None, signature

    def _path(self, kind: type, window: Window, digest: str) -> Path:
        corners = "_".join(map(str, dataclasses.astuple(window)))
        return (self._folder or Path()) / f"{self._signature}.{kind.__name__}.{corners}.{digest}.npz"

    def windows(self, kind: type) -> list[Window]:
        """The windows held for this DEM, smallest first."""
        names = self._folder.glob(f"{self._signature}.{kind.__name__}.*.npz") if self._folder else []
        corners = (re.fullmatch(r"(-?\d+)_(-?\d+)_(-?\d+)_(-?\d+)", path.name.split(".")[2]) for path in names)
        found = {Window(*map(int, each.groups())) for each in corners if each}
        return sorted(found, key=lambda window: (window.cells, dataclasses.astuple(window)))

    def get(self, kind: type[Entry], window: Window, digest: str) -> Entry | None:
        if self._folder is None:
            return None
        path = self._path(kind, window, digest)
        try:
            # Each array is read to its end before it is parsed, which is when its checksum is tested.
            with zipfile.ZipFile(path) as archive:
                if any(each.compress_type != zipfile.ZIP_STORED for each in archive.infolist()):
                    return None
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                    for name in archive.namelist()
                }
            entry = kind(**{"window": window, **arrays})
            os.utime(path)
        except _DAMAGE:
            return None
        return entry

    def put(self, entry: Any, digest: str) -> None:
        if self._folder is None:
            return
        arrays = {name: value for name, value in vars(entry).items() if name != "window"}
        with suppress(OSError):
            scratch = new_scratch(self._folder)
            try:
                np.savez(scratch / "entry.npz", **arrays)
                os.replace(scratch / "entry.npz", self._path(type(entry), entry.window, digest))
            finally:
                remove_scratch(scratch)
            held = 0
            for path in sorted(self._folder.glob("*.npz"), key=os.path.getmtime, reverse=True):
                held += path.stat().st_size
                if held > _MOST_BYTES:
                    path.unlink()
