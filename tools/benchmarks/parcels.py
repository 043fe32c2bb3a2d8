"""`screenparcels` beside the best stock QGIS chain that we can write, and a plain shapely overlay.

python3 tools/dev.py exec python tools/benchmarks/parcels.py [PARCELS]

With `--state FOLDER` it is timed alone and once, on 1.5 million parcels spread over Wisconsin and on a tenth of them.
The data, about 1.5 GB, are kept in the folder and used again.
"""

import argparse
import os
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
        return qgis_process("stormwater:screenparcels", ORDINANCE="wales-384", **layers, OUTPUT=folder / "ours.gpkg")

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


def state_layers(folder: Path, count: int) -> dict[str, str]:
    path, unfinished = folder / f"state-{count}.gpkg", folder / f"unfinished-{count}.gpkg"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished.unlink(missing_ok=True)
        synthetic_county.save(unfinished, synthetic_county.generate_state(count))
        unfinished.rename(path)
    return synthetic_county.parameters(path)


def state(data: Path, folder: Path, count: int) -> None:
    runs = []
    for size in (count // 10, count):
        layers, before = state_layers(data, size), os.times()
        timing = qgis_process(
            "stormwater:screenparcels", ORDINANCE="wales-384", **layers, OUTPUT=folder / f"{size}.gpkg"
        )
        after = os.times()
        busy = after.children_user + after.children_system - before.children_user - before.children_system
        show(f"screenparcels, {size:,} parcels over Wisconsin", timing, f"{busy:.1f} s of processor time")
        runs.append((timing.seconds, busy))
    (small, small_busy), (large, large_busy) = runs
    # Windows does not count the processor time of children.
    by_processor = f", and {large_busy / small_busy:.1f} times the processor time" if small_busy else ""
    print(f"Ten times the parcels take {large / small:.1f} times as long{by_processor}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parcels", nargs="?", type=int)
    parser.add_argument("--state", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    with scratch() as name:
        if arguments.state:
            state(arguments.state.resolve(), Path(name), arguments.parcels or 1_500_000)
        else:
            main(Path(name), arguments.parcels or 150_000)
