"""The result of screening parcels: each one's fields, and totals."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import objects
from ...errors import ReviewError
from ...inputs.sources import Source
from ...inputs.spec import WATERS
from ...results import OUTPUTS, PARCEL_FIGURES, Output, Table
from ...rules.judge import screening_of

FIGURES = [column.name for column in PARCEL_FIGURES]
# Held beside the figures: 1 where something unknown could put a parcel in a protective area or exclusion.
IN_DOUBT = "in_doubt"
_IN_DOUBT_WORDS = "a wetland's type or edge, a stream's bank or a well's kind"


@dataclass
class Screening:
    """Arrays are in the order in which the parcels were read; NaN is null."""

    source: Source
    ids: np.ndarray
    figures: dict[str, np.ndarray]
    not_checked: tuple[str, ...]
    groups: np.ndarray
    group_names: list[Any]
    problems: dict[int, str] = field(default_factory=dict)
    # What would end each doubt on a whole layer.
    doubted: tuple[str, ...] = ()
    # Sets of layers that lie too far from some of the parcels to say anything of them.
    far_layers: list[tuple[str, ...]] = field(default_factory=lambda: [()])

    @cached_property
    def far_index(self) -> np.ndarray:
        """Each parcel's place in `far_layers`."""
        return np.zeros(len(self.ids), dtype=np.int32)

    @property
    def screened(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.figures["parcel_sqft"])))

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.ids)

    def columns(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        """Our fields for some parcels; NaN and None are null."""
        rows = self._order[np.searchsorted(self.ids, ids, sorter=self._order).clip(max=len(self.ids) - 1)]
        if not np.array_equal(self.ids[rows], ids):
            raise ReviewError(f"{self.source.name} changed while it was being screened. Run again.")
        values = {name: self.figures[name][rows].round(2 if name.endswith(("_ft", "_pct")) else 1) for name in FIGURES}
        far, absent = self.far_index[rows], [(*self.not_checked, *names) for names in self.far_layers]
        lacks_needed = np.array([any(name in names for name in (*WATERS, "WELLS", "KARST")) for names in absent])
        unsure = np.isnan(values["unconstrained_sqft"]) | lacks_needed[far]
        in_doubt = self.figures[IN_DOUBT][rows] == 1
        unsure |= in_doubt | bool(self.doubted)
        lacking = [", ".join((*names, *self.doubted)) for names in absent]
        with_doubt = [", ".join(filter(None, (each, _IN_DOUBT_WORDS))) for each in lacking]
        constrained = (
            (values["protective_sqft"] > 0)
            | (values["exclusion_sqft"] > 0)
            | (values["unconstrained_sqft"] < values["parcel_sqft"] - 1)
        )
        return {
            **values,
            "screening": screening_of(values["encroachment_sqft"] > 0, constrained, ~unsure),
            "not_checked": np.where(
                in_doubt, objects(with_doubt)[far], objects([each or None for each in lacking])[far]
            ),
            "problem": objects([self.problems.get(row) for row in rows.tolist()]),
        }

    def totals(self) -> Table:
        """Stacked parcels each count in full."""

        def summed(values: np.ndarray) -> list[float]:
            return np.bincount(self.groups, np.nan_to_num(values), len(self.group_names)).tolist()

        output = OUTPUTS["parcel_totals"]
        sums = {name: summed(self.figures[name]) for name in FIGURES if name in output.columns}
        known = {name: summed(~np.isnan(self.figures[name])) for name in sums}
        everyone, encroaching = summed(np.ones(len(self.ids))), summed(self.figures["encroachment_sqft"] >= 0.05)
        measured = summed(np.where(np.isnan(self.figures["impervious_sqft"]), 0, self.figures["parcel_sqft"]))
        rows = [
            {
                **{name: round(sums[name][index], 1) if known[name][index] else None for name in sums},
                "group": group,
                "parcels": everyone[index],
                "parcels_not_screened": everyone[index] - known["parcel_sqft"][index],
                "parcels_encroaching": encroaching[index] if known["encroachment_sqft"][index] else None,
                "impervious_pct": round(100 * sums["impervious_sqft"][index] / measured[index], 2)
                if measured[index]
                else None,
            }
            for index, group in enumerate(self.group_names)
        ]
        return Table(output, sorted(rows, key=lambda row: str(row["group"])))


def own_names(field_names: list[str], output: Output = OUTPUTS["parcels"]) -> list[str]:
    """A parcel's own fields keep their names, unless one of ours or an earlier one has it, in any case."""
    ours = {*output.columns, "geom"}
    taken, names = ours | {name.lower() for name in field_names}, list[str]()
    for name in field_names:
        if name.lower() in ours or name.lower() in map(str.lower, names):
            while name.lower() in taken:
                name += "_input"
        taken.add(name.lower())
        names.append(name)
    return names
