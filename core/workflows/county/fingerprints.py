"""A hash of all that a review rests on, so that a batch can tell what has changed."""

import hashlib
from pathlib import Path

from ...base import about
from ...base.packages import missing
from ...casefile import remarks
from ...errors import ReviewError
from ...inputs.formats import ssurgo
from ...inputs.formats.memory import MemorySource
from ...inputs.request import Request
from ...land.terrain.programs import find_whitebox
from ...report import names
from ...rules.standards import packs_at_hand


def _stamps(path: Path) -> list[tuple[str, int, int]]:
    """A file with its sidecars, or a folder with its files. An empty write-ahead log only means that it is open."""
    files = (
        path.rglob("*")
        if path.is_dir()
        else [each for each in path.parent.iterdir() if each.name.startswith(f"{path.stem}.")]
    )
    stats = ((each, each.stat()) for each in sorted(files) if not each.name.endswith(("-shm", ".aux.xml", ".qml")))
    return [(each.name, stat.st_size, stat.st_mtime_ns) for each, stat in stats if stat.st_size]


def shared_fingerprint(request: Request) -> bytes:
    try:
        whitebox = str(find_whitebox(request.whitebox))
    except ReviewError:
        whitebox = ""
    settings = sorted((name, repr(value)) for name, value in request.settings.items() if name != "redo")
    own_pack = packs_at_hand(request)(None)
    pack = own_pack and own_pack.sha256
    digest = hashlib.sha256(repr((about.code_digest(), settings, request.mappings, pack, whitebox, missing())).encode())
    for name in ("rainfall_file", "letterhead"):
        if (path := Path(request.setting(name) or "")).is_file():
            digest.update(path.read_bytes())
    for name, sources in sorted(request.base_layers.items()):
        for source in sources:
            digest.update(repr((name, source.name, source.crs_wkt)).encode())
            if source.path and not isinstance(source, MemorySource):
                digest.update(repr(_stamps(source.path)).encode())
                continue
            for batch in source.batches(source.field_names):
                digest.update(
                    b"".join(filter(None, batch.wkb))
                    + repr([each.tolist() for each in batch.columns.values()]).encode()
                )
            if name == "SOILS" and source.path:
                digest.update(repr(sorted(ssurgo.map_units(source.path).items())).encode())
    for name, raster in sorted(request.base_rasters.items()):
        digest.update(
            repr((name, raster, _stamps(raster.path) if raster.path and raster.path.exists() else None)).encode()
        )
    return digest.digest()


def review_fingerprint(shared: bytes, submittal: Path, folder: Path) -> str:
    digest = hashlib.sha256(shared)
    engineers = (folder / names.DECISIONS, folder / remarks.FILE, folder / names.LAYOUT)
    for path in (submittal, Path(f"{submittal}-wal"), *engineers):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
