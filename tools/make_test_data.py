"""Generates test_data/sample_site.gpkg: an invented office development. Every name and shape in it is made up.

python3 tools/dev.py exec python tools/make_test_data.py
"""

from functools import cache
from pathlib import Path

import numpy as np
import shapely
from osgeo import gdal
from pyproj import CRS
from shapely import LineString, Point, Polygon, affinity, box

from stormwater_review.core.base.about import ROOT
from stormwater_review.core.submittals.template import Rows, write_submittal

WKT = CRS.from_epsg(6609).to_wkt()
# Shapes below are in feet from the site's south-west corner.
EAST, NORTH = 2_402_000, 369_000
WEST_EDGE, SOUTH_EDGE, EAST_EDGE, NORTH_EDGE, CELL = -420, -440, 1_300, 960, 4


def stream_x(y: np.ndarray) -> np.ndarray:
    return 830 + 22 * np.sin(y / 95) + 9 * np.sin(y / 41 + 1)


def blob(x: float, y: float, across: float, up: float, turn: float = 0) -> Polygon:
    angle = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    radius = 1 + 0.09 * np.sin(3 * angle + x) + 0.05 * np.sin(5 * angle + y)
    return affinity.rotate(
        Polygon(np.column_stack([x + across * radius * np.cos(angle), y + up * radius * np.sin(angle)])), turn
    )


def rounded_box(*corners: float, radius: float = 12) -> Polygon:
    return box(*corners).buffer(-radius).buffer(radius, quad_segs=6)


SITE = Polygon([(0, 0), (780, 0), (790, 540), (0, 540)])
BUILDING = box(215, 255, 385, 365).difference(box(215, 335, 260, 365))
PARKING = rounded_box(190, 95, 480, 225).difference(rounded_box(250, 152, 420, 168, radius=7))
EAST_LOT = rounded_box(425, 215, 590, 372)
DRIVE = box(322, -22, 348, 100)
POND, BASIN, GARDEN = (
    rounded_box(560, 85, 700, 185, radius=35),
    rounded_box(80, 70, 160, 170, radius=25),
    rounded_box(415, 396, 502, 450, radius=22),
)
# The bottom of each basin, and the top of its berm.
BASINS = {POND: (949.5, 954.5), BASIN: (966, 967.5), GARDEN: (958.5, 961)}
# Swales lead the runoff of the parking to the pond.
SWALES = shapely.MultiLineString([[(360, 45), (500, 55), (545, 80), (575, 115)], [(600, 250), (590, 200), (585, 170)]])
# Two ditches lead the roof and the north-west slope to the rain garden, and a gutter leads the east lot south.
# Each falls evenly between its two inverts.
DITCHES = {
    LineString([(402, 262), (402, 385), (435, 415)]): (963.2, 961),
    LineString([(305, 525), (345, 450), (435, 425)]): (964, 961),
    LineString([(440, 368), (575, 362), (578, 265), (598, 238)]): (962, 957.5),
}
DISTURBANCE = Polygon(
    [
        (55, 30),
        (300, 30),
        (300, -25),
        (370, -25),
        (370, 30),
        (725, 45),
        (735, 215),
        (615, 260),
        (612, 392),
        (520, 396),
        (515, 455),
        (360, 455),
        (315, 535),
        (285, 535),
        (215, 450),
        (170, 250),
        (55, 205),
    ]
)


NAMED_BASINS = {"Basin A": BASIN, "Rain garden B": GARDEN, "Pond C": POND}
_BARREL = {"diameter_in": 18, "length_ft": 95, "outlet_invert_ft": 949.8, "n": 0.013}
DEVICES = [
    {"practice": practice, "name": name, "kind": kind, "invert_ft": invert_ft, **size}
    for practice, name, kind, invert_ft, size in (
        ("Pond C", "Barrel", "culvert", 950.5, _BARREL),
        ("Pond C", "Low orifice", "orifice", 950.5, {"diameter_in": 8, "through": "Barrel"}),
        ("Pond C", "Riser rim", "grate", 953.2, {"diameter_in": 18, "through": "Barrel"}),
        ("Pond C", "Spillway", "broad_weir", 954.2, {"length_ft": 20, "breadth_ft": 10}),
        ("Basin A", "Spillway", "broad_weir", 966.7, {"length_ft": 12, "breadth_ft": 6}),
        ("Rain garden B", "Overflow pipe", "orifice", 959, {"diameter_in": 24}),
    )
]


def cell_centres() -> list[np.ndarray]:
    return np.meshgrid(
        np.arange(WEST_EDGE, EAST_EDGE, CELL) + CELL / 2, np.arange(NORTH_EDGE, SOUTH_EDGE, -CELL) - CELL / 2
    )


def stages(name: str, outline: Polygon) -> Rows:
    """The areas inside the graded contours, at every foot or less."""
    bottom_ft, top_ft = BASINS[outline]
    ground = surfaces()["PROPOSED_DEM"][shapely.contains_xy(outline, *cell_centres())]
    return [
        (Polygon(), {"practice": name, "elevation_ft": each, "area_sqft": int((ground <= each).sum()) * CELL**2})
        for each in np.linspace(bottom_ft, top_ft, int(np.ceil(top_ft - bottom_ft)) + 1).round(2).tolist()
    ]


def layers() -> dict[str, Rows]:
    y = np.arange(NORTH_EDGE - 10.0, SOUTH_EDGE, -10)
    creek = np.column_stack([stream_x(y), y])
    everywhere = box(WEST_EDGE, SOUTH_EDGE, EAST_EDGE, NORTH_EDGE)
    low_ground = LineString(creek).buffer(170).union(blob(690, 420, 110, 90)).intersection(everywhere)
    upland = blob(-40, 300, 330, 520).intersection(everywhere)
    woods = blob(20, 520, 190, 170).union(LineString(creek).buffer(60)).intersection(everywhere)
    field = box(-300, 10, 740, 500).difference(woods)
    facts = {
        "name": "Sample Office Park",
        "ordinance": "wales-384",
        "land_use": "commercial",
        "development": "new",
        "land_division": "none",
        "new_road": "no",
        "common_plan_impervious_sqft": 0,
        "received_date": "2026-03-02",
        "cost_estimate": 184_000,
        "r_factor": 130,
    }

    def paving(shape: Polygon, status: str, surface: str, connected: str) -> tuple[Polygon, dict[str, str]]:
        return shape, {"status": status, "surface": surface, "connected": connected}

    stream = {"name": "Sample Creek", "width_ft": 8}
    return {
        "SITE": [(SITE, facts)],
        "DISTURBANCE": [(DISTURBANCE, {})],
        "IMPERVIOUS": [
            (
                BUILDING,
                {
                    "status": "proposed",
                    "surface": "roof",
                    "connected": "no",
                    "name": "Office",
                    "lowest_opening_ft": 969,
                },
            ),
            paving(PARKING, "proposed", "parking", "yes"),
            paving(EAST_LOT, "proposed", "parking", "yes"),
            paving(DRIVE, "proposed", "driveway", "yes"),
            paving(box(290, 225, 310, 255), "proposed", "walk", "no"),
            paving(box(490, 55, 530, 85), "removed", "roof", "no"),
            paving(box(20, 240, 60, 270), "existing", "roof", "no"),
            paving(box(WEST_EDGE, -46, EAST_EDGE, -22), "existing", "road", "no"),
        ],
        "UTILITIES": [
            (LineString([(360, -20), (360, 90), (365, 255)]), {"method": "trench"}),
            (LineString([(200, -20), (200, 260)]), {"method": "bored"}),
        ],
        "STREAMS": [
            (LineString(creek[y >= 0]), {**stream, "flow": "perennial"}),
            (LineString(creek[(y <= 0) & (y >= -70)]), {"flow": "piped"}),
            (LineString(creek[y <= -70]), {**stream, "flow": "perennial"}),
        ],
        "WETLANDS": [
            (blob(690, 420, 66, 52, 20), {"name": "Sedge meadow", "type": "sedge meadow"}),
            (blob(470, 545, 80, 38), {"name": "Shallow marsh", "susceptibility": "standard"}),
            (blob(722, 290, 26, 44), {"name": "Reed canary grass", "susceptibility": "less"}),
        ],
        "WELLS": [
            (Point(-190, -110), {"name": "Village well", "kind": "community"}),
            (Point(610, -85), {"name": "House well", "kind": "private"}),
        ],
        "KARST": [(Point(1_180, -330), {"name": "Sinkhole"})],
        "PRACTICES": [
            (
                BASIN,
                {
                    "name": "Basin A",
                    "kind": "infiltration",
                    "source": "parking",
                    "regional": "no",
                    "bottom_ft": 966,
                    "depth_ft": 1,
                    "top_ft": 967.5,
                    "rate_inhr": 0.5,
                },
            ),
            (
                GARDEN,
                {
                    "name": "Rain garden B",
                    "kind": "infiltration",
                    "source": "roof",
                    "regional": "no",
                    "bottom_ft": 958.5,
                    "depth_ft": 0.5,
                    "top_ft": 961,
                    "rate_inhr": 0.5,
                },
            ),
            (
                POND,
                {
                    "name": "Pond C",
                    "kind": "detention",
                    "source": "parking",
                    "regional": "no",
                    "bottom_ft": 949.5,
                    "depth_ft": 4.5,
                    "normal_water_ft": 950.5,
                    "top_ft": 954.5,
                },
            ),
            (blob(440, 62, 34, 16), {"name": "Stockpile", "kind": "stockpile"}),
        ],
        "SOILS": [
            (upland, {"name": "Sandy loam", "hsg": "b", "hydric": "no", "texture": "sandy_loam", "k_factor": 0.2}),
            (
                low_ground,
                {"name": "Wet silt loam", "hsg": "b/d", "hydric": "yes", "texture": "silt_loam", "k_factor": 0.28},
            ),
            (
                everywhere.difference(upland).difference(low_ground),
                {"name": "Silt loam", "hsg": "c", "hydric": "no", "texture": "silt_loam", "k_factor": 0.37},
            ),
        ],
        "BORINGS": [
            (
                Point(120, 120),
                {"name": "B-1", "groundwater_ft": 957.5, "bedrock_ft": 948, "rate_inhr": 1.6, "texture": "sandy_loam"},
            ),
            (
                Point(460, 422),
                {"name": "B-2", "groundwater_ft": 953, "bedrock_ft": 946, "rate_inhr": 0.9, "texture": "loam"},
            ),
        ],
        "COVER_EXISTING": [
            (woods, {"cover": "woods, fair"}),
            (field, {"cover": "row crops, straight row, good"}),
            (everywhere.difference(woods.union(box(-300, 10, 740, 500))), {"cover": "meadow"}),
        ],
        "COVER_PROPOSED": [(DISTURBANCE, {"cover": "open space, good"})],
        "FLOODPLAINS": [(LineString(creek).buffer(55, cap_style="flat"), {})],
        "CORRIDORS": [(LineString(creek).buffer(75, cap_style="flat"), {})],
        "ROADS": [(box(WEST_EDGE, -67, EAST_EDGE, -1), {"name": "Sample Road"})],
        "EASEMENTS": [
            (LineString(line).buffer(10, cap_style="square"), {})
            for line in (
                [(120, -5), (120, 75)],
                [(630, -5), (630, 90)],
                [(335, -5), (335, 238), (405, 238), (405, 420), (425, 420)],
            )
        ],
        "CULVERTS": [(LineString([(680, 135), (775, 135)]), {"name": "Pond outlet", "status": "proposed"})],
        "STAGE_AREAS": [row for name, outline in NAMED_BASINS.items() for row in stages(name, outline)],
        "CLAIMS": [
            (Polygon(), {"subject": "Site", "figure": "solids_removed_pct", "value": 82}),
            (Polygon(), {"subject": "Site", "figure": "infiltration_pct", "value": 90}),
            (Polygon(), {"subject": "Pond C", "figure": "peak_elevation_ft", "storm": "100-year", "value": 953.7}),
            (
                Polygon(),
                {
                    "subject": "Discharge 2",
                    "figure": "peak_cfs",
                    "condition": "proposed",
                    "storm": "100-year",
                    "value": 10.9,
                },
            ),
        ],
        "OUTLET_DEVICES": [(Polygon(), device) for device in DEVICES],
    }


@cache
def surfaces() -> dict[str, np.ndarray]:
    x, y = cell_centres()

    def bump(east: float, north: float, across: float, up: float) -> np.ndarray:
        return np.exp(-(((x - east) / across) ** 2) - ((y - north) / up) ** 2)

    def inside_by(shape: Polygon) -> np.ndarray:
        return np.where(shapely.contains_xy(shape, x, y), shapely.distance(shape.boundary, shapely.points(x, y)), 0)

    from_creek = np.abs(x - stream_x(y))
    # A ridge on the west falls to the creek. Two swales cross the site, and a kettle sits in its north-west corner.
    ground = (
        951
        + 0.004 * y
        + 22 * np.exp(-(((x + 130) / 620) ** 2)) * np.clip(from_creek / 300, 0, 1)
        + 0.02 * np.clip(x - 860, 0, None)
    )
    ground += 3.5 * (bump(250, 660, 700, 110) + bump(250, -110, 700, 80)) * np.clip(from_creek / 250, 0, 1)
    ground -= (
        2.4 * bump(620, 140, 420, 85)
        + 2.2 * bump(640, 430, 380, 85)
        + 13 * bump(85, 440, 66, 58)
        + 4 * bump(1_180, -330, 22, 22)
    )
    ground += 0.12 * np.sin(x / 47 + y / 83) + 0.1 * np.sin(y / 39 - x / 101)
    ground -= np.clip((20 - from_creek) / 4, 0, 4)  # banks of 4:1, with their top 20 ft from the centre

    pad = 967.2 - 0.021 * (x - 190) + 0.009 * (y - 150)
    blend = np.clip(inside_by(DISTURBANCE) / 35, 0, 1) * np.clip((600 - x) / 90 + np.clip((y - 200) / 40, 0, 1), 0, 1)
    graded, points = ground + blend * (pad - ground), shapely.points(x, y)
    graded -= np.clip(2 - shapely.distance(SWALES, points) / 5, 0, None)
    for outline, (bottom_ft, top_ft) in BASINS.items():
        inside_ft, outside_ft = inside_by(outline), shapely.distance(outline, points)
        banked = np.maximum(graded, top_ft - np.clip(outside_ft - 6, 0, None) / 5)
        dug = np.maximum(np.where(graded > top_ft, graded, top_ft) - inside_ft / 3, bottom_ft)
        graded = np.where(inside_ft > 0, dug, banked)
    for line, inverts_ft in DITCHES.items():
        invert_ft = np.interp(shapely.line_locate_point(line, points, normalized=True), (0, 1), inverts_ft)
        graded = np.minimum(graded, invert_ft + shapely.distance(line, points) / 5)
    graded[~shapely.contains_xy(DISTURBANCE.buffer(30), x, y)] = -9999
    return {"DEM": ground, "PROPOSED_DEM": graded}


def add_raster(path: str, name: str, values: np.ndarray, cell: float, west: float, north: float) -> None:
    raster = gdal.GetDriverByName("MEM").Create("", values.shape[1], values.shape[0], 1, gdal.GDT_Float32)
    raster.SetGeoTransform((EAST + west, cell, 0, NORTH + north, 0, -cell))
    raster.SetProjection(WKT)
    raster.GetRasterBand(1).WriteArray(np.round(values * 256) / 256)
    raster.GetRasterBand(1).SetNoDataValue(-9999)
    gdal.GetDriverByName("GPKG").CreateCopy(
        path, raster, options=[f"RASTER_TABLE={name}", "APPEND_SUBDATASET=YES", "UOM=[ft_us]"]
    ).Close()


def main(path: Path = ROOT / "test_data" / "sample_site.gpkg") -> None:
    path.unlink(missing_ok=True)
    content = {
        name: [(affinity.translate(shape, EAST, NORTH), values) for shape, values in rows]
        for name, rows in layers().items()
    }
    write_submittal(path, WKT, content, none=("LAKES", "SOURCE_AREAS"))
    for name, values in surfaces().items():
        add_raster(str(path), name, values, CELL, WEST_EDGE, NORTH_EDGE)
    x, y = np.meshgrid(np.arange(-500, 2_400, 50) + 25, np.arange(1_100, -1_500, -50) - 25)
    add_raster(str(path), "WATER_TABLE", 958 - 0.008 * x + 0.004 * y, 50, -500, 1_100)


if __name__ == "__main__":
    gdal.UseExceptions()
    main()
