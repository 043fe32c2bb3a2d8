"""Every entity of a DXF is imported as CAD shows it, or is counted."""

import codecs
import math
import sqlite3

import ezdxf
import pytest
from ezdxf import xclip
from ezdxf.disassemble import recursive_decompose
from ezdxf.path import make_path
from shapely import Point, Polygon, box, union_all

from stormwater_review.core.inputs.formats.dxf_drawing import read_drawing
from support import EAST, NORTH, Refused, local, read, run

PAVED = {"layer": "IMPERVIOUS"}
ORIGIN = (EAST, NORTH)


def ring(space, *bounds, at=ORIGIN, **attributes):
    corners = [(at[0] + x, at[1] + y) for x, y in box(*bounds).exterior.coords[:-1]]
    return space.add_lwpolyline(corners, close=True, dxfattribs={**PAVED, **attributes})


def pad(document, name="PAD"):
    """A block of 20 by 10 on layer 0."""
    ring(block := document.blocks.new(name), 0, 0, 20, 10, at=(0, 0), layer="0")
    return block


class Plan:
    def __init__(self, folder):
        self.document, self.path, self.output = ezdxf.new(units=2), folder / "plan.dxf", folder / "plan.gpkg"
        self.space = self.document.modelspace()
        ring(self.space, 0, 0, 900, 900, layer="SITE")

    def imported(self, **saving):
        self.document.saveas(self.path, **saving)
        return self.imported_as_saved()

    def imported_as_saved(self):
        self.output.unlink(missing_ok=True)
        results = run("importcad", INPUT=self.path, CRS="EPSG:6609", OUTPUT=self.output)
        return read(self.output, "IMPERVIOUS").union_all().area, results["warnings"]

    def straight(self, cad_layer="|layername=IMPERVIOUS"):
        given = {"SITE": f"{self.path}|layername=SITE", "IMPERVIOUS": f"{self.path}{cad_layer}"}
        return run("sitemetrics", **given, SOURCE_CRS="EPSG:6609")


@pytest.fixture
def plan(tmp_path):
    return Plan(tmp_path)


def test_blocks_land_where_ezdxf_puts_them(plan):
    inner = pad(plan.document)
    inner.block.dxf.base_point = (3, 4)
    inner.add_lwpolyline(
        [(30, 0, 0), (40, 0, 0.5), (40, 9, 0)], "xyb", close=True, dxfattribs={"extrusion": (0, 0, -1)}
    )
    outer = plan.document.blocks.new("ROW")
    outer.add_blockref("PAD", (100, 7), {"rotation": 25, "xscale": -1, "extrusion": (0, 0, -1)})
    plan.space.add_blockref("ROW", (EAST + 300, NORTH), {**PAVED, "rotation": 40}).set_scale(2).grid((2, 3), (90, 200))
    plan.space.add_blockref("PAD", (-EAST - 50, NORTH + 800), {**PAVED, "extrusion": (0, 0, -1)})
    expected = union_all(
        [
            Polygon([point.vec2 for point in make_path(each).flattening(0.001)])
            for each in recursive_decompose(plan.space.query("INSERT"))
        ]
    )
    assert plan.imported()[1] == ""
    assert read(plan.output, "IMPERVIOUS").union_all().symmetric_difference(expected).area < expected.area / 1_000


def test_a_large_block_is_whole(plan):
    block = pad(plan.document)
    for index in range(11_000):
        block.add_point((index, 0), {"layer": "SPOTS"})
    ring(block, 30, 0, 40, 10, at=(0, 0))
    plan.space.add_blockref("PAD", ORIGIN, PAVED)
    area, said = plan.imported()
    assert area == pytest.approx(300) and "SPOTS (11,000 POINT)" in said


@pytest.mark.parametrize("kind", ["hatch", "mpolygon"])
@pytest.mark.parametrize("form", ["asc", "bin"])
def test_a_fill_keeps_its_parts_islands_and_islands_in_those(plan, kind, form):
    fill = getattr(plan.space, f"add_{kind}")(dxfattribs=PAVED)
    for west, south, side in ((0, 0, 100), (20, 20, 60), (40, 40, 20), (200, 0, 50), (210, 10, 10)):
        corners = box(EAST + west, NORTH + south, EAST + west + side, NORTH + south + side).exterior.coords[:-1]
        fill.paths.add_polyline_path(corners, flags=0)
    if kind == "hatch":
        fill.dxf.hatch_style = 0
    assert plan.imported(fmt=form) == (pytest.approx(100**2 - 60**2 + 20**2 + 50**2 - 10**2), "")


@pytest.mark.parametrize(
    ("second", "sqft"),
    [((0, 0, 100, 100), 9_600), ((0.01, 0.01, 100.01, 100.01), 9_600), ((2.5, 2.5, 97.5, 97.5), 9_600)],
)
def test_a_repeat_or_a_curb_line_is_no_hole_but_an_island_is(plan, second, sqft):
    for bounds in ((0, 0, 100, 100), second, (40, 40, 60, 60), (40.5, 40.5, 59.5, 59.5)):
        ring(plan.space, *bounds)
    area, said = plan.imported()
    assert area == pytest.approx(sqft) and "2 rings on the CAD layer IMPERVIOUS" in said


def test_a_walk_round_a_lawn_keeps_its_hole(plan):
    ring(plan.space, 0, 0, 100, 100), ring(plan.space, 4, 4, 96, 96)
    assert plan.imported() == (pytest.approx(100**2 - 92**2), "")


def test_a_curb_round_a_hatch_leaves_its_island(plan):
    hatch = plan.space.add_hatch(dxfattribs=PAVED)
    for bounds in ((1, 1, 99, 99), (40, 40, 60, 60)):
        hatch.paths.add_polyline_path(ring(plan.space, *bounds).get_points("xy"))
    ring(plan.space, 0, 0, 100, 100)
    assert plan.imported()[0] == pytest.approx(9_600)


def invisible(plan):
    ring(plan.space, 200, 0, 300, 50, invisible=1)


def in_paper_space(plan):
    ring(plan.document.layouts.new("Sheet 2"), 200, 0, 300, 50)


def in_a_frozen_block(plan):
    ring(plan.document.blocks.new("B"), 200, 0, 300, 50)
    plan.document.layers.add("OLD").freeze()
    plan.space.add_blockref("B", (0, 0), {"layer": "old"})


def referenced(plan):
    plan.document.add_xref_def("lot.dwg", "lot")
    plan.space.add_blockref("lot", (0, 0))


def undefined(plan):
    plan.space.add_blockref("GONE", ORIGIN, PAVED)


def tilted(plan):
    pad(plan.document)
    plan.space.add_blockref("PAD", ORIGIN, {**PAVED, "extrusion": (0, 1, 1)})


def drawn_elsewhere(plan):
    ring(plan.document.blocks.new("HOUSE"), 0, 0, 40, 30, at=(0, 0), layer="A-WALL")
    plan.space.add_blockref("HOUSE", ORIGIN, PAVED)


def undrawable(plan):
    """What follows it must still be read."""
    plan.space.add_spline(dxfattribs=PAVED)


def custom(plan):
    plan.space.add_ray(ORIGIN, (1, 0), PAVED).DXFTYPE = "AECC_PARCEL"


def unknown(plan):
    plan.space.add_helix(5, 1, 2, dxfattribs=PAVED)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (invisible, "1 LWPOLYLINE on the CAD layer IMPERVIOUS: invisible"),
        (in_paper_space, "1 LWPOLYLINE on the CAD layer IMPERVIOUS: in paper space"),
        (in_a_frozen_block, "off or frozen"),
        (referenced, "lot.dwg"),
        (undefined, "GONE, which is not defined"),
        (tilted, "tilted"),
        (undrawable, "1 SPLINE on the CAD layer IMPERVIOUS"),
        (drawn_elsewhere, "1 blocks on the CAD layer IMPERVIOUS draw only on other layers"),
        (custom, "1 AECC_PARCEL on the CAD layer IMPERVIOUS: a Civil 3D"),
        (unknown, "1 HELIX on the CAD layer IMPERVIOUS"),
    ],
)
def test_a_loss_is_counted_and_doubted_on_either_route(plan, draw, words):
    draw(plan)
    ring(plan.space, 0, 0, 100, 100)
    area, said = plan.imported()
    assert area == pytest.approx(10_000) and words in said
    assert words in plan.straight()["warnings"]
    assert words in run("sitemetrics", SUBMITTAL=plan.output)["warnings"]


def test_deleting_the_row_ends_the_doubt(plan):
    ring(plan.space, 0, 0, 100, 100), invisible(plan), plan.imported()
    assert "only in part" in run("sitemetrics", SUBMITTAL=plan.output)["warnings"]
    database = sqlite3.connect(plan.output)
    with database:
        database.execute("DELETE FROM CAD_LEFT_OUT")
    database.close()
    assert "only in part" not in run("sitemetrics", SUBMITTAL=plan.output)["warnings"]


def test_text_other_layers_and_hidden_states_raise_no_doubt(plan):
    ring(pad(plan.document, "*U9"), 0, 0, 90, 90, at=(0, 0), invisible=1)
    plan.space.add_blockref("*U9", ORIGIN, PAVED)
    plan.space.add_text("LOT", dxfattribs=PAVED), plan.space.add_helix(5, 1, 2, dxfattribs={"layer": "RAMP"})
    area, said = plan.imported()
    assert area == pytest.approx(200) and "dynamic block" in said and "1 TEXT" in said and "1 HELIX" in said
    assert "CAD" not in plan.straight()["warnings"] + run("sitemetrics", SUBMITTAL=plan.output)["warnings"]


def test_a_layer_that_is_off_is_not_an_empty_one(plan):
    plan.document.layers.add("IMPERVIOUS").off()
    ring(plan.space, 0, 0, 100, 100)
    assert plan.imported()[0] == 0
    with pytest.raises(Refused, match="off or frozen"):
        plan.straight()


def test_a_clipped_block_gives_what_shows(plan):
    pad(plan.document)
    insert = plan.space.add_blockref("PAD", (EAST + 99, NORTH + 99), {**PAVED, "rotation": 90}).set_scale(2)
    xclip.XClip(insert).set_wcs_clipping_path(
        [(EAST, NORTH), (EAST + 200, NORTH), (EAST + 200, NORTH + 109), (EAST, NORTH + 109)]
    )
    area, said = plan.imported()
    assert area == pytest.approx(20 * 10) and "outside a block's clip" in said


def test_wells_in_a_survey_block_are_each_a_point(plan):
    plan.document.blocks.new("W").add_circle((0, 0), 2)
    survey = plan.document.blocks.new("SURVEY")
    survey.add_blockref("W", (EAST + 10, NORTH)).grid((1, 2), (0, 50))
    survey.add_point((EAST + 300, NORTH))
    plan.space.add_blockref("SURVEY", (0, 0), {"layer": "WELLS"})
    plan.space.add_line(ORIGIN, (EAST + 9, NORTH), {"layer": "WELLS"})
    assert "1 shapes on the CAD layer WELLS" in plan.imported()[1]
    assert sorted(local(each).x for each in read(plan.output, "WELLS").geometry) == pytest.approx([10, 60, 300])


def test_a_filter_chooses_layers(plan):
    ring(plan.space, 0, 0, 100, 100), invisible(plan), plan.imported()
    results = plan.straight("|layername=entities|subset=\"Layer\" LIKE 'IMP%'")
    assert results["IMPERVIOUS_POST_SQFT"] == pytest.approx(10_000) and "invisible" in results["warnings"]


def test_a_filter_chooses_by_class_and_linetype(plan):
    ring(plan.space, 0, 0, 100, 100, linetype="DASHED"), ring(plan.space, 200, 0, 210, 10)
    plan.space.add_circle((EAST + 500, NORTH + 500), 50, {**PAVED, "linetype": "DASHED"}), plan.imported()
    results = plan.straight("|layername=entities|subset=SubClasses LIKE '%Polyline' AND Linetype = 'DASHED'")
    assert results["IMPERVIOUS_POST_SQFT"] == pytest.approx(10_000)


@pytest.mark.parametrize("bulge", [1, -1])
def test_a_round_hatch_has_the_area_of_its_circle(plan, bulge):
    hatch = plan.space.add_hatch(dxfattribs=PAVED)
    hatch.paths.add_polyline_path([(EAST + 100, NORTH + 300, bulge), (EAST + 500, NORTH + 300, bulge)])
    hatch.paths.add_polyline_path([(EAST, NORTH)])  # a leftover loop that encloses nothing
    assert plan.imported() == (pytest.approx(math.pi * 200**2, rel=2e-5), "")


def test_splines(plan):
    """A parabola holds two thirds of its triangle, and a spline that has only fit points goes through them."""
    corners = [(EAST, NORTH), (EAST + 100, NORTH + 300), (EAST + 200, NORTH)]
    plan.space.add_open_spline(corners, 2, dxfattribs=PAVED), plan.space.add_line(corners[0], corners[2], PAVED)
    plan.space.add_spline(corners, dxfattribs={"layer": "UTILITIES"})
    assert plan.imported() == (pytest.approx(20_000, rel=1e-4), "")
    assert read(plan.output, "UTILITIES").distance(Point(corners[1])).item() < 0.01


def test_a_smoothed_polyline_is_read_without_its_frame(plan):
    line = plan.space.add_polyline2d([], close=True, dxfattribs=PAVED)
    line.append_vertices([(EAST - 500, NORTH), (EAST + 500, NORTH + 900)], {"flags": 16})
    line.append_vertices(box(EAST, NORTH, EAST + 10, NORTH + 10).exterior.coords[:-1], {"flags": 8})
    assert plan.imported() == (pytest.approx(100), "")


def test_a_bare_file_saved_by_notepad_has_no_unit(tmp_path):
    text = "0 SECTION 2 ENTITIES 0 LWPOLYLINE 8 A 70 1 10 0 20 0 10 3 20 4 10 3 20 0 0 ODD 8 B 0 ENDSEC 0 EOF "
    (tmp_path / "plan.dxf").write_bytes(codecs.BOM_UTF8 + text.replace(" ", "\r\n").encode())
    drawing = read_drawing(tmp_path / "plan.dxf", "")
    assert (drawing.units, [(each.layer, each.shape.length) for each in drawing.pieces]) == (0, [("A", 12)])
    assert [(loss.kind, loss.layer) for loss in drawing.losses] == [("ODD", "B")]


def test_a_header_in_metres_rescales_nothing(plan):
    plan.document.units = 6
    plan.space.add_circle((EAST + 200, NORTH + 200), 50, PAVED)
    area, said = plan.imported()
    assert area == pytest.approx(math.pi * 50**2, rel=1e-4) and "header says metres" in said
    assert "header says metres" in plan.straight()["warnings"]


def test_a_block_that_holds_itself_ends_and_a_vast_array_is_refused(plan):
    pad(plan.document).add_blockref("PAD", (50, 0))
    insert = plan.space.add_blockref("PAD", ORIGIN, PAVED)
    assert "holds itself" in plan.imported()[1]
    insert.grid((30_000, 30_000), (1, 1))
    with pytest.raises(Refused, match="with its blocks expanded"):
        plan.imported()


@pytest.mark.parametrize("form", ["asc", "bin"])
def test_a_drawing_cut_short_is_refused(plan, form):
    plan.document.saveas(plan.path, fmt=form)
    whole = plan.path.read_bytes()
    plan.path.write_bytes(whole[: whole.index(b"AcDbPolyline") + 40])
    with pytest.raises(Refused, match="cannot be read as DXF"):
        plan.imported_as_saved()


@pytest.mark.parametrize("change", ["no header", "called R12", "only entities"])
def test_a_poor_header_loses_no_layer_or_closure(plan, change):
    ring(plan.space, 0, 0, 100, 100), plan.imported()
    text = plan.path.read_text()
    start = {"no header": "SECTION\n  2\nCLASSES", "only entities": "SECTION\n  2\nENTITIES"}.get(change, "SECTION")
    plan.path.write_text("0\n" + text[text.index(start) :].replace("AC1027", "AC1009"))
    if change == "only entities":
        plan.path.write_text(plan.path.read_text().partition("ENDSEC")[0] + "ENDSEC\n0\nEOF\n")
    assert plan.imported_as_saved() == (pytest.approx(10_000), "")


@pytest.mark.parametrize("content", [b"", b"\n", b"AC1032\0\0\xff", b"x,y\n1,2\n", b"0\nEOF\n"])
def test_another_format_is_refused(plan, content):
    plan.path.write_bytes(content)
    with pytest.raises(Refused, match="cannot be read as DXF|Nothing in plan.dxf"):
        plan.imported_as_saved()


@pytest.mark.parametrize("version", ["R12", "R2000", "R2018"])
@pytest.mark.parametrize("form", ["asc", "bin"])
def test_layer_names_keep_their_letters(tmp_path, version, form):
    document = ezdxf.new(version)
    document.modelspace().add_polyline2d([(0, 0), (3, 0), (3, 4)], close=True, dxfattribs={"layer": "ALLÉE"})
    document.saveas(tmp_path / "plan.dxf", fmt=form)
    pieces = read_drawing(tmp_path / "plan.dxf", "").pieces
    assert [(each.layer, each.shape.length) for each in pieces] == [("ALLÉE", 12)]
