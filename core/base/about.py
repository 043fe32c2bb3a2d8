"""Where the plugin is, and its version."""

import configparser
import hashlib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STYLES = ROOT / "styles"


def version() -> str:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    return metadata["general"]["version"]


@cache
def code_digest() -> str:
    """Changes with any of core's code or tables, so that nothing cached outlives the code that made it."""
    files = (
        path for path in sorted((ROOT / "core").rglob("*")) if path.suffix in (".py", ".toml", ".csv", ".html", ".css")
    )
    return hashlib.sha256(version().encode() + b"".join(path.read_bytes() for path in files)).hexdigest()
