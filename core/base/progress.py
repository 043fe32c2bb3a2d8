"""How core reports progress and notices cancellation."""

from typing import Protocol

from ..errors import Cancelled


class Progress(Protocol):
    def report(self, percent: float | None, text: str) -> None: ...

    def cancelled(self) -> bool: ...


class Silent:
    """Reports nothing, and is cancelled only when the run that it is part of is."""

    def __init__(self, parent: Progress | None = None) -> None:
        self._parent = parent

    def report(self, percent: float | None, text: str) -> None:
        pass

    def cancelled(self) -> bool:
        return self._parent is not None and self._parent.cancelled()


def stop_if_cancelled(progress: Progress) -> None:
    if progress.cancelled():
        raise Cancelled


def step(progress: Progress, percent: float | None, text: str = "") -> None:
    """A part that cannot know how far the whole run has come gives only its name."""
    stop_if_cancelled(progress)
    progress.report(percent, text)
