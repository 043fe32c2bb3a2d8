"""The maintenance checklist, with each facility's approved design and its map."""

import json
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import geopandas as gpd
import shapely

from ....base.units import FT_PER_M, SQFT_PER_ACRE
from ....errors import ReviewError
from ....inputs.spec import LAYERS
from ....report.paper import Block, Heading, Paragraph, Picture, Rows
from ....report.svg import round_step
from ....results.colours import BLUE, INK, PURPLE, SKY
from ..store import Row
from .case import Case

_DRAWN: dict[str, dict[str, Any]] = {
    "Drainage area": {"facecolor": f"{SKY}33", "edgecolor": BLUE, "linestyle": "--"},
    "Site": {"facecolor": "none", "edgecolor": INK, "linestyle": "-."},
    "Access easement": {"facecolor": f"{PURPLE}88", "edgecolor": PURPLE},
    "Facility": {"facecolor": BLUE, "edgecolor": INK},
}


def _in_feet(case: Case, facility: Row) -> dict[str, shapely.Geometry]:
    stored = [shapely.from_wkt(facility[name], on_invalid="ignore") for name in ("drainage_area", "access")]
    shapes = gpd.GeoSeries(
        [stored[0], case.project.get("geometry"), stored[1], facility["geometry"]], list(_DRAWN), case.crs_wkt
    ).dropna()
    if shapes.empty:
        return {}
    return dict(shapes.to_crs(shapes.estimate_utm_crs()).scale(FT_PER_M, FT_PER_M, origin=(0, 0)).items())


def _map(shapes: dict[str, shapely.Geometry]) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
    from shapely.plotting import patch_from_polygon

    figure = Figure((6.5, 4.4), dpi=170, layout="constrained")
    axes = figure.subplots()
    for name, shape in shapes.items():
        axes.add_patch(patch_from_polygon(shapely.make_valid(shape).buffer(0), **_DRAWN[name]))
    west, south, east, north = shapely.total_bounds(list(shapes.values()))
    size = max(east - west, north - south)
    bar_ft, low = round_step(size / 4), south - 0.1 * size
    axes.plot([west, west + bar_ft], [low, low], color=INK, linewidth=3, solid_capstyle="butt")
    axes.text(west + bar_ft + 0.02 * size, low, f"{bar_ft:,g} ft", va="center")
    arrow = {"arrowstyle": "<|-", "color": INK}
    axes.annotate(
        "N", (east + 0.08 * size, north - 0.15 * size), (east + 0.08 * size, north), ha="center", arrowprops=arrow
    )
    axes.set(xlim=(west - 0.05 * size, east + 0.14 * size), ylim=(low - 0.05 * size, north + 0.07 * size), aspect=1)
    axes.set_axis_off()
    figure.legend(
        handles=[Patch(label=name, **_DRAWN[name]) for name in shapes],
        loc="outside lower center",
        ncols=4,
        frameon=False,
    )
    figure.savefig(png := BytesIO(), format="png")
    return png.getvalue()


def _said(row: Row, layer: str) -> list[tuple[str, str]]:
    fields = LAYERS[layer].by_name
    return [
        (
            fields[name].label.partition(" (a ")[0],
            f"{value:,g}" if isinstance(value, float) else str(value).replace("_", " "),
        )
        for name, value in row.items()
        if name in fields and name != "name"
    ]


def _design(facility: Row) -> list[tuple[str, str]]:
    try:
        design = json.loads(facility["design"] or "{}")
        rows = _said(design, "PRACTICES")
        for outlet in design.get("outlets", []):
            words = "\n".join(f"{label}: {value}" for label, value in _said(outlet, "OUTLET_DEVICES"))
            rows.append((f"Outlet: {outlet.get('name', '')}", words))
        for storm in (each for each in design.get("storms", []) if each["peak_elevation_ft"] is not None):
            words = f"{storm['peak_elevation_ft']:,.2f} ft, releasing {storm['outflow_cfs']:,.2f} cfs"
            rows.append((f"{storm['storm']} storm, by our routing", words))
    except (ValueError, TypeError, KeyError, AttributeError):
        return [("Design", "[The register's record of it cannot be read.]")]
    return rows


def checklist(case: Case) -> Iterator[Block]:
    if not case.facilities:
        raise ReviewError(f"{case.project['name']} has no facility. Record its approval with REVIEW, or draw one.")
    yield Paragraph(f"Under {case.pack.title}, the maintenance agreement must hold each of these:")
    yield from case.listed("☐", case.papers.agreement, "what a maintenance agreement must hold")
    for facility in case.facilities:
        shapes = _in_feet(case, facility)
        area = shapes.get("Drainage area")
        yield Heading(f"{facility['name']}, as approved")
        yield Rows(
            ("Item", "On record"),
            [
                ("Owner", facility["owner"] or "[not on record]"),
                ("Kind", (facility["kind"] or "[not on record]").replace("_", " ")),
                ("Drainage area", f"{area.area / SQFT_PER_ACRE:,.2f} acres" if area else "[not on record]"),
                ("Access easement", "On the map" if "Access easement" in shapes else "[none on record reaches it]"),
                *_design(facility),
            ],
        )
        if "Facility" in shapes:
            yield Picture(_map(shapes), f"Map of {facility['name']}, its drainage area and its access")
    yield Paragraph("The maps are from the approved plan, and are not a survey.")
    yield case.signature()
