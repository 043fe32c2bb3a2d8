"""Checks stored JSON against its declaration in `records.py`."""

import sys
from functools import cache
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from .records import Outline

_WORDS = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
}
_keys_of = cache(get_type_hints)


class Damaged(ValueError):
    pass


def _require(value: Any, kind: type, where: str) -> None:
    if kind is float:
        fits = type(value) in (int, float) and abs(value) <= sys.float_info.max
    else:
        fits = isinstance(value, kind)
    if not fits:
        raise Damaged(f"{where} must be {_WORDS[kind]}")


def _check_outline(text: Any, where: str) -> None:
    import shapely  # here, because the desktop imports this module when QGIS starts

    _require(text, str, where)
    shape = shapely.from_wkt(text, on_invalid="ignore") if text.startswith(("POLYGON", "MULTIPOLYGON")) else None
    if shape is None or shape.is_empty or not (abs(shapely.get_coordinates(shape)) <= (180, 90)).all():
        raise Damaged(f"{where} must be a WKT polygon in longitude and latitude")


def check(value: Any, declared: Any, where: str) -> None:
    """Raises `Damaged` at the first value of the wrong type. Keys that are not declared are let be."""
    arguments = get_args(declared)
    if NoneType in arguments:
        if value is not None:
            check(value, arguments[0], where)
    elif is_typeddict(declared):
        _require(value, dict, where)
        for key, kind in _keys_of(declared).items():
            if key in value:
                check(value[key], kind, f"'{key}' of {where}")
            elif key in declared.__required_keys__:
                raise Damaged(f"{where} has no '{key}'")
    elif get_origin(declared) is list:
        _require(value, list, where)
        for number, item in enumerate(value, 1):
            check(item, arguments[0], f"item {number} of {where}")
    elif declared is Outline:
        _check_outline(value, where)
    else:
        _require(value, declared, where)
