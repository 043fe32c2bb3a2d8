"""Drives the real QGIS desktop under a virtual display."""

import os
import subprocess
from pathlib import Path

import environments
from shapely import box

from support import program, submittal

OFFLINE = r"""
[core]
NewsFeed\httpsfeedqgisorg\disabled=true
[app]
news-feed\items\httpsfeedqgisorg\disabled=true
plugin-manager\automatically-check-for-updates=false
"""


def drive(tmp_path, script):
    environments.enable_plugin(tmp_path / "config")
    settings = next((tmp_path / "config").rglob("QGIS3.ini"))
    settings.write_text(settings.read_text() + OFFLINE)
    with subprocess.Popen(
        [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"],
        stdout=subprocess.PIPE,
        text=True,
    ) as display:
        try:
            env = {
                "DISPLAY": f":{display.stdout.readline().strip()}",
                "QT_QPA_PLATFORM": "xcb",
                "HOME": str(tmp_path),
                "DRIVE_FOLDER": str(tmp_path),
                "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path / "config"),
            }
            command = ["qgis", "--nologo", "--noversioncheck", "--code", Path(__file__).with_name(script)]
            done = subprocess.run(
                command, env={**os.environ, **env}, cwd=tmp_path, capture_output=True, text=True, timeout=240
            )
        finally:
            display.terminate()
    assert (tmp_path / "outcome.txt").exists(), done.stderr[-3000:]
    outcome = (tmp_path / "outcome.txt").read_text()
    assert outcome == "passed", outcome


def test_from_the_sample_to_a_decision(tmp_path):
    submittal(
        tmp_path / "county.gpkg", lots=[box(0, 0, 100, 300), box(100, 0, 300, 300)], wetlands=box(320, 0, 500, 300)
    )
    drive(tmp_path, "drive_desktop.py")
