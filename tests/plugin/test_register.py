"""Permits and inspections, in the real desktop."""

from plugin.launching import drive

from support import SQUARE, submittal


def test_an_event_is_questioned_stored_and_superseded(tmp_path):
    drive(tmp_path, "drive_register.py", STORY="log")


def test_from_what_is_due_to_a_paper_and_a_recorded_letter(tmp_path):
    submittal(tmp_path / "plan.gpkg", SITE=(SQUARE, {"name": "Mill Pond", "land_use": "commercial"}))
    drive(tmp_path, "drive_register.py", STORY="duties")
