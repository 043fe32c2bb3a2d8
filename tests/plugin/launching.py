"""Starts the real QGIS desktop under a virtual display, and has it run a script."""

import os
import subprocess
from pathlib import Path

import environments

from support import program

HERE = Path(__file__).parent
OFFLINE = r"""
[core]
NewsFeed\httpsfeedqgisorg\disabled=true
[app]
news-feed\items\httpsfeedqgisorg\disabled=true
plugin-manager\automatically-check-for-updates=false
[fonts]
downloadMissingFonts=false
"""


def drive(folder, script, **variables):
    """A second call with the same folder is a restart: it finds the profile as the first left it."""
    config, outcome = folder / "config", folder / "outcome.txt"
    if not config.exists():
        environments.enable_plugin(config)
        settings = next(config.rglob("QGIS3.ini"))
        settings.write_text(settings.read_text() + OFFLINE)
    outcome.unlink(missing_ok=True)
    with subprocess.Popen(
        [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"],
        stdout=subprocess.PIPE,
        text=True,
    ) as display:
        try:
            env = {
                **os.environ,
                **variables,
                "DISPLAY": f":{display.stdout.readline().strip()}",
                "QT_QPA_PLATFORM": "xcb",
                "HOME": str(folder),
                "DRIVE_FOLDER": str(folder),
                "QGIS_CUSTOM_CONFIG_PATH": str(config),
                "PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(HERE)]),
            }
            command = ["qgis", "--nologo", "--noversioncheck", "--code", HERE / script]
            done = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, timeout=360)
        finally:
            display.terminate()
    assert outcome.exists(), done.stderr[-3000:]
    assert outcome.read_text() == "passed", outcome.read_text()
