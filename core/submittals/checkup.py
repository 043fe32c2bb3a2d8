"""What is wrong with, or missing from, a submittal: a quick check for the applicant, with no routing and no judging."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import shapely

from ..base.units import listed
from ..drainage.basins import basins_of
from ..drainage.cover_names import find_cover
from ..drainage.land_cover import checked_cn
from ..errors import ReviewError
from ..inputs.layer import Feature
from ..inputs.needs import Unavailable
from ..inputs.site import Site
from ..inputs.spec import LAYERS, SUBMITTAL_LAYERS, WATERS
from ..land.geometry.plausibility import doubt_implausible
from ..land.geometry.practices import INFILTRATING, whole_practices
from ..land.geometry.site_metrics import SiteMetrics
from ..report.html import templates
from ..results import Table
from ..results.tables import table

ERROR, MISSING, WARNING = "error", "missing", "warning"
_NEEDED = (
    "DISTURBANCE",
    "IMPERVIOUS",
    "UTILITIES",
    *WATERS,
    "WELLS",
    "KARST",
    "SOURCE_AREAS",
    "PRACTICES",
    "SOILS",
    "COVER_EXISTING",
    "COVER_PROPOSED",
)
_FACTS = ("ordinance", "land_use", "development", "land_division", "new_road", "common_plan_impervious_sqft")
# The fields that a review turns on. Of those joined by a bar, any one will do.
_FIELDS = {
    "IMPERVIOUS": "status surface connected",
    "STREAMS": "flow",
    "WETLANDS": "susceptibility|type",
    "WELLS": "kind",
    "SOURCE_AREAS": "kind",
    "PRACTICES": "kind source bottom_ft",
    "SOILS": "hsg",
    "COVER_EXISTING": "cover|cn",
    "COVER_PROPOSED": "cover|cn",
}
_REACH_FT = 1_000


@dataclass(frozen=True)
class Problem:
    severity: str
    layer: str
    message: str
    place: Any = None


def _is_blank(feature: Feature, fields: str) -> bool:
    asked = feature.layer != "PRACTICES" or fields == "kind" or feature["kind"] in INFILTRATING
    return asked and all(feature[name] is None for name in fields.split("|"))


def _layer_problems(site: Site, name: str) -> Iterator[Problem]:
    features = site.layer(name, site.boundary if LAYERS[name].base else None, _REACH_FT).features
    for fields in _FIELDS.get(name, "").split():
        if blank := [each for each in features if _is_blank(each, fields)]:
            place = shapely.multipoints([each.geometry.representative_point() for each in blank])
            what = f"{fields.replace('|', ' or ')} for feature {listed([each.id for each in blank])}"
            yield Problem(MISSING, name, f"{LAYERS[name].label}: fill in {what}.", place)
    for each in features if name.startswith("COVER") else []:
        if checked_cn(each["cn"], each.label) is None and each["cover"] and not find_cover(each["cover"]):
            text = f"{each.label}: '{each['cover']}' is not a TR-55 cover type. Choose one from the list, or give cn."
            yield Problem(ERROR, name, text, each.geometry)


def _surfaces_compared(site: Site) -> list[Problem]:
    """For the doubts that only the two surfaces together raise, such as of their datum."""
    try:
        for name in ("DEM", "PROPOSED_DEM"):
            site.surface(name)
        from ..land.terrain.earthwork import earthwork_of

        earthwork_of(site)
    except Unavailable:  # already listed
        return []
    except ReviewError as error:
        return [Problem(ERROR, "PROPOSED_DEM", str(error))]
    return []


def _design_problems(site: Site) -> list[Problem]:
    """A wrong row of a basin is noted on the site. The proposed ground is not searched for basins."""
    try:
        basins_of(site, whole_practices(site.layer("PRACTICES")), lambda _: None)
    except Unavailable as error:
        return [Problem(ERROR, error.needs[0].input if error.needs else "PRACTICES", str(error))]
    except ReviewError:  # a layer that cannot be read, which is already listed
        return []
    return []


def check_submittal(site: Site) -> list[Problem]:
    """Every layer is tried, so that one fault does not hide the next."""
    problems = []
    for name in (*SUBMITTAL_LAYERS, *site.rasters):
        try:
            if not site.has(name):
                advice = "Add it, or say in the CHECKLIST table that there are none."
                problems += [Problem(MISSING, name, f"{name} is not supplied. {advice}")] * (name in _NEEDED)
            elif name in LAYERS:
                problems += _layer_problems(site, name)
            elif (surface := site.surface(name)) and name.endswith("DEM"):
                surface.require_unit()
        except Unavailable as error:
            problems.append(Problem(MISSING, name, str(error)))
        except ReviewError as error:
            problems.append(Problem(ERROR, name, str(error)))
    problems += [
        Problem(MISSING, name, f"{name} is not supplied. Add it to the GeoPackage, or send it alongside.")
        for name in site.lacking("DEM", "PROPOSED_DEM")
    ]
    if not any(each.severity == ERROR for each in problems):
        for name in ("disturbed_sqft", "impervious_post_sqft", "utility_length_ft"):
            SiteMetrics(site).fact(name)  # for its warnings, such as paving outside the disturbance
        doubt_implausible(site)
        problems += _surfaces_compared(site)
    problems += _design_problems(site)
    if blank := [name for name in _FACTS if site.project[name] is None]:
        problems.append(Problem(MISSING, "SITE", f"Site: fill in {listed(blank)}.", site.boundary))
    problems += [Problem(ERROR if note.need else WARNING, note.layer, note.text, note.place) for note in site.notes]
    return sorted(problems, key=lambda each: (ERROR, MISSING, WARNING).index(each.severity))


def problems_table(problems: list[Problem]) -> Table:
    def points(place: Any) -> Any:
        is_nowhere = place is None or place.is_empty
        return None if is_nowhere else shapely.multipoints(shapely.point_on_surface(shapely.get_parts(place)))

    rows = (
        {"geometry": points(each.place), "severity": each.severity, "layer": each.layer, "message": each.message}
        for each in problems
    )
    return table("problems", rows)


def render_checkup(name: str, problems: list[Problem]) -> str:
    return templates().get_template("checkup.html").render(name=name, problems=problems)
