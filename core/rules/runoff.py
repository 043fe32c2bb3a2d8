"""Release rates, watershed boundaries, large channels and sediment."""

from ..errors import Unavailable
from ..geometry import shapes
from ..hydrology.runoff import GIVEN, Catchment
from ..hydrology.soil_loss import DISCLAIMER
from ..ordinances.pack import Hydrology, Sediment
from ..study import Study
from ..units import SQFT_PER_ACRE, acres, figure, listed
from .findings import Finding, Status, finding, not_checked, sentences

KIND = "runoff"
LOWER_BOUND = "The watershed is cut short by the edge of the DEM, so these figures are lower bounds."


def _release_rates(rules: Hydrology, after: Catchment, before: Catchment | None) -> Finding:
    shed, rule = after.shed, rules.peaks
    if shed.internally_drained:
        text = (
            "It ends in a closed depression that holds the design storm, so it releases nothing. A basin "
            "with an outlet pipe needs that pipe in CULVERTS."
        )
        return finding(rule, KIND, Status.NOT_APPLICABLE, text, shed.name, place=shed.shape)
    both = [each for each in (before, after) if each]
    if missing := [name for each in both for name in each.missing]:
        text = sentences(
            *(f"{each.condition.capitalize()}: {each.problem}." for each in both if each.missing),
            f"This needs {listed(tuple(dict.fromkeys(missing)))}.",
        )
        return finding(rule, KIND, Status.NOT_CHECKED, text, shed.name, missing=missing, place=shed.shape)
    limited = [each for each in after.storms if each.allowed_cfs is not None]
    rates = listed(
        [
            f"{each.allowed_cfs:,.2f} cfs in the {each.storm.name} storm (uncontrolled, {each.peak_cfs:,.2f})"
            for each in limited
        ]
    )
    storage = max((each.storage_cuft or 0 for each in limited), default=0)
    text = sentences(
        f"Release at most {rates}.",
        "No water left the site here before grading." if before is None else None,
        f"A first estimate of the storage needed is {figure(float(f'{storage:.2g}'), 'cu ft')}." if storage else None,
        "The engineer's own curve number or time of concentration was used."
        if any(GIVEN in (each.cn_source, each.tc_source) for each in both)
        else None,
        LOWER_BOUND if any(each.shed.truncated for each in both) else None,
        rule.text,
    )
    details = (
        {
            "measured": round(limited[-1].peak_cfs or 0, 2),
            "limit": round(limited[-1].allowed_cfs or 0, 2),
            "unit": "cfs",
        }
        if limited
        else {}
    )
    return finding(rule, KIND, Status.NOT_CHECKED, text, shed.name, is_target=True, place=shed.shape, **details)


def _boundaries(study: Study, rules: Hydrology) -> Finding:
    rule, before, after = rules.watershed_boundaries, study.drainage, study.graded_drainage
    if isinstance(before, Unavailable) or isinstance(after, Unavailable):
        return not_checked(rule, KIND, [after.missing] if isinstance(after, Unavailable) else [])
    moves = after.moved
    place, bound = shapes.union(shape for *_, shape in moves), LOWER_BOUND if before.truncated else None
    details = {"measured": round(place.area / SQFT_PER_ACRE, 2), "unit": "ac"}
    if not moves:
        return finding(
            rule,
            KIND,
            Status.MET,
            sentences("Grading moves no land from one subwatershed to another.", bound),
            **details,
        )
    largest = listed(
        [
            f"{acres(shape.area)} from {source} to {target}"
            for source, target, shape in sorted(moves, key=lambda move: -move[2].area)
        ],
        4,
    )
    return finding(
        rule,
        KIND,
        Status.NEEDS_DECISION,
        sentences(f"Grading moves {largest}.", rule.text, bound),
        place=place,
        **details,
    )


def _large_channels(study: Study, rules: Hydrology) -> Finding:
    rule, drainage = rules.large_channels, study.drainage
    if isinstance(drainage, Unavailable):
        return not_checked(rule, KIND, [drainage.missing])
    on_site = [each for each in drainage.channels if each.line.intersects(study.site.boundary)]
    if not on_site and drainage.truncated:
        return not_checked(rule, KIND, ["a wider DEM"])
    if not on_site:
        return finding(rule, KIND, Status.NOT_APPLICABLE, "No channel on the site drains that much land.")
    sqft = max(each.drains_sqft for each in on_site)
    text = f"A channel on the site drains {'at least ' * drainage.truncated}{acres(sqft)}. {rule.text}"
    missing = ["RAINFALL_IN"] * (study.site.option("rainfall_in") is None)
    return finding(
        rule,
        KIND,
        Status.NOT_CHECKED,
        text,
        measured=round(sqft / SQFT_PER_ACRE, 2),
        unit="ac",
        missing=missing,
        is_target=True,
        place=shapes.union(each.line for each in on_site),
    )


def judge_runoff(study: Study, rules: Hydrology) -> list[Finding]:
    catchments = study.catchments
    if isinstance(catchments, Unavailable):
        peaks = [not_checked(rules.peaks, KIND, [catchments.missing])]
    else:
        before = {each.shed.name: each for each in catchments if each.condition == "existing"}
        peaks = [
            _release_rates(rules, each, before.get(each.shed.name))
            for each in catchments
            if each.condition == "proposed"
        ]
    return [*peaks, _boundaries(study, rules), _large_channels(study, rules)]


def is_over(tons_ac_yr: float, limit: float) -> bool:
    return round(tons_ac_yr, 2) > limit


def judge_sediment(study: Study, rule: Sediment) -> Finding:
    """Never `met`: a screening of bare ground is not the calculation that the ordinance asks for."""
    pieces, subject = study.soil_loss, "screening"
    if isinstance(pieces, Unavailable):
        return not_checked(rule, "sediment", pieces.missing.split(", "), subject)
    known = [(piece.shape, loss) for piece in pieces if (loss := piece.tons_ac_yr) is not None]
    unknown = [piece for piece in pieces if piece.tons_ac_yr is None]
    missing = ["SOILS.k_factor" if piece.k is None else "a wider DEM" for piece in unknown]
    if not known:
        return (
            not_checked(rule, "sediment", missing, subject)
            if missing
            else finding(rule, "sediment", Status.NOT_APPLICABLE, "No land is disturbed.", subject)
        )
    mean = round(sum(shape.area * loss for shape, loss in known) / sum(shape.area for shape, _ in known), 2)
    over = shapes.union(shape for shape, loss in known if is_over(loss, rule.tons_ac_yr))
    text = sentences(
        f"The disturbed land would lose about {mean:,.1f} tons per acre in a year, against a limit of "
        f"{rule.tons_ac_yr:g}; {acres(over.area)} are over it.",
        f"Controls and a shorter exposure must cut that by {100 * (1 - rule.tons_ac_yr / mean):.0f}%."
        if mean > rule.tons_ac_yr
        else None,
        f"{acres(sum(piece.shape.area for piece in unknown))} could not be screened." if unknown else None,
        DISCLAIMER,
    )
    return finding(
        rule,
        "sediment",
        Status.NOT_CHECKED,
        text,
        subject,
        measured=mean,
        limit=rule.tons_ac_yr,
        unit="tons/ac/yr",
        missing=missing,
        is_target=True,
        place=over,
    )
