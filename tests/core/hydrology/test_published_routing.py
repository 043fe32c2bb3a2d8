"""Our ratings and routing against figures that others have published.

Tables and examples are those of FHWA HEC-22, 4th edition, chapter 10. `published/hec22_broad_weirs.csv` is its table
10.7. Its stages are steps of 0.2 m, rounded to feet for print, so the tests use the steps themselves.
"""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

from stormwater_review.core.hydrology import published
from stormwater_review.core.hydrology.devices import Device, DeviceKind, broad_weir_coefficient, own_flow_cfs
from stormwater_review.core.hydrology.hydrographs import hydrograph
from stormwater_review.core.hydrology.ponds import Pond, Rating, Storage
from stormwater_review.core.hydrology.routing import Node, route, route_network
from support import ACRE, shared

METRE = 1 / 0.3048
STEPS_FT = np.arange(11) * 0.2 * METRE
ORIFICE = Device(name="Low", kind=DeviceKind.ORIFICE, invert_ft=0, diameter_ft=0.15 * METRE)
RISER = Device(name="Rim", kind=DeviceKind.GRATE, invert_ft=0.8 * METRE, diameter_ft=0.53 * METRE)


def reference(name):
    return np.genfromtxt(shared("reference", "routing", name), delimiter=",", names=True)


def volumes(depths_ft, areas_sqft):
    return Storage(tuple(depths_ft), tuple(areas_sqft), (1,) * len(depths_ft)).volume_cuft(np.array(depths_ft))


def test_table_10_2_a_trapezoidal_basin():
    printed = [0, 2_567, 5_425, 8_774, 12_455, 16_548, 21_074, 26_052, 31_503, 37_413, 43_906]
    areas_sqft = (85 + 6 * STEPS_FT) * (43 + 6 * STEPS_FT)
    exact = 85 * 43 * STEPS_FT + 3 * (85 + 43) * STEPS_FT**2 + 12 * STEPS_FT**3
    assert volumes(STEPS_FT, areas_sqft) == pytest.approx(exact, rel=0.001)
    printed[2] = 5_485  # a misprint: the table's own equation, above, gives this
    assert volumes(STEPS_FT, areas_sqft) == pytest.approx(printed, rel=0.01)


def test_table_10_3_a_sloping_pipe_given_as_stages_and_areas():
    printed = [41.6, 222.8, 588.8, 1_159.9, 1_940.0, 2_917.3, 4_061.1, 4_676.9]
    radius_ft, depths_ft = 0.75 * METRE, np.linspace(0, 1.5 * METRE, 151)
    angles = 2 * np.arccos(np.clip(1 - depths_ft / radius_ft, -1, 1))
    surfaces_sqft = radius_ft**2 / 2 * (angles - np.sin(angles)) / 0.01
    rows = [*range(20, 141, 20), 150]
    found, over_ft = volumes(depths_ft, surfaces_sqft)[rows], depths_ft[rows] - radius_ft
    wedges = 2 / 3 * np.clip(radius_ft**2 - over_ft**2, 0, None) ** 1.5 / 0.01 + over_ft * surfaces_sqft[rows]
    assert found == pytest.approx(wedges, rel=0.002)  # its equation 10.13
    assert found == pytest.approx(printed, rel=0.01, abs=4)


@pytest.mark.parametrize(
    ("step_ft", "areas_sqft", "printed"),
    [
        (
            1,
            [0, 490, 1740, 4290, 6880, 10320, 12830, 15500, 19870],
            [245, 1360, 4375, 9960, 18560, 30135, 44300, 61985],
        ),
        (0.25, [2000, 2200, 2300, 2500, 2800, 3000, 3100], [525, 1087.5, 1687.5, 2350, 3075, 3837.5]),
        (
            0.5,
            [33500, 33800, 34300, 34600, 35300, 35700, 36200, 36800, 37500, 38000, 38800],
            [16825, 33850, 51075, 68550, 86300, 104275, 122525, 141100, 159975, 179175],
        ),
    ],
    ids=["10.4", "10.5", "10.11"],
)
def test_tables_of_storage_from_contours(step_ft, areas_sqft, printed):
    assert volumes(step_ft * np.arange(len(areas_sqft)), areas_sqft)[1:] == pytest.approx(printed)


def test_table_10_6_an_orifice():
    printed = [0, 0.61, 0.93, 1.20, 1.39, 1.59, 1.74, 1.89, 2.04, 2.16, 2.29]
    found = own_flow_cfs(ORIFICE, STEPS_FT)
    assert found[2:] == pytest.approx(printed[2:], rel=0.02)
    # The first row is printed at the rounded depth.
    assert own_flow_cfs(ORIFICE, np.array([0.7]))[0] == pytest.approx(printed[1], rel=0.02)


def test_table_10_7_broad_crested_weirs():
    """It prints Brater and King's coefficients over the root of 2g, to two places."""
    with (Path(__file__).parent / "published" / "hec22_broad_weirs.csv").open(encoding="utf-8") as file:
        heading, *rows = csv.reader(file)
    heads_ft, *columns = np.array(rows, dtype=float).T
    for breadth, printed in zip(heading[1:], columns):
        assert broad_weir_coefficient(heads_ft, float(breadth)) / math.sqrt(64.4) == pytest.approx(printed, abs=0.005)


def test_table_10_8_a_riser():
    heads_ft = np.array([0.33, 0.66, 1.31, 1.97, 2.63, 3.28, 3.94])
    printed = [3.5, 9.2, 13.1, 15.9, 18.7, 20.8, 22.6]
    assert own_flow_cfs(RISER, RISER.invert_ft + heads_ft) == pytest.approx(printed, rel=0.01, abs=0.12)


def test_table_10_10_an_orifice_and_a_riser_together():
    """Less its spillway, whose size is not printed."""
    printed = [0.93, 1.20, 1.39, 10.77, 14.81, 17.78, 20.76, 62.55 - 39.55, 80.69 - 55.80]
    rating = Pond(parts=(Storage((0, 7), (1_000, 1_000), (1, 1)),), devices=(ORIFICE, RISER)).rating
    assert np.interp(STEPS_FT[2:], rating.levels_ft, rating.total_cfs) == pytest.approx(printed, rel=0.02)


def test_hec_hms():
    table, results = (reference(f"hec-hms-cherry_cricket_{name}.csv") for name in ("resmodel", "hms_results"))
    rating = Rating(table["elev_ft"], table["stor_acft"] * ACRE, {"": table["outflow_cfs"]}, np.zeros(len(table)))
    routed = route(reference("hec-hms-cherry_cricket_inflow.csv")["inflow_cfs"], 3600, rating, 5_565)
    assert routed.outflow_cfs == pytest.approx(results["outflow_cfs"], rel=0.001)
    assert routed.levels_ft == pytest.approx(results["elevation_ft"], abs=0.001)


def published_device(number, given):
    kind = {"broad_crested_weir": "broad_weir"}.get(given["type"], given["type"])
    return Device(
        name=str(number),
        kind=DeviceKind("grate" if given.get("plane") == "horizontal" else kind),
        invert_ft=given["invert"],
        **{f"{size}_ft": given.get(f"{size}_in", 0) / 12 for size in ("diameter", "width", "height")},
        **{name: given[name] for name in ("count", "length_ft", "breadth_ft", "n") if name in given},
        perimeter_ft=2 * sum(given.get("frame_in", ())) / 12 or None,
        outlet_invert_ft=given.get("outlet_invert"),
        entrance_loss=given.get("ke", 0.5),
        through=str(given["to"]) if isinstance(given["to"], int) else "",
    )


def published_pond(case):
    parts = [
        Storage(*zip(*((*row, part["voids"]) for row in part["elevation_ft_area_sqft"]))) for part in case["storage"]
    ]
    devices = list(enumerate(case["devices"], 1))
    return Pond(
        parts=tuple(parts),
        devices=tuple(published_device(number, each) for number, each in devices if each["type"] != "exfiltration"),
        normal_water_ft=case["start_elevation"],
        rate_inhr=sum(each.get("conductivity_in_h", 0) for _, each in devices),
    )


@pytest.mark.parametrize(
    ("pond", "storm"), [(pond, storm) for pond in range(4) for storm in range(4 if pond == 3 else 2)]
)
def test_published_ponds(monkeypatch, pond, storm):
    case = json.loads(shared("reference", "routing", "ponds.json").read_text(encoding="utf-8"))[pond]
    if case["storm"] == "type_ia":  # which no ordinance of ours uses, so the plugin does not carry it
        shares, column = reference("nrcs-type-ia-iii.csv")["type_ia"], published.column
        monkeypatch.setattr(
            published, "column", lambda table, name: shares if name == "type_ia" else column(table, name)
        )
    printed, (acres, numbers) = case["published"][storm], np.array(case["acres_cn"]).T
    cn = round(np.average(numbers, weights=acres))
    runoff = hydrograph(printed["rain_in"], case["storm"], cn, case["tc_min"], acres.sum() * ACRE)
    routed = route_network({"pond": Node(pond=published_pond(case))}, {"pond": runoff})["pond"]
    leaving_cfs = (routed.outflow_cfs + routed.infiltration_cfs).max()
    assert routed.peak_level_ft == pytest.approx(printed["peak_elevation_ft"], abs=0.1)
    assert leaving_cfs == pytest.approx(printed["outflow_cfs"], rel=0.08, abs=0.02)


def test_published_peaks_are_as_near_as_the_manual_says():
    with shared("reference", "routing", "subcatchments.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            acres, numbers = np.array([each.split(":") for each in row["acres:cn"].split(";")], dtype=float).T
            cn, printed = round(np.average(numbers, weights=acres)), float(row["peak_cfs"])
            flow = hydrograph(float(row["rain_in"]), row["storm"], cn, float(row["tc_min"]), acres.sum() * ACRE)
            # Peaks are printed to 0.01 cfs.
            assert 0.995 * printed - 0.005 <= flow.peak_cfs <= 1.023 * printed + 0.005
