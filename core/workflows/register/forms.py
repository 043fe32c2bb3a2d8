"""Stores the forms of styles/register where QGIS looks for a layer's default style."""

from html import escape

from ...base.about import STYLES
from ...errors import ReviewError
from .store import Register
from .tables import TABLES

# The fields that are chosen from a list, and the table whose names make it.
LISTS = {"project": "projects", "facility": "facilities", "outfall": "outfalls"}
# As QGIS itself makes it.
_POSTGIS_STYLES = (
    "CREATE TABLE IF NOT EXISTS public.layer_styles (id serial PRIMARY KEY, f_table_catalog varchar, "
    "f_table_schema varchar, f_table_name varchar, f_geometry_column varchar, styleName text, styleQML xml, "
    "styleSLD xml, useAsDefault boolean, description text, owner varchar(63) DEFAULT CURRENT_USER, ui xml, "
    "update_time timestamp DEFAULT CURRENT_TIMESTAMP, type varchar, r_raster_column varchar)"
)


def listed_source(table: str) -> str:
    """QGIS takes only the table's name from it."""
    return f"register.gpkg|layername={table}"


def forms() -> dict[str, str]:
    return {name: (STYLES / "register" / f"{name}.qml").read_text(encoding="utf-8") for name in TABLES}


def store_in_postgis(register: Register, quoted_schema: str, schema: str) -> bool:
    """False if the user may not write the database's styles, which a register can do without."""
    try:
        with register.writing():
            if not register.execute("SELECT to_regclass('public.layer_styles')")[0][0]:
                register.execute(_POSTGIS_STYLES)
            for name, qml in forms().items():
                for listed in LISTS.values():
                    qml = qml.replace(listed_source(listed), escape(f'table={quoted_schema}."{listed}" (geom)'))
                register.execute(
                    "INSERT INTO public.layer_styles (f_table_catalog, f_table_schema, f_table_name, "
                    "f_geometry_column, styleName, styleQML, useAsDefault) "
                    "VALUES (current_database(), ?, ?, 'geom', ?, XMLPARSE(DOCUMENT ?), true)",
                    [schema, name, name, qml.replace('value="ogr"', 'value="postgres"')],
                )
    except ReviewError:
        return False
    return True
