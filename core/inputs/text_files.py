"""Reads text and TOML as Windows editors and spreadsheets save them."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from ..errors import ReviewError
from . import limits


def read_text(path: Path, what: str, limit: limits.Limit) -> str:
    try:
        limit.enforce(path.stat().st_size, f"{what} ({path.name})")
        data = path.read_bytes()
    except OSError as error:
        raise ReviewError(f"{what} ({path}) cannot be read: {error.strerror}. Check the path.") from error
    return decoded(data)


def decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_toml(path: Path, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, what, limits.TEXT_BYTES))
    except (ValueError, RecursionError) as error:
        advice = "Text needs quotes, and a number has no commas or units. Correct it and run again."
        raise ReviewError(f"{what} ({path.name}) is not valid TOML: {error}. {advice}") from error
