"""The bundled packs' titles. Light enough for a dialog to import."""

from functools import cache

from ...inputs.spec import PACKS
from ...inputs.text_files import read_toml


@cache
def title_of(name: str) -> str:
    return str(read_toml(PACKS / f"{name}.toml", "Rule pack")["title"])
