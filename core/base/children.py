"""Runs other programs, with no shell and no console, and ends them when a run is cancelled."""

import os
import subprocess  # nosec B404
import sys
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from ..errors import ReviewError
from .progress import Progress, stop_if_cancelled

_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
Command = Sequence[str | Path]


def answer(command: Command) -> str:
    """What a quick command prints; nothing if it cannot be run."""
    try:
        done = subprocess.run(
            command, capture_output=True, timeout=20, creationflags=_NO_CONSOLE, stdin=subprocess.DEVNULL
        )  # nosec B603
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()


def run(command: Command, folder: Path, progress: Progress, **variables: str) -> tuple[int, str]:
    """The exit status, and all that was printed. A program that cannot start has failed like any other."""
    env: Mapping[str, str] | None = {**os.environ, **variables} if variables else None
    with (folder / "log").open("w+b") as log:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=_NO_CONSOLE,
            )  # nosec B603
        except OSError as error:
            return 1, f"it could not be started: {error.strerror}"
        try:
            while process.poll() is None:
                stop_if_cancelled(progress)
                time.sleep(0.003)
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        return process.returncode, log.read().decode(errors="replace")


@cache
def interpreter() -> Path:
    """QGIS's own Python as a program. Inside QGIS, sys.executable is often QGIS itself, and must not be run."""
    executable, prefix, release = Path(sys.executable), Path(sys.exec_prefix), sys.version_info[:2]
    name = "python{}.{}".format(*release)
    places = [
        prefix / "python.exe",  # OSGeo4W and conda
        executable.parent / "python3.exe",
        # macOS from 3.44: this script sets what the program beside it needs. qgis_process is an app within the app.
        *(folder / "MacOS" / "python" for folder in executable.parents if folder.name == "Contents"),
        executable.parent / "bin" / "python3",
        prefix / "bin" / name,
        *[executable] * executable.name.lower().startswith("python"),
    ]
    for path in places:
        if path.is_file() and answer([path, "-S", "-c", "import sys; print(sys.version_info[:2])"]) == str(release):
            return path
    raise ReviewError(f"The program {name} was not found in {prefix} or beside {executable}. Install QGIS again.")
