"""TR-55's cover types: their names, curve numbers and sheet-flow roughness."""

from dataclasses import dataclass
from functools import cache

from ..inputs.values import key
from ..ordinances.pack import Hydrology
from . import published

GROUPS = "abcd"
_CROPLAND = ("fallow", "row crops", "small grain", "close-seeded legumes")
# These covers' curve numbers already hold their share of roofs and paving.
_COMPOSITE = ("residential", "commercial", "industrial", "street", "farmstead")
_SYNONYMS = {"lawn": "open_space", "grass": "open_space", "turf": "open_space", "forest": "woods", "woodland": "woods",
             "cropland": "row_crops", "crops": "row_crops", "row_crop": "row_crops", "paved": "impervious",
             "pavement": "impervious", "prairie": "meadow", "water": "impervious"}  # fmt: skip
# Manning's n from TR-55 table 3-1, by the start of a cover's name. Which surface suits which cover is our choice.
_ROUGHNESS = {
    "impervious": 0.011,
    "street": 0.011,
    "commercial": 0.011,
    "industrial": 0.011,
    "newly graded": 0.011,
    "fallow": 0.05,
    "row crops": 0.06,
    "small grain": 0.06,
    "close-seeded": 0.06,
    "pasture": 0.15,
    "open space": 0.24,
    "residential": 0.24,
    "farmstead": 0.24,
    "meadow": 0.24,
    "brush": 0.40,
    "woods": 0.40,
}
_RESIDUE_N = 0.17


@dataclass(frozen=True)
class Cover:
    kind: str
    treatment: str
    condition: str
    numbers: tuple[float, ...]
    label: str

    @property
    def is_composite(self) -> bool:
        return self.kind.startswith(_COMPOSITE)

    @property
    def sheet_n(self) -> float:
        if "residue" in self.treatment:
            return _RESIDUE_N
        return next(n for start, n in _ROUGHNESS.items() if self.kind.startswith(start))


@cache
def tr55() -> list[Cover]:
    covers = []
    for row in published.rows("curve_numbers"):
        treatment = "" if "%" in row["treatment"] else row["treatment"]
        label = ", ".join(filter(None, (row["cover"], treatment, row["condition"])))
        covers.append(
            Cover(row["cover"], treatment, row["condition"], tuple(float(row[group]) for group in GROUPS), label)
        )
    return covers


@cache
def _by_name() -> dict[str, Cover]:
    """A name may leave out the treatment, for the table's first, and the condition, for good."""
    names: dict[str, Cover] = {}
    for cover in tr55():
        for treatment in (cover.treatment, ""):
            for condition in (cover.condition, *[""] * (cover.condition == "good")):
                names.setdefault(key(f"{cover.kind} {treatment} {condition}"), cover)
    for row in published.rows("nlcd"):
        numbers = tuple(float(row[group]) for group in GROUPS)
        cover = Cover(
            row["like"],
            "",
            "fair" if row["fair"] == "yes" else "",
            numbers,
            f"NLCD {row['nlcd']}, {row['name'].lower()}",
        )
        names[row["nlcd"]] = names[f"nlcd_{row['nlcd']}"] = cover
    return names


def find_cover(text: str) -> Cover | None:
    name = key(text).removesuffix("_condition")
    first, _, rest = name.partition("_")
    names = _by_name()
    return (
        names.get(name) or names.get(_SYNONYMS.get(name, "")) or names.get(key(f"{_SYNONYMS.get(first, first)} {rest}"))
    )


def curve_number(cover: Cover, group: str, before: Hydrology | None) -> tuple[float, str]:
    """The number, and any rule that changed it. `before` holds the rules for land as it is before development."""
    index, rules = GROUPS.index(group), []
    if before and before.good_condition_before and cover.condition in ("poor", "fair"):
        cover = _by_name()[key(f"{cover.kind} {cover.treatment} good")]
        rules.append("good condition")
    number = cover.numbers[index]
    if before and before.cropland_cn and cover.kind in _CROPLAND and number > getattr(before.cropland_cn, group):
        number = getattr(before.cropland_cn, group)
        rules.append("cropland cap")
    return number, ", ".join(rules)
