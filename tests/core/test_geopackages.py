import sqlite3
from pathlib import PureWindowsPath

import pytest

from stormwater_review.core.base.geopackages import connect, uri_of


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"C:\Plans\lot 7.gpkg", "file:///C:/Plans/lot%207.gpkg"),
        (r"\\hall\engineering\a.gpkg", "file:////hall/engineering/a.gpkg"),
    ],
)
def test_a_windows_path_names_no_host(path, uri):
    assert uri_of(PureWindowsPath(path)) == uri


def test_any_name_opens_and_reading_cannot_write(tmp_path):
    path = tmp_path / "été #1 ?mode=rw 50%41.gpkg"
    with connect(path, "rwc") as database:
        database.execute("CREATE TABLE lots (id)")
    assert [each.name for each in tmp_path.iterdir()] == [path.name]
    with connect(path) as database, pytest.raises(sqlite3.OperationalError, match="readonly"):
        database.execute("DROP TABLE lots")
