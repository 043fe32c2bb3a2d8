"""Our hydrology against figures that others have published.

- `published/tr55_runoff_depths.csv`: USDA TR-55 (1986), table 2-1, by way of the R package iemiscdata.
- `published/hydrocad_peaks.csv`: HydroCAD 7.10, in a 2013 drainage report in the public records of Chanhassen,
  Minnesota.
"""

import csv
from pathlib import Path

import pytest

from stormwater_review.core.hydrology.hydrographs import hydrograph, runoff_in
from stormwater_review.core.hydrology.travel_time import Channel, channel_flow_min, shallow_flow_min, sheet_flow_min

SQFT_PER_ACRE = 43_560


def published(name):
    with (Path(__file__).parent / "published" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("row", published("tr55_runoff_depths"), ids=lambda row: f"{row['rain_in']} in")
def test_tr55_runoff_depths(row):
    rain = float(row["rain_in"])
    printed = {int(column.removeprefix("cn_")): float(depth) for column, depth in row.items() if column != "rain_in"}
    if rain == 7.0:
        printed[50] = 1.667  # the table's one misprint, 1.68
    assert {cn: float(runoff_in(rain, cn)) for cn in printed} == pytest.approx(printed, abs=0.005 + 1e-9)


def test_tr55_example_3_1_travel_times():
    minutes = (
        sheet_flow_min(0.24, 100, 0.01, 3.6),
        shallow_flow_min(1400, 0.01, False),
        channel_flow_min(7300, 0.005, Channel(0.05, 27 / 28.2)),
    )
    assert [round(each / 60, 2) for each in (*minutes, sum(minutes))] == [0.30, 0.24, 0.99, 1.53]


def test_hydrocad_travel_times():
    """From a report in the public records of Eugene, Oregon."""
    assert round(sheet_flow_min(0.15, 160, 0.15, 3.12), 1) == 6.5
    assert round(shallow_flow_min(400, 0.08, True), 1) == 1.2


@pytest.mark.parametrize("row", published("hydrocad_peaks"), ids=lambda row: f"{row['area_ac']} acres")
def test_peaks_are_a_little_over_those_of_hydrocad_7(row):
    """Later versions print higher peaks, which `test_published_routing.py` compares more closely."""
    rain, cn, tc_min, acres = (float(row[name]) for name in ("rain_in", "cn", "tc_min", "area_ac"))
    flow = hydrograph(rain, row["distribution"], cn, tc_min, acres * SQFT_PER_ACRE)
    assert 1.025 < flow.peak_cfs / float(row["peak_cfs"]) < 1.08
