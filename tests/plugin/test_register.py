"""Permits and inspections, in the real desktop."""

from plugin.launching import drive

from support import SQUARE, submittal


def test_from_no_register_to_a_superseded_event_and_a_paper(tmp_path):
    submittal(tmp_path / "plan.gpkg", SITE=(SQUARE, {"name": "Mill Pond", "land_use": "commercial"}))
    drive(tmp_path, "drive_register.py")
