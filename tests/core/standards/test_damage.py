"""Seeded sites that fail a standard, with one input damaged at a time. No damage may turn a failure into a pass."""

import json
import random
import sqlite3
from contextlib import closing

import pytest
import shapely
from shapely import LineString, Point, box

from support import EAST, NORTH, SQUARE, Refused, frame, read, review, run, save

FAR = {"WELLS": Point(3000, 3000), "KARST": Point(3000, 3000), "STREAMS": LineString([(3000, 0), (3000, 500)])}
FAR |= {"WETLANDS": box(3000, 0, 3100, 100), "BORINGS": Point(480, 480)}
WATERS_AND_WELLS = ("STREAMS", "LAKES", "WETLANDS", "WELLS", "KARST")


def failing_site(layer, chance):
    """The citation that fails, the feature that fails it, and the rest of the plan."""
    y, gap = chance.uniform(150, 300), chance.uniform(0.3, 0.95)
    basin = {"name": "A", "kind": "infiltration", "source": "parking", "bottom_ft": 896}
    plan = {"PRACTICES": (box(0, y, 40, y + 40), basin)}
    plan["IMPERVIOUS"] = (box(0, y + 50, 470, y + 90), {"status": "proposed", "surface": "parking"})
    levels = {"groundwater_ft": 896 - 5 * gap, "bedrock_ft": 880, "texture": "loam"}
    stream = LineString([(-5 - 75 * gap, 0), (-5 - 75 * gap, 500)])
    return {
        "WELLS": ("384-11D(3)(b)[5]", (Point(-400 * gap, y), {"kind": "community"}), plan),
        "KARST": ("384-11D(3)(b)[4]", (Point(-100 * gap, y), {}), plan),
        "STREAMS": ("384-11D(4)(b)[1]", (stream, {"designation": "erw", "width_ft": 10}), plan),
        "WETLANDS": ("384-11D(4)(b)[1]", (box(470 + 28 * gap, -300, 1200, 900), {"susceptibility": "less"}), plan),
        "BORINGS": ("384-11D(3)(d)", (Point(20, y + 20), levels), plan),
    }[layer]


def sql(statement):
    def damage(path, layer, shape, fields):
        save(path, [(shape, fields), (FAR[layer], fields)], layer="t")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)
        return path

    return damage


def moved(change):
    def damage(path, layer, shape, fields):
        astray = shapely.transform(shape, lambda xy: change(xy + (EAST, NORTH)) - (EAST, NORTH))
        return save(path, [(astray, fields), (FAR[layer], fields)])

    return damage


def numbers(change):
    def damage(path, layer, shape, fields):
        return save(
            path, (shape, {name: change(each) if name.endswith("r_ft") else each for name, each in fields.items()})
        )

    return damage


def first_page(path, layer, shape, fields):
    page = json.loads(frame([(FAR[layer], fields)], 4326).to_json()) | {"exceededTransferLimit": True}
    path.with_suffix(".geojson").write_text(json.dumps(page))
    return path.with_suffix(".geojson")


def garbled(path, layer, shape, fields):
    return save(path, (shape, {name: "??" if isinstance(each, str) else each for name, each in fields.items()}))


def shapeless(path, layer, shape, fields):
    return save(path, [(None, {**fields, "name": "Lost"}), (FAR[layer], fields)])


def clipped(path, layer, shape, fields):
    return save(path, (shape.intersection(SQUARE), fields))


ANY_LAYER = {
    "stale count": sql("UPDATE gpkg_ogr_contents SET feature_count = 0"),
    "stale extent": sql("UPDATE gpkg_contents SET min_x = 0, min_y = 0, max_x = 0, max_y = 0"),
    "stale index": sql("DELETE FROM rtree_t_geom WHERE id = 1"),
    "swapped": moved(lambda xy: xy[:, ::-1]),
    "in metres": moved(lambda xy: xy * 0.3048),
    "first page": first_page,
    "garbled": garbled,
    "shapeless": shapeless,
}
DAMAGES = {layer: dict(ANY_LAYER) for layer in FAR}
DAMAGES["WETLANDS"]["clipped"] = clipped
DAMAGES["BORINGS"] |= {
    "depth": numbers(lambda ft: 900 - ft),
    "metres": numbers(lambda ft: ft * 0.3048),
    "zero": numbers(lambda ft: 0),
}


def whole(path, layer, shape, fields):
    return save(path, (shape, fields))


@pytest.mark.parametrize("layer", FAR)
def test_no_damage_turns_a_failure_into_a_pass(tmp_path, layer):
    for name, damage in {"whole": whole, **DAMAGES[layer]}.items():
        citation, feature, plan = failing_site(layer, random.Random(f"{layer} {name}"))
        given = {layer: damage(tmp_path / f"{name}.gpkg", layer, *feature), **plan}
        none = [each for each in WATERS_AND_WELLS if each != layer]
        try:
            document = review(tmp_path, SITE=SQUARE, LAND_USE="commercial", NONE_PRESENT=none, **given)
        except Refused:
            assert damage is not whole
            continue
        statuses = {each["status"] for each in document["findings"] if each["citation"] == citation}
        assert "not_met" in statuses if damage is whole else statuses and "met" not in statuses, (name, statuses)


@pytest.mark.parametrize("layer", ["WELLS", "STREAMS", "WETLANDS"])
def test_no_damage_turns_a_constrained_parcel_clear(tmp_path, layer):
    parcels = save(tmp_path / "parcels.gpkg", SQUARE)
    for name, damage in {"whole": whole, **ANY_LAYER}.items():
        feature = failing_site(layer, random.Random(f"{layer} {name}"))[1]
        given, output = {layer: damage(tmp_path / f"{name}.gpkg", layer, *feature)}, tmp_path / f"out {name}.gpkg"
        none = [each for each in WATERS_AND_WELLS if each != layer]
        try:
            run("screenparcels", ORDINANCE="wales-384", PARCELS=parcels, NONE_PRESENT=none, OUTPUT=output, **given)
        except Refused:
            assert damage is not whole
            continue
        assert read(output).screening[0] in (["constrained"] if damage is whole else ["constrained", "not_checked"]), (
            name
        )
