"""A drawing's model space as CAD shows it, with blocks in place, and a count of all that is left out."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import shapely

from ...errors import ReviewError
from .. import limits
from .dxf_file import DxfFile, Record

_ANNOTATION = {"TEXT", "MTEXT", "RTEXT", "ATTDEF", "ATTRIB", "TOLERANCE", "LEADER", "MLEADER", "MULTILEADER"}
_ANNOTATION |= {"DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "ACAD_TABLE", "ARCALIGNEDTEXT"}
_PICTURES = ("WIPEOUT", "IMAGE", "OLE2FRAME", "XLINE", "RAY")
# A block is one symbol if the marks in it are this near its insertion point, in drawing units.
_SYMBOL_REACH = 10


@dataclass(frozen=True)
class Reason:
    words: str
    # What would bring it in. With nothing, it is no part of the design, and its layer is whole without it.
    fix: str = ""


TEXT = Reason("text or dimensions")
_PICTURE = Reason("a picture, mask or construction line")
_OTHER_STATE = Reason("in a state of a dynamic block that is not shown")
_PAPER = Reason("in paper space", "Move it to model space, or to another layer.")
_INVISIBLE = Reason("invisible", "Show it, or erase it.")
_HIDDEN = Reason("on a layer that is off or frozen", "Turn the layer on and thaw it, or erase it.")
_CLIPPED = Reason("wholly or partly outside a block's clip", "Delete the clip with XCLIP, or trim the linework.")
_CUSTOM = Reason("a Civil 3D or other custom object", "Explode it to polylines, or use EXPORTTOAUTOCAD.")
_UNREAD = Reason("of a type or form that cannot be read", "Redraw it as polylines.")
_TILTED = Reason("a block that is tilted out of plan", "Explode it.")


@dataclass(frozen=True)
class Loss:
    layer: str
    kind: str
    reason: Reason
    # For an external reference, the layers that it may also draw on; "*" where the drawing does not say.
    reaches: tuple[str, ...] = ()

    def words(self, count: int) -> str:
        return f"{count:,} {self.kind} on the CAD layer {self.layer}: {self.reason.words}. {self.reason.fix}".strip()


@dataclass(frozen=True, slots=True)
class Piece:
    layer: str
    shape: shapely.Geometry
    entity: Record
    # The entity in model space that it comes from: itself, or a block reference.
    top: Record
    clip: shapely.Geometry | None
    # Whether it is both linework in `pieces` and a point in `symbols`.
    in_symbol: bool = False
    # Whether it is the point of a block whose linework is all on other layers.
    is_bare: bool = False


@dataclass
class Drawing:
    """A block is both its linework, in `pieces`, and the point where it was inserted, in `symbols`."""

    units: int
    pieces: list[Piece] = field(default_factory=list)
    symbols: list[Piece] = field(default_factory=list)
    losses: Counter[Loss] = field(default_factory=Counter)


@dataclass(frozen=True)
class _Place:
    """What a block reference hands down to its entities."""

    matrix: np.ndarray | None = None
    layer: str = "0"
    clip: shapely.Geometry | None = None
    hidden: Reason | None = None
    blocks: tuple[str, ...] = ()
    top: Record | None = None


def _moved(shape: shapely.Geometry, matrix: np.ndarray | None) -> shapely.Geometry:
    return shape if matrix is None else shapely.transform(shape, lambda xy: xy @ matrix[:2, :2].T + matrix[:2, 2])


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _grid(insert: Record) -> tuple[int, int]:
    """Columns and rows. With no spacing, the copies are one."""
    columns, rows = (max(int(insert.number(n)), 1) if insert.number(gap) else 1 for n, gap in ((70, 44), (71, 45)))
    return columns, rows


def _matrices(insert: Record, block: Record) -> list[np.ndarray]:
    """From the block's coordinates to those round it, for each copy in an array."""
    number, angle = insert.number, math.radians(insert.number(50))
    turn = np.array([[math.cos(angle), -math.sin(angle), 0], [math.sin(angle), math.cos(angle), 0], [0, 0, 1]])
    # Seen from below, as a mirrored block often is, its own x runs west.
    outer = np.diag([math.copysign(1, number(230, 1)), 1, 1]) @ _shift(number(10), number(20)) @ turn
    inner = np.diag([number(41, 1), number(42, 1), 1]) @ _shift(-block.number(10), -block.number(20))
    if not np.isfinite([outer, inner, _shift(number(44), number(45))]).all():
        raise ValueError("a block is at no place")
    return [outer @ _shift(x * number(44), y * number(45)) @ inner for x, y in np.ndindex(_grid(insert))]


class _Viewer:
    def __init__(self, file: DxfFile) -> None:
        self.file, self.drawing = file, Drawing(file.units)
        self._names = {key: file.text(layer, 2) for key, layer in file.layers.items()}
        self._frozen = {self._names[key] for key, layer in file.layers.items() if int(layer.number(70)) & 1}
        self._off = {self._names[key] for key, layer in file.layers.items() if layer.number(62) < 0}
        self._sizes: dict[str, int] = {}

    def size(self, entities: list[Record]) -> int:
        """How many entities there are once blocks are expanded."""
        total = len(entities)
        for insert in (each for each in entities if each.kind == "INSERT"):
            name = self.file.text(insert, 2).upper()
            if name not in self._sizes:
                self._sizes[name] = 0
                self._sizes[name] = self.size(self.file.blocks.get(name, Record("")).followers)
            total += (self._sizes[name] + 1) * math.prod(_grid(insert)) - 1
        return total

    def show(self, entities: list[Record], place: _Place) -> None:
        for entity in entities:
            name = self.file.text(entity, 8) or "0"
            layer = place.layer if name == "0" else self._names.setdefault(name.upper(), name)
            hidden = place.hidden or self._why_hidden(entity, layer, place)
            if entity.kind == "INSERT":
                self._insert(entity, replace(place, layer=layer, hidden=hidden, top=place.top or entity))
            elif entity.kind in _ANNOTATION or (entity.kind.startswith("AECC") and "LABEL" in entity.kind):
                self._lose(layer, entity.kind, TEXT)
            elif entity.kind in _PICTURES:
                self._lose(layer, entity.kind, _PICTURE)
            elif entity.shapes and not hidden:
                self._add(entity, layer, place)
            elif entity.kind != "VIEWPORT":
                is_custom = entity.kind.startswith(("AEC", "ACAD_PROXY"))
                self._lose(layer, self._kind(entity), hidden or (_CUSTOM if is_custom else _UNREAD))

    def _kind(self, entity: Record) -> str:
        # A proxy gives its class by number, counted from 500.
        index = int(entity.number(91)) - 500 if entity.kind == "ACAD_PROXY_ENTITY" else -1
        names = self.file.class_names
        return f"{entity.kind} ({names[index]})" if 0 <= index < len(names) else entity.kind

    def _why_hidden(self, entity: Record, layer: str, place: _Place) -> Reason | None:
        if not place.blocks and entity.number(67):
            return _PAPER
        if entity.number(60):
            return _OTHER_STATE if place.blocks and place.blocks[-1].startswith("*U") else _INVISIBLE
        # A frozen layer hides all of a block on it. One that is off hides only what is drawn on that layer.
        return _HIDDEN if layer in self._frozen or (layer in self._off and entity.kind != "INSERT") else None

    def _lose(self, layer: str, kind: str, reason: Reason, reaches: tuple[str, ...] = ()) -> None:
        self.drawing.losses[Loss(layer, kind, reason, reaches)] += 1

    def _add(self, entity: Record, layer: str, place: _Place) -> None:
        shapes = [_moved(each, place.matrix) for each in entity.shapes]
        if place.clip is not None and not shapely.covers(place.clip, shapes).all():
            self._lose(layer, entity.kind, _CLIPPED)
        for shape in shapes:
            piece = Piece(layer, shape, entity, place.top or entity, place.clip, entity.kind in ("POINT", "CIRCLE"))
            self.drawing.pieces.append(piece)
            if piece.in_symbol:
                centre = shapely.minimum_bounding_circle(shape).centroid if shape.length else shape.centroid
                self.drawing.symbols.append(replace(piece, shape=centre))

    def _insert(self, insert: Record, place: _Place) -> None:
        name, layer = self.file.text(insert, 2), place.layer
        key, block = name.upper(), self.file.blocks.get(name.upper())
        for _ in (each for each in insert.followers if each.kind == "ATTRIB"):
            self._lose(layer, "ATTRIB", TEXT)
        if block is None or key in place.blocks:
            words = f"the block {name}, which {'holds itself' if block else 'is not defined'}"
            return self._lose(layer, "INSERT", Reason(words, "Run AUDIT in CAD, and save again."))
        if int(block.number(70)) & 12 and not block.followers:
            reason = Reason(
                f"the external reference {name} ({self.file.text(block, 1)}), whose linework is not in this file",
                "Bind it with XREF, or detach it.",
            )
            own = tuple(each for each in self._names.values() if each.upper().startswith(f"{key}|"))
            return self._lose(layer, "INSERT", reason, () if place.hidden else own or ("*",))
        if math.hypot(insert.number(210), insert.number(220)) > 1e-6 * abs(insert.number(230, 1)):
            place = replace(place, hidden=place.hidden or _TILTED)
        if not block.followers and (place.hidden or layer in self._off):
            self._lose(layer, "INSERT", place.hidden or _HIDDEN)
        own_clip = self.file.clip_of(insert)
        for own_matrix in _matrices(insert, block):
            matrix, clip = own_matrix if place.matrix is None else place.matrix @ own_matrix, place.clip
            if own_clip is not None:
                clip = _moved(own_clip, matrix) if clip is None else clip.intersection(_moved(own_clip, matrix))
            firsts = len(self.drawing.pieces), len(self.drawing.symbols)
            self.show(block.followers, replace(place, matrix=matrix, clip=clip, blocks=(*place.blocks, key)))
            if not place.hidden and layer not in self._off:
                point = shapely.Point((matrix @ (block.number(10), block.number(20), 1))[:2])
                self._mark(Piece(layer, point, insert, place.top or insert, place.clip), *firsts)
        return None

    def _mark(self, symbol: Piece, first_piece: int, first_symbol: int) -> None:
        """Makes a point of a block just shown, unless it is a sheet of other things, such as a whole survey."""
        pieces, inner = self.drawing.pieces[first_piece:], self.drawing.symbols[first_symbol:]
        if any(each.layer == symbol.layer and each.shape.distance(symbol.shape) > _SYMBOL_REACH for each in inner):
            return
        if pieces:
            extent = shapely.box(*shapely.total_bounds([each.shape for each in pieces]))
            if extent.distance(symbol.shape) > _SYMBOL_REACH:
                return
            has_own = any(each.layer == symbol.layer for each in pieces)
            symbol = replace(symbol, in_symbol=has_own, is_bare=not has_own)
        self.drawing.symbols[first_symbol:] = [*(each for each in inner if each.layer != symbol.layer), symbol]
        self.drawing.pieces[first_piece:] = [
            replace(each, in_symbol=True) if each.layer == symbol.layer else each for each in pieces
        ]


def read_drawing(path: Path, what: str) -> Drawing:
    if not path.is_file():
        raise ReviewError(f"{what} does not exist. Check the path.")
    limits.DXF_BYTES.enforce(path.stat().st_size, what)
    try:
        file = DxfFile(path, what)
        viewer = _Viewer(file)
        # Every layout but the current one is stored as a block.
        sheets = [
            each for name, block in file.blocks.items() if name.startswith("*PAPER_SPACE") for each in block.followers
        ]
        limits.FEATURES.enforce(viewer.size([*file.entities, *sheets]), f"{what}, with its blocks expanded,")
        viewer.show(file.entities, _Place())
        viewer.show(sheets, _Place(hidden=_PAPER))
    except RecursionError as error:
        raise ReviewError(f"{what} has blocks nested hundreds deep. Explode them, and save again.") from error
    except (ValueError, OverflowError, shapely.errors.GEOSException) as error:
        raise ReviewError(f"{what} has a damaged entity. Run AUDIT in CAD, and save again.") from error
    return viewer.drawing
