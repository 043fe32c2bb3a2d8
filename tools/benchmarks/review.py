"""A review beside a one-point buffer; a batch beside single reviews; county-wide base layers beside clipped ones.

python3 tools/dev.py exec python tools/benchmarks/review.py [SUBMITTALS]
"""

import shutil
import sys
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[:2]))

import geopandas as gpd
import shapely
import synthetic_county
from measuring import Timing, medians, qgis_process, scratch, show

from stormwater_review.core.base.about import ROOT

SAMPLE = ROOT / "test_data" / "sample_site.gpkg"
BASE = ("STREAMS", "LAKES", "WETLANDS", "WELLS", "KARST")


def beside_a_buffer(folder: Path) -> None:
    gpd.GeoSeries([shapely.Point(0, 0)], crs=6609).to_file(folder / "point.gpkg")
    buffer, review = medians(
        lambda: qgis_process("native:buffer", INPUT=folder / "point.gpkg", DISTANCE=1, OUTPUT=folder / "buffer.gpkg"),
        lambda: qgis_process("stormwater:reviewsite", SUBMITTAL=SAMPLE, OUTPUT_FOLDER=folder / "review"),
        times=9,
    )
    show("native:buffer of one point", buffer)
    show("reviewsite on the sample, PDF included", review, f"{review.seconds / buffer.seconds:.2f} times the buffer")


def submittal_for(parcel: shapely.Geometry, path: Path) -> None:
    paving = parcel.centroid.buffer(60, cap_style="square")
    gpd.GeoDataFrame({"land_use": ["commercial"]}, geometry=[parcel], crs=6609).to_file(path, layer="SITE")
    gpd.GeoSeries([paving.buffer(30)], crs=6609).to_file(path, layer="DISTURBANCE")
    gpd.GeoDataFrame({"status": ["proposed"]}, geometry=[paving], crs=6609).to_file(path, layer="IMPERVIOUS")


def batch_beside_singles(label: str, submittals: Path, **shared: object) -> None:
    paths, output = sorted(submittals.iterdir()), submittals.with_name(f"{submittals.name}-out")
    runs = [
        qgis_process("stormwater:reviewsite", SUBMITTAL=path, OUTPUT_FOLDER=output / "single", **shared)
        for path in paths
    ]
    singles = show(
        f"{len(paths)} reviewsite calls, {label}",
        Timing(sum(each.seconds for each in runs), max(each.megabytes for each in runs)),
    )
    batch = qgis_process("stormwater:reviewbatch", SUBMITTALS=submittals, OUTPUT_FOLDER=output / "batch", **shared)
    if ",failed," in (output / "batch" / "summary.csv").read_text():
        sys.exit("A submittal in the batch failed.")
    show("reviewbatch of the same", batch, f"{batch.seconds / singles.seconds:.2f} of the time")


def against_a_county(folder: Path, count: int) -> None:
    county = synthetic_county.write(folder / "county.gpkg", 150_000)
    parcels = gpd.read_file(folder / "county.gpkg", layer="PARCELS").geometry.sample(count, random_state=1)
    (folder / "plans").mkdir()
    for number, parcel in enumerate(parcels):
        submittal_for(parcel, folder / "plans" / f"plan{number:02}.gpkg")
    for name in BASE:
        gpd.read_file(folder / "county.gpkg", layer=name, bbox=parcels.iloc[0].buffer(3_000).bounds).to_file(
            folder / "clipped.gpkg", layer=name
        )
    whole = {name: county[name] for name in BASE}
    one = {"SUBMITTAL": folder / "plans" / "plan00.gpkg", "ORDINANCE": "wales-384", "OUTPUT_FOLDER": folder / "review"}
    clipped, wide = medians(
        lambda: qgis_process("stormwater:reviewsite", **one, **dict.fromkeys(BASE, folder / "clipped.gpkg")),
        lambda: qgis_process("stormwater:reviewsite", **one, **whole),
    )
    show("reviewsite, clipped base layers", clipped)
    show(
        "reviewsite, base layers of 150,000 parcels' county",
        wide,
        f"{wide.seconds / clipped.seconds:.2f} times as long",
    )
    batch_beside_singles("county base layers", folder / "plans", ORDINANCE="wales-384", **whole)


def with_terrain(folder: Path, count: int) -> None:
    (folder / "samples").mkdir()
    for number in range(count):
        shutil.copy(SAMPLE, folder / "samples" / f"sample{number:02}.gpkg")
    batch_beside_singles("each the sample with its surfaces", folder / "samples")


if __name__ == "__main__":
    with scratch() as name:
        beside_a_buffer(Path(name))
        if submittals := int(sys.argv[1]) if len(sys.argv) > 1 else 50:
            against_a_county(Path(name), submittals)
            with_terrain(Path(name), submittals)
