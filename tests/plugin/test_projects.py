"""Villages, applicants' files and saved projects, in the real QGIS desktop."""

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


def test_projects_stay_apart_and_come_back(tmp_path):
    work = tmp_path / "work"
    for number, edge in ((1, 280), (2, 200)):
        (work / f"round-{number}").mkdir(parents=True)
        submittal(
            work / f"round-{number}" / "plan.gpkg",
            Property_Boundary=box(0, 0, 300, 300),
            Grading_Limits=box(10, 10, edge, 290),
            **({"Wetlands": box(310, 0, 400, 300)} if number == 1 else {}),
        )
    submittal(
        tmp_path / "county.gpkg",
        lots=[box(5000, 0, 5100, 300), box(5100, 0, 5300, 300)],
        inventory=box(5320, 0, 5500, 300),
    )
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
            command = ["qgis", "--nologo", "--noversioncheck", "--code", Path(__file__).with_name("drive_projects.py")]
            done = subprocess.run(
                command, env={**os.environ, **env}, cwd=tmp_path, capture_output=True, text=True, timeout=240
            )
        finally:
            display.terminate()
    assert (tmp_path / "outcome.txt").exists(), done.stderr[-3000:]
    outcome = (tmp_path / "outcome.txt").read_text()
    assert outcome == "passed", outcome
