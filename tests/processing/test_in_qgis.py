"""Layers as QGIS shows them, background tasks, and the submittal template."""

import pytest
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop
from shapely import Point, Polygon, box

from stormwater_review.core.inputs.formats.submittal import confirm_none
from stormwater_review.core.inputs.spec import SUBMITTAL_LAYERS
from support import EAST, NORTH, SAMPLE, SQUARE, by_id, dem, frame, qgis, read, review, run, save, submittal


@pytest.fixture
def context():
    qgis()
    result = QgsProcessingContext()
    result.setProject(QgsProject.instance())
    yield result
    QgsProject.instance().clear()


def test_several_background_tasks_in_one_process(tmp_path, context):
    for number in range(3):
        loop, outcome, feedback = QEventLoop(), [], QgsProcessingFeedback()
        parameters = {
            "SUBMITTAL": str(SAMPLE),
            "LAKES": str(save(tmp_path / "lake.gpkg", box(-900, 0, -800, 99), 4326)),
            "OUTPUT_FOLDER": str(tmp_path / str(number)),
        }
        task = QgsProcessingAlgRunnerTask(
            QgsApplication.processingRegistry().algorithmById("stormwater:reviewsite"), parameters, context, feedback
        )
        task.executed.connect(lambda succeeded, _, outcome=outcome, loop=loop: (outcome.append(succeeded), loop.quit()))
        QgsApplication.taskManager().addTask(task)
        loop.exec()
        assert outcome == [True], feedback.textLog()
        assert (tmp_path / str(number) / "exhibit.pdf").stat().st_size > 10_000


def test_filters_selections_edits_and_assigned_systems(tmp_path, context):
    lots = [(box(0, 0, 100, 100), {"lot": 1}), (box(200, 0, 400, 100), {"lot": 2})]
    frame(lots).set_crs(None, allow_override=True).to_file(tmp_path / "lots.shp")
    layer = QgsVectorLayer(str(tmp_path / "lots.shp"), "Lots")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:6609"))
    QgsProject.instance().addMapLayer(layer)

    def sqft(value):
        return run("sitemetrics", context, SITE=value)["SITE_SQFT"]

    assert sqft(layer) == sqft(layer.id()) == 30_000
    layer.selectByExpression("lot = 2")
    assert sqft(QgsProcessingFeatureSourceDefinition(layer.id(), True)) == 20_000
    layer.setSubsetString("lot = 1")
    assert sqft(layer) == 10_000
    layer.setSubsetString("")
    layer.startEditing()
    added = QgsFeature(layer.fields())
    added.setGeometry(QgsGeometry.fromWkt(box(EAST, NORTH + 200, EAST + 10, NORTH + 210).wkt))
    layer.addFeature(added)
    assert sqft(layer) == 30_100
    layer.rollBack()


def test_a_temporary_output_is_a_layer_and_a_file_carries_its_style(tmp_path, context):
    results = run(
        "protectiveareas",
        context,
        ORDINANCE="wales-384",
        LAKES=save(tmp_path / "lake.gpkg", SQUARE),
        OUTPUT="TEMPORARY_OUTPUT",
    )
    assert next(QgsProcessingUtils.mapLayerFromString(results["OUTPUT"], context).getFeatures())["width_ft"] == 50
    for name in ("areas.gpkg", "areas.shp"):
        run("protectiveareas", ORDINANCE="wales-384", LAKES=tmp_path / "lake.gpkg", OUTPUT=tmp_path / name)
        layer = QgsVectorLayer(str(tmp_path / name))
        assert [rule.label() for rule in layer.renderer().rootRule().children()] == ["Protective area"]


def test_a_replaced_output_keeps_no_stale_index_or_overview(tmp_path):
    ground = dem(tmp_path / "dem.tif", lambda x, y: 900, (0, 0, 90, 90))
    stale = [tmp_path / name for name in ("areas.qix", "areas.sbn", "depth.tif.ovr", "depth.tif.aux.xml")]
    for path in stale:
        path.write_text("of the earlier output")
    run(
        "protectiveareas",
        ORDINANCE="wales-384",
        LAKES=save(tmp_path / "lake.gpkg", SQUARE),
        OUTPUT=tmp_path / "areas.shp",
    )
    run("earthwork", DEM=ground, PROPOSED_DEM=ground, OUTPUT=tmp_path / "depth.tif")
    assert [path.name for path in stale if path.exists()] == []


def test_writing_one_layer_keeps_a_geopackages_others(tmp_path):
    target = submittal(tmp_path / "mine.gpkg", notes=Point(0, 0))
    run(
        "protectiveareas",
        ORDINANCE="wales-384",
        LAKES=save(tmp_path / "lake.gpkg", SQUARE),
        OUTPUT=f"ogr:dbname='{target}' table=\"areas\" (geom)",
    )
    assert (len(read(target, "notes")), len(read(target, "areas"))) == (1, 1)


def test_an_untouched_template_layer_is_unknown_until_confirmed(tmp_path, context):
    path = tmp_path / "template.gpkg"
    run("newsubmittal", CRS="EPSG:6609", OUTPUT=path)
    assert all(QgsVectorLayer(f"{path}|layername={name}").isValid() for name in SUBMITTAL_LAYERS)
    wells = QgsVectorLayer(f"{path}|layername=WELLS")
    kind = wells.fields().indexOf("kind")
    assert (
        wells.attributeAlias(kind) == "Kind"
        and {"community": "community"} in wells.editorWidgetSetup(kind).config()["map"]
    )
    del wells
    frame(SQUARE).to_file(path, layer="SITE", mode="a", promote_to_multi=True)

    def status(**more):
        return by_id(review(tmp_path, SUBMITTAL=path, **more))["384-11D(3)(b)[5]"]["status"]

    assert status() == status(WELLS=f"{path}|layername=WELLS") == "not_checked"
    assert status(NONE_PRESENT=["WELLS"]) == "not_applicable"
    confirm_none(path, {"WELLS": True})
    assert status() == "not_applicable"


def test_checksubmittal_lists_every_fault_with_its_place(tmp_path):
    bow_tie = Polygon([(0, 0), (100, 100), (100, 0), (0, 100)])
    site = submittal(
        tmp_path / "site.gpkg",
        SITE=SQUARE,
        DISTURBANCE=bow_tie,
        LAKES=Point(5, 5),
        WELLS=(Point(50, 60), {"kind": None}),
        COVER_EXISTING=(SQUARE, {"cover": "jungle"}),
    )
    results = run(
        "checksubmittal", SUBMITTAL=site, OUTPUT=tmp_path / "places.gpkg", OUTPUT_HTML=tmp_path / "check.html"
    )
    problems = read(tmp_path / "places.gpkg").set_index("layer")
    assert results["ERRORS"] == 2 and set(problems.query("severity == 'error'").index) == {"LAKES", "COVER_EXISTING"}
    assert (
        problems.geometry["WELLS"].geoms[0].coords[0] == (EAST + 50, NORTH + 60)
        and "repaired" in problems.message["DISTURBANCE"]
    )
    assert "WETLANDS is not supplied" in (tmp_path / "check.html").read_text()
    assert [run("checksubmittal", SUBMITTAL=SAMPLE)[name] for name in ("ERRORS", "MISSING")] == [0, 0]
