"""A trace that reaches all of 50,000 pipes, beside QGIS's start-up.

python3 tools/dev.py exec python tools/benchmarks/trace.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))

import geopandas as gpd
import numpy as np
import shapely
from measuring import medians, qgis_process, scratch, show

STREETS, BLOCKS, BLOCK_FT, ORIGIN = 250, 200, 200, (2_100_000, 400_000)


def write_city(folder: Path) -> None:
    """Every street drains west to a trunk, which drains south to the outfall."""
    upper = np.indices((BLOCKS, STREETS)).reshape(2, -1).T
    lower = upper - np.where(upper[:, :1] > 0, (1, 0), (0, 1))
    fields = {
        "name": [f"P{number}" for number in range(len(upper))],
        "upstream_invert_ft": 800.0 + upper.sum(axis=1),
        "downstream_invert_ft": 800.0 + lower.sum(axis=1),
    }
    lines = shapely.linestrings(np.stack([upper, lower], axis=1) * BLOCK_FT + ORIGIN)
    gpd.GeoDataFrame(fields, geometry=lines, crs=6609).to_file(folder / "pipes.gpkg")
    gpd.GeoSeries([shapely.get_point(lines[0], -1)], crs=6609).to_file(folder / "start.gpkg")


if __name__ == "__main__":
    with scratch() as name:
        folder = Path(name)
        write_city(folder)
        start, output = folder / "start.gpkg", folder / "reached.gpkg"
        start_up, trace = medians(
            lambda: qgis_process("native:buffer", INPUT=start, DISTANCE=1, OUTPUT=folder / "buffer.gpkg"),
            lambda: qgis_process(
                "stormwater:tracedischarge",
                START=start,
                CONVEYANCES=folder / "pipes.gpkg",
                DIRECTION="upstream",
                OUTPUT=output,
                GAPS=folder / "gaps.gpkg",
            ),
        )
        show("QGIS's start-up", start_up)
        show(
            f"Trace that reaches {len(gpd.read_file(output)):,} pipes",
            trace,
            f"{trace.seconds / start_up.seconds:.1f} times",
        )
