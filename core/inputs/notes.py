"""Every repair and assumption, for the warnings and the map of problems."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Note:
    text: str
    layer: str = ""
    place: Any = None


class Notes:
    def __init__(self) -> None:
        self._notes: dict[str, Note] = {}

    def add(self, text: str, layer: str = "", place: Any = None) -> None:
        self._notes.setdefault(text, Note(text, layer, place))

    def __iter__(self) -> Iterator[Note]:
        return iter(list(self._notes.values()))

    def texts(self) -> list[str]:
        return list(self._notes)
