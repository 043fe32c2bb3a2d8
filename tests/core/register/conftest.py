from uuid import uuid4

import pytest

from support import run


@pytest.fixture(params=["geopackage", "postgis"])
def any_register(request, tmp_path):
    """An empty register of each kind."""
    is_file = request.param == "geopackage"
    place = tmp_path / "register.gpkg" if is_file else f"{request.getfixturevalue('postgis')} schema=s{uuid4().hex}"
    return run("newregister", CRS="EPSG:6609", OUTPUT=place)["OUTPUT"]


@pytest.fixture
def register(tmp_path):
    return run("newregister", CRS="EPSG:6609", OUTPUT=tmp_path / "register.gpkg")["OUTPUT"]
