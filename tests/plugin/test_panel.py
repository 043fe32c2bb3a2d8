"""The engineer's own review, in the real desktop. The plan paves 30 ft from a lake."""

from plugin.launching import drive
from shapely import box

from support import SQUARE, submittal


def test_from_a_comment_to_an_issued_letter_and_the_next_round(tmp_path):
    submittal(
        tmp_path / "plan.gpkg",
        SITE=(SQUARE, {"name": "Mill Pond", "land_use": "commercial"}),
        IMPERVIOUS=(box(30, 0, 200, 300), {"status": "proposed", "surface": "parking"}),
        LAKES=(box(-100, 0, 0, 500), {}),
    )
    drive(tmp_path, "drive_panel.py")
