"""Users' text as text in a Word file."""

import re
from html import escape

# XML 1.0 has no way to hold these, and Word refuses a file that does.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def legal(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


def xml_text(text: str) -> str:
    return escape(legal(text))


def runs(text: str, bold: bool = False, size: int | None = None) -> str:
    """`size` is in half points."""
    properties = "<w:b/>" * bold + (f'<w:sz w:val="{size}"/>' if size else "")
    lines = xml_text(text.replace("§ ", "§\N{NO-BREAK SPACE}").replace("\t", " ")).splitlines() or [""]
    content = "<w:br/>".join(f'<w:t xml:space="preserve">{line}</w:t>' for line in lines)
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>"
