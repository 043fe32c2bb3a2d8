"""Drives the real QGIS desktop under a virtual display."""

from plugin.launching import drive
from shapely import box

from support import program, submittal


def test_from_the_sample_to_a_decision(tmp_path):
    program("pdftotext")
    submittal(
        tmp_path / "county.gpkg", lots=[box(0, 0, 100, 300), box(100, 0, 300, 300)], wetlands=box(320, 0, 500, 300)
    )
    drive(tmp_path, "drive_desktop.py")
