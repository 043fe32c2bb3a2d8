"""Agency schemas, recognised by their fields. A code whose meaning we could not confirm stays unknown."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .values import Unrecognised, key, number

# The column that says which of our layers a feature belongs in, when that is not the one it came in.
BELONGS = "belongs"
NOWHERE = "nowhere"


@dataclass(frozen=True)
class Schema:
    agency: str
    layers: tuple[str, ...]
    field: str
    decode: Callable[[Any], dict[str, str]]


_NHD_FLOW = {46006: "perennial", 46003: "intermittent", 46007: "ephemeral"}
# By the first three digits. 460 is a stream, 558 an artificial path, 334 a connector and 336 a canal or ditch.
_NHD_TYPES = {
    **{kind: {BELONGS: "STREAMS"} for kind in (460, 558, 334, 336)},
    **{kind: {BELONGS: "STREAMS", "flow": "piped"} for kind in (428, 420)},
    **{kind: {BELONGS: "LAKES"} for kind in (390, 436)},
    466: {BELONGS: "WETLANDS"},
}


def _nhd(value: Any) -> dict[str, str]:
    code = int(number(value))
    if code // 100 not in _NHD_TYPES:
        raise Unrecognised
    return {**_NHD_TYPES[code // 100], **({"flow": _NHD_FLOW[code]} if code in _NHD_FLOW else {})}


def _nwi_code(value: Any) -> dict[str, str]:
    """Only the system is read: a map code suggests susceptibility, but never settles it."""
    code = str(value).strip().upper()
    if re.match(r"L[12]", code):
        return {BELONGS: "LAKES"}
    if re.match(r"R[1-5]", code):
        return {BELONGS: "STREAMS", **({"flow": "intermittent"} if code[1] == "4" else {})}
    return {}


def _nwi_type(value: Any) -> dict[str, str]:
    return {"lake": {BELONGS: "LAKES"}, "riverine": {BELONGS: "STREAMS"}}.get(key(value), {})


def _dnr_duration(value: Any) -> dict[str, str]:
    flow = {"pn": "perennial", "it": "intermittent", "perennial": "perennial", "intermittent": "intermittent"}
    if key(value) not in flow:
        raise Unrecognised
    return {"flow": flow[key(value)]}


def _dnr_designation(value: Any) -> dict[str, str]:
    found = [word for word in key(value).split("_") if word in ("orw", "erw")]
    return {"designation": found[0] if found else "unknown"}


def _wwi_code(value: Any) -> dict[str, str]:
    """The inventory's codes give vegetation, not the ordinance's types, so each wetland stays of unknown type."""
    return {}


def _fema_hazard(value: Any) -> dict[str, str]:
    return {BELONGS: NOWHERE} if key(value) in ("f", "out") else {}


_OPEN_WATER = ("STREAMS", "LAKES")
SCHEMAS = (
    Schema("USGS NHD", (*_OPEN_WATER, "WETLANDS"), "fcode", _nhd),
    Schema("the National Wetlands Inventory", ("WETLANDS",), "attribute", _nwi_code),
    Schema("the National Wetlands Inventory", ("WETLANDS",), "wetland_type", _nwi_type),
    Schema("Wisconsin DNR 24K hydrography", ("STREAMS",), "duration", _dnr_duration),
    Schema("Wisconsin DNR ORW and ERW waters", _OPEN_WATER, "orw_erw", _dnr_designation),
    Schema("the Wisconsin Wetland Inventory", ("WETLANDS",), "wetcode", _wwi_code),
    Schema("FEMA flood zones", ("FLOODPLAINS",), "sfha_tf", _fema_hazard),
    Schema("FEMA flood zones", ("FLOODPLAINS",), "sfha", _fema_hazard),
)
PARCEL_ID_FIELDS = ("parcelid", "stateid", "geoid10", "geoid")
