"""`duelist` on 5,000 projects and 100,000 events, beside QGIS's start-up.

python3 tools/dev.py exec python tools/benchmarks/register.py
"""

import random
import sys
from datetime import date, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))

import geopandas as gpd
import shapely
from measuring import medians, qgis_process, scratch, show

from stormwater_review.core.inputs.spec import ORDINANCES
from stormwater_review.core.workflows.register.opening import open_register
from stormwater_review.core.workflows.register.tables import EVENT_LOG, FACILITIES, PROJECTS

PERMIT = ["received", "information_requested", "information_received", "approved", "permit_issued", "work_started"]
VISITS = ["inspection", "holder_inspection", "holder_inspection", "deficiency", "corrected"]
ENDING = ["stabilized", "as_built_accepted", "construction_verified", "final_inspection", "terminated"]


def fill(path: Path) -> None:
    """Each has 20 events and a facility, and half are still being built."""
    chance = random.Random(1)
    with open_register(str(path), writable=True) as register, register.writing():
        for number in range(5_000):
            name, day = f"Project {number}", date(2020, 1, 1) + timedelta(days=chance.randrange(1_500))
            shape = shapely.Point(2_400_000 + number % 70 * 900, 360_000 + number // 70 * 900).buffer(300, 4)
            facts = {"ordinance": ORDINANCES[number % 4], "disturbed_sqft": chance.uniform(5e3, 4e5)}
            register.add(PROJECTS, {"name": name, "geometry": shape, **facts})
            register.add(FACILITIES, {"name": "Pond", "project": name, "geometry": shape.buffer(-200, 2)})
            ending = ENDING * (number % 8 < 4)
            for event in (*PERMIT, *chance.choices(VISITS, k=14 - len(ending)), *ending):
                day += timedelta(days=chance.randrange(1, 20))
                until = day + timedelta(days=365) if event == "permit_issued" else None
                register.add(EVENT_LOG, {"project": name, "event": event, "date": day, "until": until})


def main(folder: Path) -> None:
    qgis_process("stormwater:newregister", CRS="EPSG:6609", OUTPUT=folder / "register.gpkg")
    fill(folder / "register.gpkg")
    gpd.GeoSeries([shapely.Point(0, 0)], crs=6609).to_file(folder / "point.gpkg")
    outputs = {"OUTPUT": folder / "due.gpkg", "PROJECTS": folder / "states.gpkg"}
    start_up, ours = medians(
        lambda: qgis_process("native:buffer", INPUT=folder / "point.gpkg", OUTPUT=folder / "buffer.gpkg"),
        lambda: qgis_process("stormwater:duelist", REGISTER=folder / "register.gpkg", AS_OF="2025-06-01", **outputs),
    )
    show("native:buffer of one point", start_up)
    duties = len(gpd.read_file(folder / "due.gpkg"))
    show("duelist", ours, f"{ours.seconds / start_up.seconds:.1f} times the buffer; {duties:,} duties")


if __name__ == "__main__":
    with scratch() as name:
        main(Path(name))
