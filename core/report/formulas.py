"""Keeps users' text from running as a formula in a spreadsheet."""

from typing import Any


def as_text(value: Any) -> Any:
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        else value
    )
