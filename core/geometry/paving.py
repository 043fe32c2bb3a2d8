"""Impervious land before and after development."""

import shapely

from ..inputs.layer import Layer


def paved_before(paving: Layer) -> shapely.Geometry:
    return paving.where("status", "existing", "removed").union


def paved_after(paving: Layer, among: Layer | None = None) -> shapely.Geometry:
    """Existing less removed, plus proposed; of `among` alone, if that is given.

    Paving that replaces removed paving stays. So does a surface with no status, be it existing or proposed."""
    among = paving if among is None else among
    standing = among.where("status", "existing").union.difference(paving.where("status", "removed").union)
    return standing.union(among.where("status", "proposed", None).union)
