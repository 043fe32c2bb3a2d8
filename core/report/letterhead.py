"""The Word file that a paper is set in: a village's own, or a plain one.

A village's parts are kept byte for byte. Only its body is cut, at the paragraph that says {{letter}} or at its end."""

import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from xml.parsers import expat

from ..errors import ReviewError
from ..inputs import limits
from ..inputs.request import Request
from .word_text import runs

PLACEHOLDER = "{{letter}}"
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/wordprocessingml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_DOCUMENT, _LINKS, _TYPES = "word/document.xml", "word/_rels/document.xml.rels", "[Content_Types].xml"
_PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_USUAL_WIDTH = 9_360


@dataclass
class Letterhead:
    parts: dict[str, bytes]
    # The bytes of the document that the paper replaces.
    start: int
    end: int
    text_width: int

    def copy(self) -> "Letterhead":
        return replace(self, parts=dict(self.parts))

    def _append(self, part: str, element: str) -> None:
        before, closing, after = self.parts[part].rpartition(b"</")
        self.parts[part] = before + element.encode() + closing + after

    def add_png(self, png: bytes) -> tuple[int, str]:
        """Its number among the drawings, and its link."""
        number = 9_000 + len(self.parts)
        name, link = f"media/stormwater{number}.png", f"stormwater{number}"
        self.parts[f"word/{name}"] = png
        self.parts.setdefault(_LINKS, _links())
        self._append(_LINKS, f'<Relationship Id="{link}" Type="{_RELATIONS}/image" Target="{name}"/>')
        self._append(_TYPES, f'<Override PartName="/word/{name}" ContentType="image/png"/>')
        return number, link

    def filled(self, body: str) -> dict[str, bytes]:
        document = self.parts[_DOCUMENT]
        return self.parts | {_DOCUMENT: document[: self.start] + body.encode() + document[self.end :]}


def _links(*links: tuple[str, str]) -> bytes:
    rows = "".join(f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{to}"/>' for kind, to in links)
    return f'{_PROLOG}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{rows}</Relationships>'.encode()


class _Body:
    """Finds where the body's own children start, and what each says."""

    def __init__(self, document: bytes) -> None:
        self.children: list[tuple[int, str, list[str]]] = []
        self.end = -1
        self.page: dict[str, str] = {}
        self._path: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._open, self._close
        self._parser.CharacterDataHandler = self._text
        self._parser.StartDoctypeDeclHandler = self._refuse
        self._parser.Parse(document, True)

    def _refuse(self, *_: object) -> None:
        raise ValueError("it declares a document type, which no Word file does")

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        if not self._path and attributes.get("xmlns:w") != _MAIN:
            raise ValueError("it is not in Word's usual format")
        if self._path[1:] == ["w:body"]:
            self.children.append((self._parser.CurrentByteIndex, name, []))
        if name in ("w:pgSz", "w:pgMar"):
            self.page |= attributes
        self._path.append(name)

    def _close(self, name: str) -> None:
        if self._path.pop() == "w:body":
            self.end = self._parser.CurrentByteIndex

    def _text(self, text: str) -> None:
        if self._path[-1] == "w:t" and self.children:
            self.children[-1][2].append(text)


def _of_parts(parts: dict[str, bytes]) -> Letterhead:
    body = _Body(parts[_DOCUMENT])
    if not body.children or not parts[_DOCUMENT].startswith(b"</w:body", body.end):
        raise ValueError("it has no body")
    starts = [*(each[0] for each in body.children), body.end]
    start = end = starts[-2] if body.children[-1][1] == "w:sectPr" else body.end
    for at, (_, name, texts) in enumerate(body.children):
        if PLACEHOLDER in (text := re.sub(r"\s", "", "".join(texts)).lower()):
            if name != "w:p" or text != PLACEHOLDER:
                raise ValueError(f"{PLACEHOLDER} must be a paragraph by itself, outside any table")
            start, end = starts[at : at + 2]
    sizes = [body.page.get(name, "") for name in ("w:w", "w:left", "w:right")]
    width = int(sizes[0]) - int(sizes[1]) - int(sizes[2]) if all(map(str.isdecimal, sizes)) else 0
    return Letterhead(parts, start, end, width if width > 0 else _USUAL_WIDTH)


def read_letterhead(path: Path) -> Letterhead:
    try:
        with zipfile.ZipFile(path) as archive:
            limits.LETTERHEAD_BYTES.enforce(sum(each.file_size for each in archive.infolist()), path.name)
            parts = {each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()}
        if _DOCUMENT not in parts or _TYPES not in parts:
            raise ValueError("it is not a Word document")
        if b"macroEnabled" in parts[_TYPES]:
            raise ValueError("it is of a kind that holds macros")
        parts[_TYPES] = parts[_TYPES].replace(b"template.main+xml", b"document.main+xml")
        return _of_parts(parts)
    except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error, expat.ExpatError) as error:
        cause = "it is not a Word document" if isinstance(error, zipfile.BadZipFile) else error
        raise ReviewError(
            f"The letterhead ({path}) cannot be used: {getattr(error, 'strerror', None) or cause}. Save it again from "
            "Word as a .docx, or go without it."
        ) from error


def letterhead_of(request: Request) -> Letterhead | None:
    return read_letterhead(Path(path)) if (path := request.setting("letterhead")) else None


def plain_letterhead(title: str) -> Letterhead:
    """Letter paper, with the title and the page's number at the foot."""
    types = "".join(
        f'<Override PartName="/word/{part}.xml" ContentType="{_WORD_TYPE}.{kind}+xml"/>'
        for part, kind in (("document", "document.main"), ("styles", "styles"), ("footer", "footer"))
    )
    margins = " ".join(f'w:{side}="1440"' for side in ("top", "right", "bottom", "left"))
    texts = {
        _TYPES: f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        _DOCUMENT: f'<w:document xmlns:w="{_MAIN}" xmlns:r="{_RELATIONS}"><w:body><w:sectPr>'
        '<w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="12240" w:h="15840"/>'
        f'<w:pgMar {margins} w:header="720" w:footer="720" w:gutter="0"/></w:sectPr></w:body></w:document>',
        "word/styles.xml": f'<w:styles xmlns:w="{_MAIN}"><w:docDefaults><w:rPrDefault><w:rPr>'
        '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/><w:sz w:val="22"/>'
        '<w:lang w:val="en-US"/></w:rPr></w:rPrDefault></w:docDefaults></w:styles>',
        "word/footer.xml": f'<w:ftr xmlns:w="{_MAIN}"><w:p><w:pPr><w:jc w:val="right"/></w:pPr>'
        f'{runs(f"{title}, page ", size=18)}<w:fldSimple w:instr="PAGE">{runs("1", size=18)}</w:fldSimple>'
        "</w:p></w:ftr>",
    }
    links = {
        "_rels/.rels": _links(("officeDocument", _DOCUMENT)),
        _LINKS: _links(("styles", "styles.xml"), ("footer", "footer.xml")),
    }
    return _of_parts({name: (_PROLOG + text).encode() for name, text in texts.items()} | links)
