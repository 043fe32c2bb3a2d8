"""Whole reviews of real sites, against the figures in their notes."""

import pytest

from support import (
    by_id,
    read,
    review,
    shared,
)


def test_plainfield(tmp_path):
    data = shared("data", "wi-plainfield")
    document = review(
        tmp_path,
        SUBMITTAL=data / "plan.gpkg",
        LAKES=data / "all_lakes.shp",
        WELLS=data / "wu_points.shp",
        DEM=data / "dem10m.tif",
        Z_UNIT="metres",
    )
    facts, findings = document["facts"], by_id(document)
    assert (facts["site_sqft"], facts["disturbed_sqft"], facts["impervious_post_sqft"]) == pytest.approx(
        (854_000, 429_100, 136_400), rel=5e-4
    )
    lake = findings["384-11D(4)(b)[1]|lake"]
    assert (lake["status"], lake["measured"], lake["area_sqft"]) == (
        "not_met",
        pytest.approx(23.67, abs=0.01),
        pytest.approx(1032, abs=1),
    )
    wells = [findings[f"384-11D(3)(b)[5]|{name}"] for name in "ABC"]
    assert [each["status"] for each in wells] == ["needs_decision", "needs_decision", "met"]
    # The distances do not reach roof runoff, but the plan does not show that B takes nothing else.
    assert "As stated: The well distances do not cover" in wells[1]["explanation"]
    assert "SUBWATERSHEDS.drains_to" in wells[1]["missing"]


def test_bangor(tmp_path):
    data = shared("data", "bangor-me")
    document = review(
        tmp_path,
        SITE=data / "site.geojson",
        IMPERVIOUS=data / "airport.geojson",
        WETLANDS=data / "wetland.geojson",
        IMPERVIOUS_STATUS="proposed",
    )
    assert (document["facts"]["site_sqft"], document["facts"]["impervious_post_sqft"]) == pytest.approx(
        (88_188_611, 17_988_659), rel=2e-4
    )
    assert read(document["folder"] / "review.gpkg", "encroachments").query("on_site").area_sqft.sum() == pytest.approx(
        4_993, rel=0.003
    )
