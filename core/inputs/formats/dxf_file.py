"""Lists all that a DXF holds, and has GDAL draw its plain entities.

GDAL's driver passes over what it does not know, and shows what CAD hides. So it is given only lines, curves and
hatches, each under a number, and whatever does not come back is known to be lost."""

import codecs
import io
import re
import struct
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import shapely
from osgeo import gdal, ogr

from ...base.arrays import objects
from ...errors import ReviewError
from .. import repair
from .gdal_sources import gdal_errors
from .wkb import ARC_STEP_DEGREES, decode

_ADVICE = "Save it from CAD again as an ASCII DXF."
_FILLS = ("HATCH", "MPOLYGON")
_CURVES = ("LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "MLINE")
_PLAIN = {*_FILLS, *_CURVES, "POINT", "SOLID", "TRACE", "3DFACE"}
# Layer, thickness and paper space: GDAL is to draw the bare shape.
_NOT_SHAPE = (8, 39, 67)
_BINARY = b"AutoCAD Binary DXF\r\n\x1a\x00"
# How a binary DXF packs each range of group codes. The rest are text.
_PACKED = {
    code: packing
    for packing, ranges in {
        "<d": ((10, 59), (110, 149), (210, 239), (460, 469), (1010, 1059)),
        "<h": ((60, 79), (170, 179), (270, 289), (370, 389), (400, 409), (1060, 1070)),
        "<i": ((90, 99), (420, 429), (440, 459), (1071, 1071)),
        "<q": ((160, 169),),
        "<B": ((290, 299),),
    }.items()
    for first, last in ranges
    for code in range(first, last + 1)
}
Tag = tuple[int, bytes]


@dataclass(eq=False, slots=True)
class Record:
    """An entity, table entry or object, as its group codes and values."""

    kind: str
    tags: list[Tag] = field(default_factory=list)
    # The vertices of a polyline, or the attributes of a block reference.
    followers: list["Record"] = field(default_factory=list)
    shapes: tuple[shapely.Geometry, ...] = ()

    def value(self, code: int) -> bytes:
        return next((value for each, value in self.tags if each == code), b"")

    def number(self, code: int, default: float = 0) -> float:
        return float(self.value(code) or default)

    def numbers(self, code: int) -> list[float]:
        return [float(value) for each, value in self.tags if each == code]


def _text_tags(file: BinaryIO) -> Iterator[Tag]:
    # Latin-1 only splits the lines, whatever ends them; the header names the real encoding.
    with io.TextIOWrapper(file, "latin-1") as lines:
        for code, value in zip(lines, lines):
            yield int(code.encode("latin-1").removeprefix(codecs.BOM_UTF8)), value.encode("latin-1").strip()


def _binary_tags(data: bytes) -> Iterator[Tag]:
    at, width = 0, 1 if data[1:2] != b"\0" else 2
    while at < len(data):
        code, at = int.from_bytes(data[at : at + width], "little"), at + width
        if width == 1 and code == 255:
            code, at = int.from_bytes(data[at : at + 2], "little"), at + 2
        if code in _PACKED:
            yield code, repr(struct.unpack_from(_PACKED[code], data, at)[0]).encode()
            at += struct.calcsize(_PACKED[code])
        elif 310 <= code <= 319 or code == 1004:
            at += 1 + data[at]
        else:
            end = data.index(0, at)
            yield code, data[at:end]
            at = end + 1


def _records(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        is_binary = file.read(len(_BINARY)) == _BINARY
        file.seek(len(_BINARY) * is_binary)
        record = Record("")
        for code, value in _binary_tags(file.read()) if is_binary else _text_tags(file):
            if code == 0:
                yield record
                record = Record(value.decode("latin-1").upper())
                if record.kind == "EOF":
                    break
            elif code < 999 and code != 310:  # not comments, other programs' data or pictures
                record.tags.append((code, value))
        yield record


class DxfFile:
    def __init__(self, path: Path, what: str) -> None:
        self.entities: list[Record] = []
        self.blocks: dict[str, Record] = {}
        self.layers: dict[str, Record] = {}
        self.objects: dict[bytes, Record] = {}
        self.class_names: list[str] = []
        self.units, self._encoding = 0, "cp1252"
        try:
            is_whole = self._gather(path)
        except OSError as error:
            raise ReviewError(f"{what} cannot be opened: {error.strerror}. Check the file.") from error
        except (ValueError, IndexError, struct.error) as error:
            raise ReviewError(f"{what} cannot be read as DXF: it is damaged, or another format. {_ADVICE}") from error
        if not is_whole:
            raise ReviewError(f"{what} cannot be read as DXF: it is cut short, or another format. {_ADVICE}")
        every = [*self.entities, *(each for block in self.blocks.values() for each in block.followers)]
        _draw([each for each in every if each.kind in _PLAIN], what)

    def text(self, record: Record, code: int) -> str:
        text = record.value(code).decode(self._encoding, "replace")
        return re.sub(r"\\U\+([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), text) if "\\" in text else text

    def _read_header(self, header: Record) -> None:
        values = {name: value for (code, name), (_, value) in zip(header.tags, header.tags[1:]) if code == 9}
        self.units = int(values.get(b"$INSUNITS", 0))
        page = re.fullmatch(rb"ANSI_(125[0-8]|874|93[26]|949|950)", values.get(b"$DWGCODEPAGE", b"").upper())
        if values.get(b"$ACADVER", b"") >= b"AC1021":
            self._encoding = "utf-8"
        elif page:
            self._encoding = f"cp{int(page[1])}"

    def _gather(self, path: Path) -> bool:
        """Whether the file has entities, and ends where it should."""
        section, has_entities, last = b"", False, ""
        into: list[Record] = []
        for record in _records(path):
            last = record.kind
            if record.kind == "SECTION":
                section = record.value(2).upper()
                into = self.entities if section == b"ENTITIES" else []
                has_entities |= section == b"ENTITIES"
                if section == b"HEADER":
                    self._read_header(record)
            elif record.kind == "ENDSEC":
                section = b""
            elif record.kind == "CLASS":
                self.class_names.append(self.text(record, 1))
            elif section == b"TABLES" and record.kind == "LAYER":
                self.layers[self.text(record, 2).upper()] = record
            elif section == b"OBJECTS" and record.kind in ("DICTIONARY", "SPATIAL_FILTER"):
                self.objects[record.value(5).upper()] = record
            elif record.kind == "BLOCK":
                self.blocks[self.text(record, 2).upper()] = record
                into = record.followers
            elif record.kind in ("VERTEX", "ATTRIB", "SEQEND") and into:
                into[-1].followers.append(record)
            elif section in (b"BLOCKS", b"ENTITIES") and record.kind != "ENDBLK":
                into.append(record)
        return has_entities and not section and last in ("EOF", "ENDSEC")

    def clip_of(self, insert: Record) -> shapely.Geometry | None:
        """What XCLIP leaves showing of a block, in the block's coordinates."""
        found = self.objects.get(insert.value(360).upper())
        for name in (b"ACAD_FILTER", b"SPATIAL"):
            tags = found.tags if found else []
            handle = next((value for tag, (_, value) in zip(tags, tags[1:]) if tag == (3, name)), None)
            found = self.objects.get(handle.upper()) if handle else None
        if found is None or not found.number(71, 1):
            return None
        corners = list(zip(found.numbers(10), found.numbers(20)))
        outline = shapely.box(*corners[0], *corners[1]) if len(corners) == 2 else shapely.Polygon(corners)
        a, b, _, x, d, e, _, y = found.numbers(40)[-24:-16]
        return shapely.transform(repair.repaired(outline, (2,)), lambda xy: xy @ [[a, d], [b, e]] + (x, y))


def _as_hatch(record: Record) -> list[Tag]:
    """An MPOLYGON's loops are a hatch's, but for an offset that follows them."""
    start = next((index for index, (code, _) in enumerate(record.tags) if code == 91), 0)
    end = next((index for index, (code, _) in enumerate(record.tags) if code in (76, 78, 11)), None)
    offset = {10: record.number(11), 20: record.number(21)}
    return [tag for tag in record.tags[:start] if tag[0] in (210, 220, 230)] + [
        (code, repr(float(value) + offset[code]).encode() if code in offset else value)
        for code, value in record.tags[start:end]
    ]


def _written(record: Record, number: int) -> bytes:
    kind, tags = ("HATCH", _as_hatch(record)) if record.kind == "MPOLYGON" else (record.kind, record.tags)
    own = b"0\n%b\n8\n%d\n" % (kind.encode(), number)
    own += b"".join(b"%d\n%b\n" % tag for tag in tags if tag[0] not in _NOT_SHAPE)
    return own + b"".join(_written(each, number) for each in record.followers)


def _filled(shape: shapely.Geometry, style: float) -> shapely.Geometry:
    """A hatch fills every other ring inwards; style 1 stops at the first island, and style 2 ignores islands."""
    rings = [repair.repaired(shapely.Polygon(ring), (2,)) for ring in shapely.get_rings(repair.parts_of(shape, 2))]
    if len(rings) < 2:
        return shape
    areas = [each for each in (rings if style == 2 else repair.with_holes(rings)) if not each.is_empty]
    if style == 1:
        areas = [each for each in areas if not any(ring.contains_properly(each) for ring in rings)]
    return shapely.union_all(areas)


def _read_back(name: str, records: list[Record]) -> Iterator[tuple[int, bytes]]:
    """Reads on past an entity that GDAL cannot draw, so that it costs only itself."""
    dataset = gdal.OpenEx(name, gdal.OF_VECTOR, ["DXF"])
    layer, failures = dataset.GetLayer(0), 0
    with ogr.ExceptionMgr(useExceptions=False):
        while failures <= len(records):
            gdal.ErrorReset()
            feature = layer.GetNextFeature()
            has_failed = gdal.GetLastErrorType() >= gdal.CE_Failure
            if feature is None:
                failures += 1
            elif (label := feature.GetField("Layer")) == "end":
                return
            elif label.isdigit() and (shape := feature.GetGeometryRef()) is not None:
                may_lack_a_loop = has_failed and records[int(label)].kind in _FILLS
                if not may_lack_a_loop:
                    yield int(label), bytes(shape.ExportToIsoWkb())


def _draw(records: list[Record], what: str) -> None:
    name, marker = f"/vsimem/{uuid.uuid4().hex}.dxf", b"0\nPOINT\n8\n%b\n10\n0\n20\n0\n"
    # The marker before a fill takes any error that is left over from the entity before.
    body = b"".join(
        marker % b"fill" * (record.kind in _FILLS) + _written(record, number) for number, record in enumerate(records)
    )
    options = {"OGR_ARC_STEPSIZE": f"{ARC_STEP_DEGREES:.3f}", "DXF_CLOSED_LINE_AS_POLYGON": "FALSE"}
    with gdal_errors(f"{what} cannot be read as DXF", _ADVICE), gdal.config_options(options):
        gdal.FileFromMemBuffer(name, b"0\nSECTION\n2\nENTITIES\n%b%b0\nENDSEC\n0\nEOF\n" % (body, marker % b"end"))
        try:
            found = list(_read_back(name, records))
        finally:
            gdal.Unlink(name)
    drawn = defaultdict(list)
    for (number, _), shape in zip(found, decode(objects([wkb for _, wkb in found]))):
        if shape is None or shape.is_empty:
            continue
        if not abs(shapely.get_coordinates(shape)).max() < 1e15:  # also where it is not a number
            continue
        record = records[number]
        if record.kind in _FILLS:
            shape = _filled(shape, record.number(75))
        drawn[record].append(shape.simplify(0.001) if shape.geom_type == "LineString" else shape)
    for record, shapes in drawn.items():
        record.shapes = tuple(shapes)
