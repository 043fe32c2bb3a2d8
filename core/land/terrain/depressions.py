"""The ponds and hollows of the existing ground, which hold back runoff whether or not they are kettles."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...base.arrays import roots
from ...inputs import limits
from .basins import Basins
from .flow_model import DOWNSTREAM_FT, Router

# Anything less is noise in the DEM, or a puddle.
_LEAST_DEPTH_FT, _LEAST_CUFT = 0.5, 500


@dataclass(frozen=True)
class Depression:
    pool: shapely.Geometry
    # The land that reaches it before any other.
    catchment: shapely.Geometry
    storage_cuft: float


def depressions_near(router: Router, land: shapely.Geometry) -> list[Depression]:
    dem = router.ground.dem
    dem.require_unit()
    if not (window := dem.window(land, DOWNSTREAM_FT) & dem.whole).cells:
        return []
    limits.ROUTED_CELLS.enforce(window.cells, f"The part of {dem.name} under the drainage areas")
    basins = Basins(router.ground.conditioned(window), router.progress)
    pools = basins.pools()
    of_cell, depth_ft = pools[basins.of_cell], np.nan_to_num(basins.level[basins.of_cell] - basins.z).clip(0)
    storage_cuft = np.bincount(of_cell, depth_ft, len(pools)) * dem.cell_ft**2
    holds = (storage_cuft >= _LEAST_CUFT) & (np.bincount(of_cell, depth_ft >= _LEAST_DEPTH_FT, len(pools)) > 0)
    if not holds.any():
        return []
    first = np.where(holds[pools], pools, 0)[roots(np.where(holds[pools], np.arange(len(pools)), basins.parent))]
    wet = dem.polygons(np.where(holds[of_cell] & (depth_ft > 0), of_cell, 0).reshape(window.shape), window)
    catchments = dem.polygons(first[basins.of_cell].reshape(window.shape), window)
    return [Depression(pool, catchments[number], float(storage_cuft[number])) for number, pool in wet.items()]
