"""Reads and writes findings.json, and holds its format's version."""

import json
from pathlib import Path
from typing import Any

from ..errors import ReviewError

FORMAT = 1


def read_document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_text(encoding="utf-8"))
        stored = document["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ReviewError(f"{path} cannot be read as a review's findings: {error}. Review the site again.") from error
    if stored != FORMAT:
        raise ReviewError(f"{path.name} has format {stored}. Update the plugin to read it.")
    return document


def write_document(document: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False), encoding="utf-8")
