"""Builds the conda-forge environments and the private QGIS profile. Standard library only."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLUGIN = "stormwater_review"
WINDOWS = sys.platform == "win32"
CURRENT = ROOT / "environment.yml"
OLDEST = ROOT / "tools" / "environment-oldest.yml"

RATTLER_SCRIPT = """
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main():
    records = await solve(["conda-forge"], sys.argv[2:], virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=sys.argv[1], show_progress=False)

asyncio.run(main())
os._exit(0)  # rattler's threads can crash the interpreter's shutdown
"""


def cache_folder() -> Path:
    if "STORMWATER_DEV_CACHE" in os.environ:
        return Path(os.environ["STORMWATER_DEV_CACHE"])
    if WINDOWS:
        base = Path(os.environ["LOCALAPPDATA"])
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Caches"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return base / "stormwater-review"


def _packages(spec: Path) -> tuple[list[str], list[str]]:
    """The conda and pip packages of an environment file; a stock Python has no YAML parser."""
    lines = spec.read_text(encoding="utf-8").split("dependencies:")[1].splitlines()
    conda = [line[4:] for line in lines if line.startswith("  - ") and not line.endswith(":")]
    return conda, [line[8:] for line in lines if line.startswith("      - ")]


def _run(*command: object) -> None:
    # Standard input and output belong to the command that the user asked for.
    subprocess.run([str(word) for word in command], check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def _install_with_rattler(prefix: Path, packages: list[str]) -> None:
    bootstrap = cache_folder() / "bootstrap"
    python = bootstrap / ("Scripts/python.exe" if WINDOWS else "bin/python")
    _run(sys.executable, "-m", "venv", bootstrap)
    _run(python, "-m", "pip", "install", "--quiet", "py-rattler")
    _run(python, "-I", "-c", RATTLER_SCRIPT, prefix, *packages)


def python_of(prefix: Path) -> Path:
    return prefix / ("python.exe" if WINDOWS else "bin/python")


def build(spec: Path = CURRENT) -> Path:
    """The environment's folder, built if it is not there yet."""
    conda, pip = _packages(spec)
    prefix = cache_folder() / ("env-" + hashlib.sha256(repr((conda, pip)).encode()).hexdigest()[:10])
    if (prefix / ".complete").exists():
        return prefix
    print(f"Building the environment of {spec.name} in {prefix}; this takes a few minutes, once.", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    if shutil.which("micromamba"):
        _run("micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", *conda)
    else:
        _install_with_rattler(prefix, conda)
    if pip:
        _run(python_of(prefix), "-I", "-m", "pip", "install", "--quiet", *pip)
    (prefix / ".complete").touch()
    return prefix


def enable_plugin(config: Path) -> None:
    """Write a fresh profile's settings, as `qgis_process plugins enable` would."""
    # The folder is named for the organisation, which macOS takes from the domain.
    settings = config / "profiles" / "default" / ("qgis.org" if sys.platform == "darwin" else "QGIS") / "QGIS3.ini"
    if not settings.exists():
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(f"[PythonPlugins]\n{PLUGIN}=true\nprocessing=true\n", encoding="utf-8")


def _link_checkout(plugins: Path) -> None:
    link = plugins / PLUGIN
    if link.exists():
        return
    plugins.mkdir(parents=True, exist_ok=True)
    if WINDOWS:
        _run("cmd", "/c", "mklink", "/J", link, ROOT)  # a junction needs no administrator
    else:
        link.symlink_to(ROOT, target_is_directory=True)


def variables(prefix: Path) -> dict[str, str]:
    """What activating the environment would set, with a profile of this checkout's own."""
    home = cache_folder() / ("profile-" + hashlib.sha256(f"{ROOT}{prefix}".encode()).hexdigest()[:10])
    _link_checkout(home / "plugins")
    enable_plugin(home)
    (home / "run").mkdir(mode=0o700, exist_ok=True)
    base = prefix / "Library" if WINDOWS else prefix
    qgis_python = base / "python" if WINDOWS else base / "share" / "qgis" / "python"
    programs = [prefix, base / "bin", prefix / "Scripts"] if WINDOWS else [base / "bin"]
    if sys.platform == "darwin":
        programs += [prefix / "QGIS.app/Contents/MacOS", prefix / "QGIS.app/Contents/MacOS/bin"]
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PROJ_LIB")}
    env.setdefault("QT_QPA_PLATFORM", "offscreen")
    env.setdefault("XDG_RUNTIME_DIR", str(home / "run"))
    env.setdefault("QGIS_CUSTOM_CONFIG_PATH", str(home))
    env.update(
        PATH=os.pathsep.join([*map(str, programs), os.environ.get("PATH", "")]),
        PYTHONPATH=os.pathsep.join(map(str, [qgis_python, qgis_python / "plugins", home / "plugins"])),
        PYTHONNOUSERSITE="1",
        PYTHONSAFEPATH="1",  # with the checkout on sys.path, our processing/ would hide QGIS's
        CONDA_PREFIX=str(prefix),
        QGIS_PREFIX_PATH=str(base),
        QGIS_PLUGINPATH=str(home / "plugins"),
        QT_PLUGIN_PATH=str(base / "plugins"),
        GDAL_DATA=str(base / "share" / "gdal"),
        GDAL_DRIVER_PATH=str(base / "lib" / "gdalplugins"),
        PROJ_DATA=str(base / "share" / "proj"),
        PROJ_NETWORK="OFF",  # without a network, transforms would stall or give infinities
    )
    return env


def with_profile(env: dict[str, str], config: Path) -> dict[str, str]:
    """The same QGIS with another profile, from which the checkout cannot be imported."""
    imports = [path for path in env["PYTHONPATH"].split(os.pathsep) if path != env["QGIS_PLUGINPATH"]]
    return env | {"QGIS_CUSTOM_CONFIG_PATH": str(config), "QGIS_PLUGINPATH": "", "PYTHONPATH": os.pathsep.join(imports)}
