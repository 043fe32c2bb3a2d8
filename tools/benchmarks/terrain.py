"""`subwatersheds` on county-sized lidar, beside the WhiteboxTools chain on the whole DEM.

python3 tools/dev.py exec python tools/benchmarks/terrain.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))

import geopandas as gpd
import numpy as np
import rasterio
import shapely
from measuring import Timing, median, qgis_process, scratch, show, timed

WEST, NORTH, CRS = 380_000, 4_770_000, "EPSG:26916"
# A side valley's mouth, in metres east and south of the corner. Both DEMs hold the same ground there.
OUTLET = (2_560.5, 2_250.5)


def elevations(top: int, rows: int, columns: int) -> np.ndarray:
    """Main valleys 2 km apart, winding side valleys every 500 m, hummocks, and 3 cm of lidar noise."""
    x, y = np.arange(columns, dtype=np.float32)[None, :], np.arange(top, top + rows, dtype=np.float32)[:, None]
    from_main = np.abs((x - 2_400 + 1_000) % 2_000 - 1_000)
    side = 2.5 * np.abs(np.sin(np.pi * (y - 2_250 + 35 * np.sin((x - 2_560) / 130)) / 500))
    hummocks = 0.5 * np.sin(x / 37 + y / 59) * np.sin(y / 43 - x / 71)
    noise = np.vstack(
        [np.random.default_rng(row).standard_normal(columns, dtype=np.float32) for row in range(top, top + rows)]
    )
    return 280 - 0.003 * y + 0.025 * from_main + 4 * side * np.minimum(from_main / 120, 1) + hummocks + 0.03 * noise


def write_dem(path: Path, side: int, **options: object) -> None:
    transform = rasterio.Affine(1, 0, WEST, 0, -1, NORTH)
    with rasterio.open(path, "w", "GTiff", side, side, 1, CRS, transform, "float32", -9999, **options) as dataset:
        dataset.set_band_unit(1, "m")
        for top in range(0, side, 512):
            rows = min(512, side - top)
            dataset.write(elevations(top, rows, side).astype(np.float32), 1, window=((top, top + rows), (0, side)))


def whole_chain(folder: Path) -> Timing:
    steps = (
        "BreachDepressions --dem=./25.tif --output=./breached.tif --flat_increment=0.000001",
        "D8Pointer --dem=./breached.tif --output=./pointer.tif",
        "D8FlowAccumulation --input=./pointer.tif --pntr --output=./cells.tif",
        "Watershed --d8_pntr=./pointer.tif --pour_pts=./snapped.shp --output=./watershed.tif",
    )
    runs = [timed(["whitebox_tools", *f"--run={step}".split()], cwd=folder) for step in steps]
    return Timing(sum(each.seconds for each in runs), max(each.megabytes for each in runs))


def main(folder: Path) -> None:
    write_dem(folder / "25.tif", 5_000)
    write_dem(folder / "250.tif", 15_812, tiled=True)
    for name, east in (("outlet", 0), ("next", 200)):
        gpd.GeoSeries(
            [shapely.Point(WEST + OUTLET[0] + east, NORTH - OUTLET[1] + 35 * np.sin(east / 130))], crs=CRS
        ).to_file(folder / f"{name}.gpkg")

    def ours(dem: str, outlet: str = "outlet", cache: Path | None = None) -> Timing:
        outputs = {"OUTPUT": folder / "shed.gpkg", "SNAPPED_OUTLETS": folder / "snapped.gpkg"}
        return qgis_process(
            "stormwater:subwatersheds",
            cache,
            DEM=folder / dem,
            OUTLETS=folder / f"{outlet}.gpkg",
            SNAP_FT=100,
            ORDINANCE="wales-384",
            **outputs,
        )

    def acres() -> str:
        return f"{gpd.read_file(folder / 'shed.gpkg').area_ac[0]:.2f} acres"

    small = median(lambda: ours("25.tif"))
    show("subwatersheds, 25 million cells", small, acres())
    gpd.read_file(folder / "snapped.gpkg").explode().geometry.to_file(folder / "snapped.shp")
    chain = whole_chain(folder)
    with rasterio.open(folder / "watershed.tif") as dataset:
        theirs = np.count_nonzero(dataset.read(1) > 0) / 4046.856
    show(
        "WhiteboxTools on the whole DEM",
        chain,
        f"{theirs:.2f} acres; we are {chain.seconds / small.seconds:.1f} times faster",
    )
    large = median(lambda: ours("250.tif"))
    show("subwatersheds, 250 million cells", large, f"{acres()}; {large.seconds / small.seconds:.2f} times as long")
    ours("25.tif", cache=folder / "cache")
    show("the next site on the same ground", median(lambda: ours("25.tif", "next", folder / "cache")), acres())


if __name__ == "__main__":
    with scratch() as name:
        main(Path(name))
