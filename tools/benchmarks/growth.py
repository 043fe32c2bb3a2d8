"""Whether time grows in step with the input: each tool on some features, and on four times as many.

python3 tools/dev.py exec python tools/benchmarks/growth.py
"""

import sys
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[:2]))

import ezdxf
import geopandas as gpd
import synthetic_county
from measuring import qgis_process, scratch, show

PARCELS = 20_000


def cases(folder: Path, parcels: int) -> dict[str, dict[str, object]]:
    """By algorithm: a whole county's layers, a drawing of loose lines, and a field full of unknown values."""
    folder.mkdir()
    county = synthetic_county.write(folder / "county.gpkg", parcels)
    lots = gpd.read_file(folder / "county.gpkg", layer="PARCELS")
    drawing = ezdxf.new(units=2)
    for roof in gpd.read_file(folder / "county.gpkg", layer="IMPERVIOUS", rows=parcels // 20).geometry:
        for start, end in zip(roof.exterior.coords, roof.exterior.coords[1:]):
            drawing.modelspace().add_line(start, end, dxfattribs={"layer": "IMPERVIOUS"})
    drawing.saveas(folder / "plan.dxf")
    plan = folder / "plan.gpkg"
    gpd.GeoSeries([lots.union_all(method="coverage").envelope], crs=lots.crs).to_file(plan, layer="SITE")
    lots.boundary[::10].to_file(plan, layer="UTILITIES")
    gpd.GeoDataFrame({"kind": lots.PARCELID}, geometry=lots.centroid).to_file(plan, layer="WELLS")
    law = {"ORDINANCE": "wales-384"}
    return {
        "protectiveareas": law | {name: county[name] for name in ("STREAMS", "LAKES", "WETLANDS", "IMPERVIOUS")},
        "infiltrationexclusions": law | {name: county[name] for name in ("WELLS", "KARST")},
        "importcad": {"INPUT": folder / "plan.dxf", "CRS": synthetic_county.CRS},
        "sitemetrics": {"SUBMITTAL": plan},
        "checksubmittal": {"SUBMITTAL": plan},
    }


def main(folder: Path) -> None:
    small, large = cases(folder / "small", PARCELS), cases(folder / "large", 4 * PARCELS)
    for name in small:
        first, second = (
            qgis_process(f"stormwater:{name}", **each[name], OUTPUT=folder / "out.gpkg") for each in (small, large)
        )
        show(name, first)
        show("  four times the input", second, f"{second.seconds / first.seconds:.1f} times as long")


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(Path(scratch_folder))
