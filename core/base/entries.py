"""What a rule pack's entries are declared with. A key is `Annotated[type, "what it means", *marks]`."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated


class Mark(Enum):
    POSITIVE = "more than 0"
    STORM = "the name of one of the pack's storms"
    QUANTITY = "the name of a measured fact"


@dataclass(frozen=True)
class Among:
    """Marks a key whose values come from a list."""

    values: tuple[str, ...]


class WrongKey(Exception):
    """An entry's `check` raises this with its own key, or with none; the loader adds which entry it is."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where} {problem}")
        self.where, self.problem = where, problem


def hint(word: str, known: Iterable[str]) -> str:
    known = list(known)
    if close := difflib.get_close_matches(word[:100], known, 1):
        return f"; did you mean {close[0]}?"
    return f"; use one of {', '.join(known)}" if known else "; the pack has none"


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Anything that has a section of the ordinance."""

    citation: Annotated[str, "the section of the ordinance"]
    title: Annotated[str, "a few words that name it"]
    id: Annotated[str, "what an extending pack finds it by in a list; the citation if left out"] = ""
    text: Annotated[str, "your paraphrase, printed with the finding"] = ""
    request: Annotated[
        str, "what the letter tells the applicant to do: in place of a standard's `text`, or before an obligation's"
    ] = ""
    reading: Annotated[str, "how you read the section, where it can be read in two ways"] = ""
