"""Outputs are written beside their place and swapped in on success, so a failed run destroys nothing."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import ReviewError
from .swapping import Undo, is_geopackage, move, new_scratch, refuse_held, remove_scratch, replace, take_back
from .units import listed

# An issued round is a numbered folder in the first, and holds the second.
ROUNDS, ROUND = "rounds", "round.json"
# Indexes, overviews and statistics that other programs put beside a file, and would go on trusting after it changed.
_DERIVED = {
    ".shp": (".qix", ".sbn", ".sbx"),
    ".tif": (".tif.ovr", ".tif.aux.xml"),
    ".tiff": (".tiff.ovr", ".tiff.aux.xml"),
}
_EARLIER = ".earlier"
# For each scratch folder in use, what before_swap was given.
_STEPS: dict[Path, list[Callable[[Undo], None]]] = {}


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


def before_swap(scratch: Path, step: Callable[[Undo], None]) -> None:
    """Makes a step part of a scratch folder's swap: it is taken only with the swap, and taken back with it."""
    _STEPS[scratch].append(step)


@dataclass(frozen=True)
class _Stage:
    folder: Path
    scratch: Path
    replaces: tuple[str, ...]

    def files(self) -> list[Path]:
        return sorted(self.scratch.iterdir(), key=lambda path: (path.name in self.replaces[:1], path.name))

    def stale(self) -> list[Path]:
        written = [self.folder / path.name for path in self.files()]
        derived = [path.with_suffix(suffix) for path in written for suffix in _DERIVED.get(path.suffix.lower(), ())]
        paths = {*derived, *(self.folder / name for name in self.replaces)} - set(written)
        return sorted(path for path in paths if path.is_file())

    def must_be_closed(self) -> list[Path]:
        return [*(self.folder / path.name for path in self.files() if not is_geopackage(path)), *self.stale()]

    def swap(self, undo: Undo) -> None:
        for step in _STEPS[self.scratch]:
            step(undo)
        files, stale, earlier = self.files(), self.stale(), self.scratch / _EARLIER
        earlier.mkdir()
        for path in stale:
            move(path, earlier / path.name, undo)
        for path in files:
            replace(path, self.folder / path.name, earlier / path.name, undo)


class Staging:
    """Scratch folders whose files all move into place if the block succeeds. If one cannot, none does."""

    def __init__(self) -> None:
        self._stages: dict[Path, _Stage] = {}
        self._created: list[Path] = []
        self._folder: Path | None = None

    def scratch_for(self, folder: Path, replaces: tuple[str, ...] = ()) -> Path:
        """`replaces` are the files of one result: any not written again is removed, and the first moves last."""
        if folder not in self._stages:
            refuse_issued(folder)
            self._folder = folder
            self._created += [folder] * (not folder.exists())
            self._stages[folder] = stage = _Stage(folder, new_scratch(folder), replaces)
            _STEPS[stage.scratch] = []
        return self._stages[folder].scratch

    def _swap(self, undo: Undo) -> None:
        refuse_held(path for stage in self._stages.values() for path in stage.must_be_closed())
        try:
            for stage in self._stages.values():
                self._folder = stage.folder
                stage.swap(undo)
        except BaseException:
            take_back(undo)
            raise
        undo.clear()

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        undo: Undo = []
        try:
            if failure is None:
                self._swap(undo)
        except (OSError, sqlite3.Error) as error:
            failure = error
        finally:
            for stage in self._stages.values():
                del _STEPS[stage.scratch]
                if not undo:
                    remove_scratch(stage.scratch)
            for folder in reversed(self._created):
                with suppress(OSError):
                    folder.rmdir()  # only if it is empty
        if self._folder and isinstance(failure, OSError | sqlite3.Error):
            advice = (
                "Free some disk space, close any program that has the earlier results open, or choose another folder."
            )
            if undo:
                kept = listed([str(stage.scratch / _EARLIER) for stage in self._stages.values()])
                advice = f"It now holds both old and new files, so run this again. The old ones are in {kept}."
            cause = getattr(failure, "strerror", None) or failure
            raise ReviewError(f"Could not write to {self._folder}: {cause}. {advice}") from failure


@contextmanager
def staged(folder: Path, replaces: tuple[str, ...] = ()) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` if the block succeeds."""
    with Staging() as staging:
        yield staging.scratch_for(folder, replaces)
