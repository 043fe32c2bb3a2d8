"""The JSON files of a project's folder: each has a format, is checked when read, and is written whole or not at all."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ..base.staging import staged
from ..errors import ReviewError
from ..inputs import limits
from ..inputs.text_files import read_text
from .record_check import Damaged, check


def encoded(value: object) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False).encode("utf-8")


def check_storable(value: object, where: str) -> None:
    try:
        encoded(value)
    except ValueError:
        raise Damaged(f"{where} holds a number or a character that cannot be stored") from None


def read_stored(
    path: Path, what: str, declared: Any, formats: Collection[int], check_more: Callable[[Any], None] | None = None
) -> Any:
    """One that cannot be read is named, and left as it is."""
    text = read_text(path, what, limits.DECISIONS_BYTES)
    try:
        content = json.loads(text)
        if not isinstance(content, dict) or type(content.get("format")) is not int:
            raise Damaged("it must be an object with a whole number as its 'format'")
        if content["format"] not in formats:
            raise ReviewError(f"{path.name} has format {content['format']}. Update the plugin to read it.")
        check(content, declared, "the file")
        if check_more:
            check_more(content)
        check_storable(content, "it")
    except (ValueError, RecursionError) as error:
        raise ReviewError(f"{what} ({path}) cannot be read: {error}. Repair the file, or move it away.") from error
    return content


def write_stored(path: Path, what: str, content: object) -> None:
    try:
        data = encoded(content)
    except ValueError:
        raise ReviewError(f"{what} cannot be saved: the text holds a character that cannot be stored.") from None
    # A file that grew past the limit could not be read again.
    limits.DECISIONS_BYTES.enforce(len(data), f"{what} ({path.name})")
    with staged(path.parent) as scratch:
        (scratch / path.name).write_bytes(data)
