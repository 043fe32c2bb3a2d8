"""The register's forms, in a QGIS that has not loaded the plugin."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path
from uuid import uuid4

from qgis.core import QgsProject

from stormwater_review.core.workflows.register.frames import read_contents
from stormwater_review.core.workflows.register.opening import is_connection, open_register
from stormwater_review.core.workflows.register.tables import ONLY_ADDED
from stormwater_review.plugin.register_layers import load_register
from support import run


def test_an_inspection_is_entered_with_a_photo_and_then_kept(any_register, tmp_path):
    run("recordevent", REGISTER=any_register, PROJECT="Mill Pond", EVENT="received", DATE="2025-03-03")
    source = ["ogr", f"{any_register}|layername=TABLE"]
    if is_connection(any_register):
        connection, schema = any_register.split(" schema=")
        source = ["postgres", f'{connection} key=fid table="{schema}"."TABLE" (geom)']
    command = [sys.executable, Path(__file__).with_name("in_the_field.py"), *source, tmp_path]
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as field:
        seen = json.loads(field.stdout.readline())
        run("recordevent", REGISTER=any_register, PROJECT="Mill Pond", EVENT="deficiency")
    assert seen["plugin"] == [] and seen["needs a project"] and seen["blocking"] == [] and seen["saved"]
    assert "Is it right?" not in seen["at first"] and "is stored" not in seen["at first"]
    assert "in the future" in seen["with doubtful dates"] and "before the event's" in seen["with doubtful dates"]
    assert seen["editable when new"] and not seen["editable when stored"] and "Event 2 is stored" in seen["when stored"]
    assert "Silt fence &lt;b> is down" in seen["when stored"]
    assert abs(seen["photo's height"] - 240 * 360 / 400) <= 2
    assert not seen["changed"] and ONLY_ADDED in seen["refusal"]
    with open_register(any_register) as register:
        contents = read_contents(register)
        photo = register.execute("SELECT photo FROM events WHERE fid = 2")[0][0]
    assert contents.unusable.empty and list(contents.events["event"]) == ["received", "inspection", "deficiency"]
    entered = contents.events.iloc[1]
    assert (entered["project"], entered["note"]) == ("Mill Pond", "Silt fence <b> is down")
    assert entered["date"].date() == date.today() == date.fromisoformat(entered["recorded"][:10])
    assert bytes(photo) == (tmp_path / "photo.jpg").read_bytes()


def test_a_user_who_may_not_store_styles_still_gets_a_register(postgis):
    name = f"clerk{uuid4().hex}"
    subprocess.run(
        ["psql", "-qc", f"CREATE ROLE {name} LOGIN; CREATE SCHEMA AUTHORIZATION {name}", postgis], check=True
    )
    place = run("newregister", CRS="EPSG:6609", OUTPUT=f"{postgis} user={name} schema={name}")["OUTPUT"]
    assert run("recordevent", REGISTER=place, PROJECT="Mill Pond", EVENT="received")["EVENT_ID"] == 1
    try:
        layers = load_register(place, "Millbrook")
        chosen_from = layers["events"].editorWidgetSetup(layers["events"].fields().indexOf("project")).config()
        assert [each["name"] for each in QgsProject.instance().mapLayer(chosen_from["Layer"]).getFeatures()] == [
            "Mill Pond"
        ]
    finally:
        QgsProject.instance().clear()
