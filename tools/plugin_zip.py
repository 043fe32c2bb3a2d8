"""Builds the zip that plugins.qgis.org takes. Standard library only."""

from __future__ import annotations

import configparser
import hashlib
import re
import runpy
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from environments import PLUGIN, ROOT, cache_folder, enable_plugin

SHIPPED = ["__init__.py", "metadata.txt", "LICENSE", "README.md", "CHANGELOG.md"]
SHIPPED_FOLDERS = ["core", "processing", "plugin", "styles", "models", "test_data", "docs"]
LEFT_OUT = (".pyc", ".zip", "-wal", "-shm", ".aux.xml")
LIBRARIES = runpy.run_path(str(ROOT / "core" / "base" / "packages.py"))["LIBRARIES"]


def _metadata() -> configparser.SectionProxy:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    return metadata["general"]


def placeholders() -> list[str]:
    """The addresses in metadata.txt that are under a name reserved for examples, and so cannot answer."""
    keys = ("repository", "tracker", "homepage", "email")
    return [key for key in keys if re.search(r"[/@]example\.(org|com|net)\b|\.example(/|$)", _metadata()[key])]


def _libraries() -> Path:
    """The pinned wheels that suit every platform, unpacked with their licences. They are downloaded once."""
    folder = cache_folder() / f"libraries-{hashlib.sha256(LIBRARIES.pins.encode()).hexdigest()[:10]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            options = ["--quiet", "--no-deps", "--only-binary=:all:", "--platform=any", "--python-version=3.11"]
            command = [sys.executable, "-m", "pip", "download", *options, "--dest", scratch, *LIBRARIES.pins.split()]
            subprocess.run(command, check=True, stdout=sys.stderr)
            for wheel in Path(scratch).glob("*.whl"):
                with zipfile.ZipFile(wheel) as archive:
                    archive.extractall(Path(scratch, "unpacked"))
            if not folder.exists():  # another of pytest's workers may have been quicker
                Path(scratch, "unpacked").rename(folder)
    return folder


def build(folder: Path) -> Path:
    own = [*(ROOT / name for name in SHIPPED), *(path for name in SHIPPED_FOLDERS for path in (ROOT / name).rglob("*"))]
    files, libraries = {path.relative_to(ROOT): path for path in own}, _libraries()
    files |= {LIBRARIES.folder / path.relative_to(libraries): path for path in libraries.rglob("*")}
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{PLUGIN}-{_metadata()['version']}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in sorted(files.items()):
            if path.is_file() and not path.name.endswith(LEFT_OUT) and not path.name.startswith("."):
                archive.write(path, f"{PLUGIN}/{name.as_posix()}")
    return target


def install(config: Path) -> None:
    """Unpacks the zip into a fresh profile and enables it, as Install from ZIP does."""
    enable_plugin(config)
    with zipfile.ZipFile(build(config)) as archive:
        archive.extractall(config / "profiles" / "default" / "python" / "plugins")
