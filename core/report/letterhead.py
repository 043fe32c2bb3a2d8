"""The Word file that a paper is set in: a village's own, or a plain one."""

import zipfile
import zlib
from pathlib import Path

import docx
from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.text.paragraph import Paragraph

from ..errors import ReviewError
from ..inputs import limits
from ..inputs.request import Request

PLACEHOLDER = "{{letter}}"
PLAIN = Path(__file__).parent / "templates" / "plain.docx"
# What a paragraph can hold besides its words: a picture, a shape, a note or the end of a section.
OBJECTS = ".//w:drawing | .//w:pict | .//w:object | .//w:footnoteReference | .//w:endnoteReference | .//w:sectPr"


def open_word(path: Path, way_out: str) -> WordFile:
    try:
        with zipfile.ZipFile(path) as archive:
            limits.WORD_BYTES.enforce(sum(each.file_size for each in archive.infolist()), path.name)
        file = docx.Document(str(path))
    except OSError as error:
        raise ReviewError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error
    except (ValueError, KeyError, AttributeError, SyntaxError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ReviewError(
            f"{path} is damaged, or is not a Word document (.docx). Save it again from Word as a .docx, or {way_out}."
        ) from error
    for link in file.part.package.rels.values():
        if link.reltype.endswith("/core-properties"):  # LibreOffice misspells it, and python-docx would add a second
            link._reltype = RELATIONSHIP_TYPE.CORE_PROPERTIES
    return file


def letterhead_of(request: Request) -> Path:
    return Path(request.setting("letterhead") or PLAIN)


def _says(text: str) -> str:
    return "".join(text.split()).lower()


def open_letterhead(path: Path) -> tuple[WordFile, Paragraph]:
    """The file, with an empty paragraph where the paper goes."""
    file = open_word(path, "go without a letterhead")
    marks = [each for each in file.paragraphs if _says(each.text) == PLACEHOLDER]
    if len(marks) > 1 or _says("".join(file.element.xpath("//w:t/text()"))).count(PLACEHOLDER) != len(marks):
        raise ReviewError(f"In the letterhead ({path}), put {PLACEHOLDER} once, by itself, outside any table or box.")
    place = file.add_paragraph()
    for mark in (each._p for each in marks):
        mark.addnext(place._p)
        for section in mark.xpath("w:pPr/w:sectPr"):  # the paper belongs to the section that the mark ends
            place._p.addnext(end := file.add_paragraph()._p)
            end.set_sectPr(section)
        for text in mark.xpath("w:r/w:t"):
            text.text = ""
        if not mark.xpath(OBJECTS):
            file.element.body.remove(mark)
    return file, place
