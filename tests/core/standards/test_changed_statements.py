"""No change to what the applicant states makes a pass of a failure that the drawing and the borings still show."""

import random

import pytest

from designs import FAILING
from stormwater_review.core.errors import ReviewError
from stormwater_review.core.inputs.spec import LAYERS, PROJECT_FACTS, Kind
from stormwater_review.core.rules.judge import Judge
from stormwater_review.core.rules.phrases import say
from stormwater_review.core.rules.standard import Standard
from support import study_of

PAIRS = 30
# What the soil map, the borings and the waters show is the evidence, and not the applicant's statement.
EVIDENCE = ("BORINGS", "SOILS", "COVER_EXISTING", "COVER_PROPOSED", "WELLS", "FLOODPLAINS", "ROADS", "SITE")
# These are the design itself. Another value is another design, which may well pass.
DESIGN = {
    "peak_discharge": {"diameter_in", "invert_ft", "length_ft", "width_in", "height_in"},
    "sewer_capacity": {"diameter_in", "upstream_invert_ft", "downstream_invert_ft", "n"},
}
# Each takes the subject out of the rule, and nothing drawn can say otherwise: what stands already, a use that the well
# distances do not cover, and what a bare outline is for.
UNKNOWABLE = {
    "protective_areas": {("IMPERVIOUS", "status")},
    "sewer_capacity": {("CONVEYANCES", "status")},
    "basin_setback": {("IMPERVIOUS", "status")},
    "infiltration_exclusions": {("", "land_use")},
    "stockpile_setback": {("PRACTICES", "kind")},
}
NAMES = ("Pond", "South", "Nowhere", "E", "Low")


def other_values(field, now):
    if field.kind in (Kind.CHOICE, Kind.LIST):
        return [None, *field.values]
    if field.kind is not Kind.NUMBER:
        return [None, *NAMES] if field.kind is Kind.TEXT else []
    if now and now > 500 and field.minimum is None:
        return [None, 0, now - 4, now + 1.5, now + 6, now * 0.3048]
    return [None, 0, *((now / 2, now * 1.3, now * 20) if now else (0.5, 40, 901, 907))]


def statements(standard, plan):
    """Every other value of every declared field of every feature, and of every fact."""
    found = [("", 0, field.name, value) for field in PROJECT_FACTS for value in other_values(field, None)]
    for name in (each for each in plan if each in LAYERS and each not in EVIDENCE and isinstance(plan[each], list)):
        for row, feature in list(enumerate(plan[name]))[-2:]:
            values = feature if isinstance(feature, dict) else feature[1]
            for field in LAYERS[name].fields:
                found += [(name, row, field.name, each) for each in other_values(field, values.get(field.name))]
    # A state or federal project is exempt as a whole, whatever it draws.
    found = [each for each in found if each[3] not in ("state_agency", "federal", "dot") and each[2] != "ordinance"]
    left_out = UNKNOWABLE.get(standard, ())
    return [each for each in found if each[2] not in DESIGN.get(standard, ()) and (each[0], each[2]) not in left_out]


def changed(plan, changes):
    plan = dict(plan)
    for name, row, field, value in changes:
        if not name:
            plan[field.upper()] = value
        else:
            old, rows = plan[name][row], list(plan[name])
            rows[row] = old | {field: value} if isinstance(old, dict) else (old[0], old[1] | {field: value})
            plan[name] = rows
    return plan


def verdicts(standard, plan):
    study = study_of(**plan)
    [rule] = [each for each in study.pack.standards_of(Standard) if each.id == standard]
    return [each for each in Judge(study).on_standard(rule) if each.rule.citation == rule.citation or each.about]


@pytest.mark.parametrize("standard", FAILING)
def test_no_statement_makes_a_pass(standard):
    plan, seeded = FAILING[standard], random.Random(standard)
    assert "not_met" in [each.status for each in verdicts(standard, plan)]
    every, passed = statements(standard, plan), []
    assert len({(each[0], each[2]) for each in every}) > 45
    # Every choice, and one other value of every other field; then pairs of any.
    numbers = {each[:3]: each for each in seeded.sample(every, len(every))}
    singles = dict.fromkeys(
        [
            *(each for each in every if isinstance(each[3], str) and each[3] not in NAMES and each[2] != "activities"),
            *numbers.values(),
        ]
    )
    for changes in [*([each] for each in singles), *(seeded.sample(every, 2) for _ in range(PAIRS))]:
        try:
            found = verdicts(standard, changed(plan, changes))
        except ReviewError:
            continue
        if all(each.status.is_pass for each in found):
            passed.append((changes, [say(each.reasons)[:150] for each in found]))
    assert passed == []
