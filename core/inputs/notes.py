"""Every repair, assumption and doubt, for the warnings and the map of problems.

A doubt is a note that no pass may rest on: the input is there, but cut short, misread or implausible."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .needs import Need


@dataclass(frozen=True)
class Note:
    text: str
    layer: str = ""
    place: Any = None
    # For a doubt, what would end it, and the ids of the features that it is about; none for the whole layer.
    need: Need | None = None
    features: tuple[str, ...] = ()
    # Where only some of their fields are in doubt.
    fields: tuple[str, ...] = ()


class Notes:
    def __init__(self) -> None:
        self._notes: dict[str, Note] = {}

    def add(self, text: str, layer: str = "", place: Any = None) -> None:
        self._notes.setdefault(text, Note(text, layer, place))

    def doubt(
        self, text: str, need: Need, place: Any = None, features: Iterable[str] = (), fields: Iterable[str] = ()
    ) -> None:
        """`text` names the layer, the feature and the fix. `need.input` is the layer or raster in doubt."""
        self._notes.setdefault(text, Note(text, need.input, place, need, tuple(features), tuple(fields)))

    def __copy__(self) -> "Notes":
        other = Notes()
        other._notes = dict(self._notes)
        return other

    def doubts(self, *layers: str) -> list[Note]:
        return [note for note in self if note.need and note.layer in layers]

    def __iter__(self) -> Iterator[Note]:
        return iter(list(self._notes.values()))

    def texts(self) -> list[str]:
        return list(self._notes)
