"""`screenparcels` beside the best stock QGIS chain that we can write, and a plain shapely overlay.

python3 tools/dev.py exec python tools/benchmarks/parcels.py [PARCELS]
"""

import sys
from functools import partial
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[:2]))

import geopandas as gpd
import synthetic_county
from measuring import Timing, medians, qgis_process, scratch, show, timed


def main(folder: Path, count: int) -> None:
    tenth, county = (synthetic_county.write(folder / f"{each}.gpkg", each) for each in (count // 10, count))

    def screen(layers: dict[str, str]) -> Timing:
        return qgis_process("stormwater:screenparcels", **layers, OUTPUT=folder / "ours.gpkg")

    def peer(name: str) -> Timing:
        (output := folder / f"{name}.gpkg").unlink(missing_ok=True)
        script = Path(__file__).with_name("parcel_peers.py")
        return timed([sys.executable, str(script), name, str(folder / f"{count}.gpkg"), str(output)])

    small, ours, *peers = medians(
        partial(screen, tenth), partial(screen, county), partial(peer, "shapely"), partial(peer, "qgis")
    )
    show(f"screenparcels, {count // 10:,} parcels", small)
    show(f"screenparcels, {count:,} parcels", ours, f"{ours.seconds / small.seconds:.1f} times as long")
    for label, theirs in zip(("plain shapely, one thread", "stock QGIS chain"), peers):
        show(label, theirs, f"we are {theirs.seconds / ours.seconds:.1f} times faster")
    mine, plain, stock = (
        gpd.read_file(folder / f"{name}.gpkg", ignore_geometry=True).drop_duplicates("PARCELID")
        for name in ("ours", "shapely", "qgis")
    )
    stock = stock.assign(
        protective_sqft=stock.reach_area - stock.water_area,
        exclusion_sqft=stock.zones_area,
        impervious_sqft=stock.IMPERVIOUS_area,
        encroachment_sqft=stock.encroaching_area,
    )
    for name in ("protective_sqft", "exclusion_sqft", "impervious_sqft", "encroachment_sqft"):
        print(
            f"Total {name}, as a share of ours: shapely {plain[name].sum() / mine[name].sum():.4f}, QGIS "
            f"{stock[name].sum() / mine[name].sum():.4f}"
        )


if __name__ == "__main__":
    with scratch() as name:
        main(Path(name), int(sys.argv[1]) if len(sys.argv) > 1 else 150_000)
