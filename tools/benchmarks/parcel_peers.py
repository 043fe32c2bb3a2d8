"""The peers of `screenparcels`, each from files to file and giving the same figures for the synthetic county.

python parcel_peers.py qgis|shapely COUNTY.gpkg OUTPUT.gpkg
"""

import os
import sys
from typing import Any

# Segments to a quarter circle: the fewest that keep a well's circle within 0.1% of its area.
SEGMENTS = 24


def with_stock_qgis(county: str, output: str) -> None:
    """One process, memory layers, spatial indexes, subdivided overlays, and no county-wide dissolve."""
    from processing.core.Processing import Processing
    from qgis.core import QgsApplication, QgsProperty, QgsVectorLayer

    import processing

    application = QgsApplication([], False)
    application.initQgis()
    Processing.initialize()

    def run(name: str, **inputs: Any) -> Any:
        return processing.run(f"native:{name}", {"OUTPUT": "TEMPORARY_OUTPUT", **inputs})["OUTPUT"]

    def layer(name: str) -> Any:
        return QgsVectorLayer(f"{county}|layername={name}", name)

    def buffered(name: str, width: str) -> Any:
        return run("buffer", INPUT=layer(name), DISTANCE=QgsProperty.fromExpression(width), SEGMENTS=SEGMENTS)

    def prepared(name: str, *layers: Any, nodes: int = 128) -> Any:
        pieces = run(
            "multiparttosingleparts",
            INPUT=run("subdivide", INPUT=run("mergevectorlayers", LAYERS=list(layers)), MAX_NODES=nodes),
        )
        pieces.dataProvider().createSpatialIndex()
        pieces.setName(name)
        return pieces

    average = (
        "with_variable('q', perimeter(@geometry) / 4, if(@q ^ 2 >= area(@geometry), @q - sqrt(@q ^ 2 - "
        "area(@geometry)), sqrt(area(@geometry))))"
    )
    wetland_ft = (
        f"CASE WHEN susceptibility = 'high' THEN 75 WHEN susceptibility = 'less' THEN clamp(10, {average} / "
        "10, 30) ELSE 50 END"
    )
    reach = prepared(
        "reach",
        buffered("STREAMS", "if(designation = 'erw', 75, 50)"),
        buffered("LAKES", "50"),
        buffered("WETLANDS", wetland_ft),
    )
    water = prepared("water", layer("LAKES"), layer("WETLANDS"))
    zones = prepared("zones", buffered("WELLS", "if(kind = 'community', 400, 100)"), buffered("KARST", "1000"))
    near = run("extractbylocation", INPUT=layer("IMPERVIOUS"), INTERSECT=reach, PREDICATE=[0])
    encroaching = prepared(
        "encroaching",
        run(
            "difference",
            INPUT=run("intersection", INPUT=near, OVERLAY=reach, INPUT_FIELDS=["fid"], OVERLAY_FIELDS=["fid"]),
            OVERLAY=water,
        ),
    )
    overlaps = run(
        "calculatevectoroverlaps",
        INPUT=layer("PARCELS"),
        LAYERS=[reach, water, zones, layer("IMPERVIOUS"), encroaching, prepared("taken", reach, zones)],
    )
    edges = prepared("edges", layer("STREAMS"), run("polygonstolines", INPUT=water), nodes=32)
    run("joinbynearest", INPUT=overlaps, INPUT_2=edges, FIELDS_TO_COPY=["layer"], OUTPUT=output)
    os._exit(0)


def with_plain_shapely(county: str, output: str) -> None:
    """One thread, the whole county in memory: dissolve each layer, then overlay through an index."""
    import geopandas as gpd
    import numpy as np
    import shapely

    parcels, paving, streams, wetlands, lakes, wells, karst = (
        gpd.read_file(county, layer=name)
        for name in ("PARCELS", "IMPERVIOUS", "STREAMS", "WETLANDS", "LAKES", "WELLS", "KARST")
    )

    def dissolved(*groups: Any) -> np.ndarray:
        return shapely.get_parts(shapely.disjoint_subset_union_all(np.concatenate(groups)))

    def buffered(layer: Any, width: Any) -> np.ndarray:
        return shapely.buffer(layer.geometry.to_numpy(), width, quad_segs=SEGMENTS)

    def overlay(shapes: np.ndarray, cover: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        covers, rows = shapely.STRtree(shapes).query(cover, "intersects")
        return rows, shapely.intersection(shapes[rows], cover[covers])

    def area(cover: np.ndarray) -> np.ndarray:
        rows, pieces = overlay(parcels.geometry.to_numpy(), cover)
        return np.bincount(rows, shapely.area(pieces), len(parcels))

    quarter = wetlands.length / 4
    average = np.where(
        quarter**2 >= wetlands.area, quarter - np.sqrt(np.abs(quarter**2 - wetlands.area)), np.sqrt(wetlands.area)
    )
    widths = np.select(
        [wetlands.susceptibility == "high", wetlands.susceptibility == "less"], [75, np.clip(average / 10, 10, 30)], 50
    )
    reach = dissolved(
        buffered(streams, np.where(streams.designation == "erw", 75, 50)),
        buffered(lakes, 50),
        buffered(wetlands, widths),
    )
    water = dissolved(lakes.geometry.to_numpy(), wetlands.geometry.to_numpy())
    zones = dissolved(buffered(wells, np.where(wells.kind == "community", 400, 100)), buffered(karst, 1000))
    paved = dissolved(paving.geometry.to_numpy())
    parcels["protective_sqft"] = area(reach) - area(water)
    parcels["exclusion_sqft"], parcels["impervious_sqft"] = area(zones), area(paved)
    parcels["encroachment_sqft"] = area(overlay(paved, reach)[1]) - area(overlay(paved, water)[1])
    parcels["unconstrained_sqft"] = parcels.area - area(dissolved(reach, zones))
    tree = shapely.STRtree(np.concatenate([water, streams.geometry.to_numpy()]))
    parcels["water_distance_ft"] = tree.query_nearest(
        parcels.geometry.to_numpy(), return_distance=True, all_matches=False
    )[1]
    parcels.to_file(output)


if __name__ == "__main__":
    {"qgis": with_stock_qgis, "shapely": with_plain_shapely}[sys.argv[1]](*sys.argv[2:])
