"""Finds a register from what the user gave: a GeoPackage's path, or a PostgreSQL connection."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import ReviewError
from .geopackage import GeoPackageRegister
from .store import Register


def is_connection(location: str) -> bool:
    return bool(re.match(r"PG:|postgres(ql)?://|(dbname|service|host|user)\s*=", location.strip(), re.IGNORECASE))


@contextmanager
def open_register(location: str | None, writable: bool = False) -> Iterator[Register]:
    if not location:
        raise ReviewError("Give REGISTER: a GeoPackage from New register, or a PostGIS connection.")
    register: Register
    if is_connection(location):
        from .postgis import PostGisRegister  # psycopg2 is needed only here

        register = PostGisRegister(location, writable)
    else:
        register = GeoPackageRegister(Path(location), writable)
    with closing(register):
        register.check_format()
        yield register
