"""Writes a paper as a Word file, with only the standard library."""

import struct
import zipfile
from pathlib import Path

from .letterhead import Letterhead, plain_letterhead
from .paper import Block, Heading, Item, Paper, Paragraph, Picture, Rows, Signature
from .word_text import runs, xml_text

# Lengths are in twentieths of a point, and a picture's in English Metric Units.
_HANG, _AFTER, _EMU_PER_TWIP = 480, 140, 635
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TALLEST = 9_000


def _paragraph(content: str, *, keep: bool = False, before: int = 0, after: int = _AFTER, hang: int = 0) -> str:
    """Formatted directly, as a village's letterhead may have any styles."""
    properties = (
        f'{"<w:keepNext/>" * keep}<w:keepLines/><w:spacing w:before="{before}" w:after="{after}"/>'
        f'<w:ind w:left="{hang}" w:hanging="{hang}"/><w:jc w:val="left"/>'
    )
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def _led(block: Paragraph | Item) -> str:
    return (runs(f"{block.lead} ", bold=True) if block.lead else "") + runs(block.text)


def _table(block: Rows, width: int) -> str:
    everything = [block.header, *block.rows]
    # A column is as wide as its longest word at least, and shares the rest by its longest text.
    shares = [
        max(min(len(row[at]), 60) ** 0.8 + 4 for row in everything if at < len(row)) for at in range(len(block.header))
    ]
    widths = [round(width * share / sum(shares)) for share in shares]
    sides = ("top", "bottom", "insideH")
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:space="0" w:color="999999"/>' for side in sides)
    rows = []
    for at, row in enumerate(everything):
        is_held = at == 0 or (at < len(everything) - 1 and len(everything) < 9)
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{each}" w:type="dxa"/></w:tcPr>'
            f"{_paragraph(runs(text, bold=at == 0), keep=is_held, before=30, after=30)}</w:tc>"
            for text, each in zip(row, widths)
        )
        rows.append(f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (at == 0)}</w:trPr>{cells}</w:tr>")
    grid = "".join(f'<w:gridCol w:w="{each}"/>' for each in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{width}" w:type="dxa"/><w:tblBorders>{borders}</w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{"".join(rows)}</w:tbl>'
        f"{_paragraph('', after=0)}"
    )


def _picture(block: Picture, letterhead: Letterhead) -> str:
    across, down = struct.unpack(">II", block.png[16:24])
    scale = min(letterhead.text_width / across, _TALLEST / down) * _EMU_PER_TWIP
    size, (number, link) = f'cx="{round(across * scale)}" cy="{round(down * scale)}"', letterhead.add_png(block.png)
    named = f'id="{number}" name="Picture {number}" descr="{xml_text(block.description)}"'
    return _paragraph(
        f'<w:r><w:drawing><wp:inline xmlns:wp="{_DRAWING}/wordprocessingDrawing"><wp:extent {size}/>'
        f'<wp:docPr {named}/><a:graphic xmlns:a="{_DRAWING}/main"><a:graphicData uri="{_DRAWING}/picture">'
        f'<pic:pic xmlns:pic="{_DRAWING}/picture"><pic:nvPicPr><pic:cNvPr {named}/><pic:cNvPicPr/></pic:nvPicPr>'
        f'<pic:blipFill><a:blip xmlns:r="{_RELATIONS}" r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch>'
        f'</pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/>'
        "</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def _block(block: Block, following: Block | None, letterhead: Letterhead) -> str:
    keep = isinstance(following, Rows | Signature)
    match block:
        case Heading():
            return _paragraph(runs(block.text, bold=True, size=24), keep=True, before=240, after=100)
        case Paragraph():
            return _paragraph(_led(block), keep=keep)
        case Item():
            return _paragraph(f"{runs(block.label)}<w:r><w:tab/></w:r>{_led(block)}", keep=keep, hang=_HANG)
        case Rows():
            return _table(block, letterhead.text_width)
        case Picture():
            return _picture(block, letterhead)
        case Signature():
            return _paragraph(runs("\n".join([block.closing, "", "", "_" * 34, *block.lines])), before=200)


def write_word(paper: Paper, path: Path, letterhead: Letterhead | None = None) -> None:
    sheet = letterhead.copy() if letterhead else plain_letterhead(paper.title)
    blocks = list(paper.blocks)
    body = "".join(_block(each, following, sheet) for each, following in zip(blocks, [*blocks[1:], None]))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sheet.filled(body).items():
            archive.writestr(name, content)
