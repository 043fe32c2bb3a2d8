import csv
import json

from shapely import LineString, box

from support import SQUARE, run, save, submittal


def test_a_batch_goes_on_past_a_bad_submittal_and_does_only_what_changed(tmp_path):
    (plans := tmp_path / "plans").mkdir()
    for name, x in (("a", 20), ("=b #1", 90)):
        submittal(
            plans / f"{name}.gpkg",
            SITE=(SQUARE, {"land_use": "commercial"}),
            IMPERVIOUS=(box(x, 0, 200, 99), {"status": "proposed"}),
        )
    (plans / "broken.gpkg").write_text("junk")

    def statuses():
        run(
            "reviewbatch",
            SUBMITTALS=plans,
            LAKES=tmp_path / "lake.gpkg",
            ORDINANCE="wales-384",
            LAND_USE="residential",
            OUTPUT_FOLDER=tmp_path / "out",
        )
        with (tmp_path / "out" / "summary.csv").open() as file:
            return [(row["submittal"], row["status"], row["not_met"]) for row in csv.DictReader(file)]

    save(tmp_path / "lake.gpkg", box(-99, 0, 0, 500))
    assert statuses() == [("'=b #1.gpkg", "reviewed", "0"), ("a.gpkg", "reviewed", "1"), ("broken.gpkg", "failed", "")]
    assert 'href="./%3Db%20%231/report.html"' in (tmp_path / "out" / "index.html").read_text()
    assert json.loads((tmp_path / "out" / "a" / "findings.json").read_text())["project"]["land_use"] == "commercial"
    (tmp_path / "out" / "a" / "exhibit.pdf").unlink()
    assert [row[1] for row in statuses()] == ["unchanged", "reviewed", "failed"]
    save(plans / "=b #1.gpkg", LineString([(0, 0), (9, 9)]), layer="UTILITIES")
    assert [row[1] for row in statuses()] == ["reviewed", "unchanged", "failed"]
    save(tmp_path / "lake.gpkg", box(-99, 0, -60, 500))
    assert [row[1:] for row in statuses()[:2]] == [("reviewed", "0"), ("reviewed", "0")]
