"""Inputs and outputs that are tables of a database."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from qgis.core import (
    QgsDataSourceUri,
    QgsExpression,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProviderConnectionException,
    QgsProviderRegistry,
)

from ..core.base.geopackages import REGISTER_TABLE
from ..core.errors import ReviewError
from ..core.inputs.spec import LAYERS
from ..core.workflows.register.tables import TABLES
from .gather import held_layer, value_of


def table_of(uri: str) -> tuple[str, ...] | None:
    """Which database table a source or destination names, if it names one."""
    parsed = QgsDataSourceUri(uri.removeprefix("postgres://").removeprefix("postgresql://").removeprefix("ogr:"))
    return (
        (parsed.service(), parsed.host(), parsed.database(), parsed.schema() or "public", parsed.table())
        if parsed.table()
        else None
    )


def _input_tables(parameters: dict[str, Any], context: QgsProcessingContext) -> Iterator[tuple[str, ...]]:
    for name in LAYERS:
        given = value_of(parameters.get(name), context)
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, QgsProcessingFeatureSourceDefinition):
                value = value_of(value.source, context)
            layer = held_layer(value, context)
            if table := table_of(layer.source() if layer else str(value)):
                yield table


@contextmanager
def _connected(uri: QgsDataSourceUri) -> Iterator[Any]:
    try:
        yield (
            QgsProviderRegistry.instance().providerMetadata("postgres").createConnection(uri.connectionInfo(False), {})
        )
    except QgsProviderConnectionException as error:
        raise ReviewError(f"The table {uri.table()} could not be written: {error}") from error


def refuse_stored_table(uri: QgsDataSourceUri, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
    schema, table = uri.schema() or "public", uri.table()
    # One server has many names, so the host proves no difference.
    for *_, name, other_schema, other in _input_tables(parameters, context):
        if (other_schema, other) == (schema, table) and (name == uri.database() or not (name and uri.database())):
            raise ReviewError(
                f"The table {table} is one of the inputs, and inputs are never changed. Choose another output."
            )
    if table in (*TABLES, REGISTER_TABLE):
        with _connected(uri) as database:
            marker = QgsExpression.quotedString(f"{QgsExpression.quotedColumnRef(schema)}.{REGISTER_TABLE}")
            if database.executeSql(f"SELECT 1 WHERE to_regclass({marker}) IS NOT NULL"):
                raise ReviewError(
                    f"The table {table} is part of a register, which an output never replaces. Choose another output."
                )


@contextmanager
def swapped_table(old: QgsDataSourceUri) -> Iterator[QgsDataSourceUri]:
    """A table to fill, which takes the old one's name in one transaction, or is dropped."""
    (new := QgsDataSourceUri(old)).setTable(f"partial_{uuid4().hex[:12]}")
    schema, partial, final = map(QgsExpression.quotedColumnRef, (old.schema() or "public", new.table(), old.table()))
    with _connected(old) as database:
        try:
            yield new
            database.executeSql(
                f"DROP TABLE IF EXISTS {schema}.{final}; ALTER TABLE {schema}.{partial} RENAME TO {final}"
            )
        finally:
            database.executeSql(f"DROP TABLE IF EXISTS {schema}.{partial}")
