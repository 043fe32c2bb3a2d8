"""Which declared fields of a feature the survey gives otherwise than the approved plan."""

from ...inputs.layer import Feature
from ...inputs.spec import LAYERS, Field, Kind
from ...inputs.values import key
from .checks import LEVEL_FT, SIZE_SHARE

# These say which feature it is. Once it is built, a surveyor may call any of it existing.
_IDENTITY = ("name", "practice", "status")


def design_fields(layer: str) -> list[Field]:
    return [each for each in LAYERS[layer].fields if each.name not in _IDENTITY]


def is_level(field: Field) -> bool:
    return field.kind is Kind.NUMBER and field.minimum is None


def value(row: Feature, field: str) -> float | str | None:
    return 1 if field == "count" and row[field] is None else row[field]


def differs(old: Feature, new: Feature, field: str) -> bool:
    """Beyond our tolerance. What the survey leaves blank does not differ."""
    was, now = value(old, field), value(new, field)
    if was is None or new[field] is None:
        return was is None and now is not None
    if isinstance(was, str) or isinstance(now, str) or now is None:
        return key(was) != key(now)
    return abs(now - was) > (LEVEL_FT if is_level(LAYERS[old.layer].by_name[field]) else SIZE_SHARE * was) + 1e-6


def differing(old: Feature, new: Feature) -> list[Field]:
    return [each for each in design_fields(old.layer) if differs(old, new, each.name)]


def in_words(old: Feature, new: Feature, field: Field) -> str:
    was, now = (
        "blank" if each is None else each if isinstance(each, str) else f"{each:g}"
        for each in (value(old, field.name), new[field.name])
    )
    return f"Its {field.name} is {now}; approved, {was}."
