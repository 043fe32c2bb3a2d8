"""Runs WhiteboxTools in a scratch folder, under fixed file names, and checks what it writes."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import rasterio

from .. import children
from ..errors import ReviewError, Unavailable
from ..progress import Progress
from .programs import WHITEBOX

# The default increment once cut a trench 246 ft deep.
FLAT_INCREMENT = 0.000001
_NODATA = -9999
_BYTES_PER_CELL = 28


@cache
def version(program: Path) -> str:
    found = re.search(r"v(\d+\.\d+\.\d+)", children.answer([program, "--version"]))
    return found.group(1) if found else "unknown"


class Whitebox:
    def __init__(self, program: Path, folder: Path, shape: tuple[int, ...], progress: Progress) -> None:
        self._program, self._folder, self._shape, self._progress = program, folder, shape, progress

    def _failed(self, tool: str, cause: str) -> Unavailable:
        advice = f"Check that {self._program} is WhiteboxTools 2.4, and that the disk and memory are not full."
        return Unavailable(f"WhiteboxTools failed in {tool}: {cause}. {advice}", WHITEBOX)

    def _write(self, name: str, values: np.ndarray) -> None:
        """Plain floats: WhiteboxTools misreads some compressions and still exits 0."""
        rows, columns = values.shape
        kind = "float64" if values.dtype == np.float64 else "float32"
        transform = rasterio.Affine(1, 0, 500_000, 0, -1, 4_000_000)
        with rasterio.open(
            self._folder / name, "w", "GTiff", columns, rows, 1, "EPSG:26916", transform, kind, _NODATA
        ) as dataset:
            dataset.write(np.where(np.isnan(values), _NODATA, values).astype(kind), 1)

    def _run(self, tool: str, output: str, *arguments: str) -> None:
        # A quote or an equals sign in a path breaks its parser, so it sees only ./name.
        command = [str(self._program), f"--run={tool}", f"--output=./{output}", *arguments]
        status, said = children.run(command, self._folder, self._progress)
        if status or not (self._folder / output).exists():
            said = " ".join(said.split())[-200:] or "no message"
            raise self._failed(tool, f"exit status {status} and no usable output ({said})")

    def _read(self, tool: str, name: str, valid: np.ndarray, low: float, high: float) -> np.ndarray:
        try:
            with rasterio.open(self._folder / name) as dataset:
                values = dataset.read(1)
        except rasterio.errors.RasterioError as error:
            raise self._failed(tool, "its output cannot be read") from error
        if values.shape != self._shape or not ((values >= low) & (values <= high))[valid].all():
            raise self._failed(tool, "its output has the wrong shape or range")
        return np.where(valid, values, 0)

    def pointer(self, elevations: np.ndarray) -> np.ndarray:
        """D8 codes, after breaching every depression."""
        self._write("dem.tif", elevations)
        self._run("BreachDepressions", "breached.tif", "--dem=./dem.tif", f"--flat_increment={FLAT_INCREMENT:f}")
        self._run("D8Pointer", "pointer.tif", "--dem=./breached.tif")
        return self._read("D8Pointer", "pointer.tif", ~np.isnan(elevations), 0, 128).astype(np.uint8)


@contextmanager
def whitebox(program: Path, shape: tuple[int, ...], progress: Progress) -> Iterator[Whitebox]:
    way_out = f"Free some space in {tempfile.gettempdir()}, or point TMPDIR (TEMP on Windows) at a larger disk."
    try:
        with tempfile.TemporaryDirectory(prefix="stormwater-") as folder:
            needed = _BYTES_PER_CELL * shape[0] * shape[1]
            if shutil.disk_usage(folder).free < needed:
                raise ReviewError(f"The disk is too full: routing flow needs {needed / 1e6:,.0f} MB. {way_out}")
            yield Whitebox(program, Path(folder), shape, progress)
    except (OSError, rasterio.errors.RasterioError) as error:
        raise ReviewError(f"Scratch files could not be written; the disk may be full ({error}). {way_out}") from error
