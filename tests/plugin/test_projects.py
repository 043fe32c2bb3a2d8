"""Villages, applicants' files and saved projects, in the real QGIS desktop."""

from plugin.launching import drive
from shapely import box

from support import submittal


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
    drive(tmp_path, "drive_projects.py")
