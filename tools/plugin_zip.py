"""Builds the zip that plugins.qgis.org takes. Standard library only."""

from __future__ import annotations

import configparser
import re
import zipfile
from pathlib import Path

from environments import PLUGIN, ROOT

SHIPPED = ["__init__.py", "metadata.txt", "LICENSE", "README.md", "CHANGELOG.md"]
SHIPPED_FOLDERS = ["core", "processing", "plugin", "styles", "models", "test_data", "docs"]
LEFT_OUT = (".pyc", ".zip", "-wal", "-shm", ".aux.xml")


def _metadata() -> configparser.SectionProxy:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    return metadata["general"]


def placeholders() -> list[str]:
    """The addresses in metadata.txt that are under a name reserved for examples, and so cannot answer."""
    keys = ("repository", "tracker", "homepage", "email")
    return [key for key in keys if re.search(r"[/@]example\.(org|com|net)\b|\.example(/|$)", _metadata()[key])]


def build(folder: Path) -> Path:
    files = [ROOT / name for name in SHIPPED]
    files += [path for name in SHIPPED_FOLDERS for path in sorted((ROOT / name).rglob("*")) if path.is_file()]
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{PLUGIN}-{_metadata()['version']}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            if not path.name.endswith(LEFT_OUT) and not path.name.startswith("."):
                archive.write(path, f"{PLUGIN}/{path.relative_to(ROOT).as_posix()}")
    return target
