"""Runs WhiteboxTools' breach in a scratch folder, under fixed file names, and checks what it writes."""

import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import rasterio

from ...base import children
from ...base.progress import Progress
from ...errors import ReviewError
from ...inputs.needs import Unavailable
from .programs import WHITEBOX

# The default increment once cut a trench 246 ft deep.
FLAT_INCREMENT = 0.000001
_NODATA = -9999
_BYTES_PER_CELL = 16


@cache
def version(program: Path) -> str:
    found = re.search(r"v(\d+\.\d+\.\d+)", children.answer([program, "--version"]))
    return found.group(1) if found else "unknown"


def _write(path: Path, values: np.ndarray) -> None:
    """Plain floats: WhiteboxTools misreads some compressions and still exits 0."""
    rows, columns = values.shape
    kind = "float64" if values.dtype == np.float64 else "float32"
    transform = rasterio.Affine(1, 0, 500_000, 0, -1, 4_000_000)
    with rasterio.open(path, "w", "GTiff", columns, rows, 1, "EPSG:26916", transform, kind, _NODATA) as dataset:
        dataset.write(np.where(np.isnan(values), _NODATA, values).astype(kind), 1)


def _breach_in(folder: Path, program: Path, elevations: np.ndarray, progress: Progress) -> np.ndarray:
    def failed(cause: str) -> Unavailable:
        advice = f"Check that {program} is WhiteboxTools 2.4, and that the disk and memory are not full."
        return Unavailable(f"WhiteboxTools failed in BreachDepressions: {cause}. {advice}", WHITEBOX)

    _write(folder / "dem.tif", elevations)
    # A quote or an equals sign in a path breaks its parser, so it sees only ./name.
    arguments = ["--run=BreachDepressions", "--dem=./dem.tif", "--output=./breached.tif"]
    status, said = children.run([program, *arguments, f"--flat_increment={FLAT_INCREMENT:f}"], folder, progress)
    if status or not (folder / "breached.tif").exists():
        raise failed(f"exit status {status} and no usable output ({' '.join(said.split())[-200:] or 'no message'})")
    try:
        with rasterio.open(folder / "breached.tif") as dataset:
            values = dataset.read(1, out_dtype="float64")
    except rasterio.errors.RasterioError as error:
        raise failed("its output cannot be read") from error
    valid = ~np.isnan(elevations)
    if values.shape != elevations.shape or not ((values > _NODATA) & (values <= elevations + 1))[valid].all():
        raise failed("its output has the wrong shape or range")
    return np.where(valid, values, np.nan)


def breached(program: Path, elevations: np.ndarray, progress: Progress) -> np.ndarray:
    """The ground with a way cut out of every depression."""
    way_out = f"Free some space in {tempfile.gettempdir()}, or point TMPDIR (TEMP on Windows) at a larger disk."
    try:
        with tempfile.TemporaryDirectory(prefix="stormwater-") as folder:
            needed = _BYTES_PER_CELL * elevations.size
            if shutil.disk_usage(folder).free < needed:
                raise ReviewError(f"The disk is too full: routing flow needs {needed / 1e6:,.0f} MB. {way_out}")
            return _breach_in(Path(folder), program, elevations, progress)
    except (OSError, rasterio.errors.RasterioError) as error:
        raise ReviewError(f"Scratch files could not be written; the disk may be full ({error}). {way_out}") from error
