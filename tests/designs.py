"""A sound store with a wet pond, and ways to make it fail one standard each. The land falls 2% to the south."""

import numpy as np
from shapely import LineString, Point, box

SITE, EVERYWHERE, OUTLINE = box(0, 0, 400, 400), box(-900, -900, 1300, 1300), box(100, 20, 300, 140)
LOT = (box(50, 200, 350, 300), {"name": "Lot", "status": "proposed", "surface": "parking", "connected": "yes"})
STORE = {"name": "Store", "status": "proposed", "surface": "roof", "connected": "yes", "basement_ft": 909}
POND = {"name": "Pond", "kind": "detention", "source": "parking", "bottom_ft": 896, "normal_water_ft": 900}
BASIN = {"kind": "infiltration", "bottom_ft": 900, "normal_water_ft": None, "rate_inhr": 0.5}
BORING = {"name": "B1", "groundwater_ft": 880, "bedrock_ft": 860, "texture": "loam", "rate_inhr": 1}
NONE = ["STREAMS", "LAKES", "WETLANDS", "WELLS", "KARST", "SOURCE_AREAS", "FLOODPLAINS", "CORRIDORS", "CONVEYANCES"]


def pond(shape=OUTLINE, **fields):
    return shape, {**POND, "top_ft": 904, "drains_to": "South", **fields}


def store(shape=None, **fields):
    return shape or box(140, 300, 260, 380), {**STORE, "lowest_opening_ft": 909, **fields}


def stages(floor_ft=896, voids=None):
    """200 by 120 ft at 904, with 4:1 sides."""
    return [
        {
            "practice": "Pond",
            "elevation_ft": z,
            "area_sqft": (200 - 8 * (904 - z)) * (120 - 8 * (904 - z)),
            "voids": voids,
        }
        for z in range(floor_ft, 905)
    ]


def outlets(inches=4, invert_ft=900, spillway_ft=20):
    return [
        {"practice": "Pond", "name": "Low", "kind": "orifice", "invert_ft": invert_ft, "diameter_in": inches},
        {
            "practice": "Pond",
            "name": "Spillway",
            "kind": "broad_weir",
            "invert_ft": 903,
            "length_ft": spillway_ft,
            "breadth_ft": 10,
        },
    ]


def areas(before=(), **after):
    return [
        (SITE, {"name": "E", "condition": "existing", "cn": 58, "tc_min": 18, "drains_to": "South", **dict(before)}),
        (SITE, {"name": "P", "condition": "proposed", "cn": 70, "tc_min": 8, "drains_to": "Pond", **after}),
    ]


def sewer(name, points, inches, upper_ft, lower_ft, **fields):
    sizes = {"diameter_in": inches, "n": 0.013, "upstream_invert_ft": upper_ft, "downstream_invert_ft": lower_ft}
    return LineString(points), {"name": name, "kind": "sewer", "status": "proposed", **sizes, **fields}


def existing_ground(x, y):
    inside = 902 + 0.02 * np.minimum(y, 400) + 0.01 * np.minimum(abs(x - 200), 200)
    return inside - 0.05 * (np.maximum(y - 400, 0) + np.maximum(abs(x - 200) - 200, 0))


def sound(**changes):
    plan = {
        "SITE": SITE,
        "DISTURBANCE": SITE,
        "IMPERVIOUS": [LOT, store()],
        "SOILS": (EVERYWHERE, {"hsg": "B", "hydric": "no"}),
        "COVER_EXISTING": (EVERYWHERE, {"cover": "meadow"}),
        "COVER_PROPOSED": (SITE, {"cover": "lawn"}),
        "SUBWATERSHEDS": areas(),
        "PRACTICES": [pond()],
        "STAGE_AREAS": stages(),
        "OUTLET_DEVICES": outlets(2),
        "BORINGS": [(Point(200, 80), BORING), (Point(200, 340), {**BORING, "name": "B2"})],
        "ROADS": box(-100, -60, 500, 0),
        "LAND_USE": "commercial",
        "DEVELOPMENT": "new",
        "NEW_ROAD": "no",
        "LAND_DIVISION": "none",
        "NONE_PRESENT": [name for name in NONE if name not in changes],
        **changes,
    }
    return {name: each for name, each in plan.items() if each is not None}


def infiltrating(water_ft=880, **changes):
    boring = (Point(200, 80), {**BORING, "groundwater_ft": water_ft})
    return sound(**{"PRACTICES": [pond(**BASIN)], "STAGE_AREAS": stages(900), "BORINGS": [boring], **changes})


# By the standard that each fails.
FAILING = {
    "separation": infiltrating(899.5),
    "infiltration_exclusions": infiltrating(WELLS=[(Point(350, 80), {"kind": "private"})]),
    "peak_discharge": sound(OUTLET_DEVICES=outlets(24)),
    "basin_setback": sound(IMPERVIOUS=[LOT, store(box(140, 150, 260, 200))]),
    "protective_areas": sound(WETLANDS=[(box(-400, -100, 45, 700), {"susceptibility": "less"})]),
    "stormwater_practice_siting": sound(FLOODPLAINS=[box(0, 0, 400, 60)]),
    "stockpile_setback": sound(PRACTICES=[pond(), (box(330, 10, 380, 60), {"name": "Pile", "kind": "stockpile"})]),
    "sewer_capacity": sound(
        SUBWATERSHEDS=areas(drains_to="ST-1"), CONVEYANCES=[sewer("ST-1", [(200, 205), (200, 135)], 8, 903, 902.5)]
    ),
}
