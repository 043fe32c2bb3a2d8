"""Times whole commands, start-up included, with the peak memory of the process and its children together."""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

warnings.filterwarnings("ignore", "More than one layer|Setting the shape")


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def timed(command: list[str], stdin: str = "", cwd: Path | None = None, **env: str) -> Timing:
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, cwd=cwd, env={**os.environ, **env}
        )
        process.stdin.write(stdin.encode())
        process.stdin.close()
        while process.poll() is None:
            with suppress(psutil.Error):
                # A child that has forked but not yet become its own program would count its parent twice.
                children = [each for each in process.children(recursive=True) if each.name() != process.name()]
                peak = max(peak, sum(each.memory_info().rss for each in (process, *children)))
            # Seldom once a run is long: looking takes processor time from a command that uses every core.
            with suppress(psutil.TimeoutExpired):
                process.wait(0.04 if time.perf_counter() - start < 4 else 0.25)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-2000:]}")
    return Timing(seconds, peak / 1e6)


def qgis_process(algorithm: str, cache: Path | None = None, **inputs: object) -> Timing:
    """With nothing cached, unless a cache folder is given."""
    with tempfile.TemporaryDirectory() as empty:
        command = [shutil.which("qgis_process") or "qgis_process", "run", algorithm, "-"]
        return timed(command, json.dumps({"inputs": inputs}, default=str), STORMWATER_CACHE=str(cache or empty))


def medians(*runs: Callable[[], Timing], times: int = 3) -> list[Timing]:
    """The runs take turns, so that a slow spell of the machine falls on all of them alike."""
    rounds = [[run() for run in runs] for _ in range(times)]
    return [
        Timing(statistics.median(each.seconds for each in timings), max(each.megabytes for each in timings))
        for timings in zip(*rounds)
    ]


def median(run: Callable[[], Timing], times: int = 3) -> Timing:
    return medians(run, times=times)[0]


def show(label: str, timing: Timing, remark: str = "") -> Timing:
    print(f"{label:<58}{timing}  {remark}", flush=True)
    return timing


def scratch() -> "tempfile.TemporaryDirectory[str]":
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores", flush=True)
    return tempfile.TemporaryDirectory(prefix="stormwater-benchmark-")
