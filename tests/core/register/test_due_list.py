"""Each clock on both sides of its date, and the list as a whole."""

import tomllib
from datetime import date, timedelta
from pathlib import Path

import pytest

from stormwater_review.core.inputs.formats.rain import read_rain
from stormwater_review.core.inputs.spec import ORDINANCES
from stormwater_review.core.ordinances.conditions import evaluate
from stormwater_review.core.register.duties import clocks_of, state_of
from stormwater_review.core.register.opening import open_register
from stormwater_review.core.register.rainfall import Rains
from stormwater_review.core.register.release import facts_of
from stormwater_review.core.register.tables import EVENT_LOG
from stormwater_review.core.register.timekeeping import Happening, Keeper
from stormwater_review.core.standards import bundled
from support import read, released_pack, run

CASES = tomllib.loads(Path(__file__).with_name("clock-cases.toml").read_text())["cases"]
DAY, HOLIDAYS = timedelta(days=1), {date(2025, 3, 17)}
RAIN = "date,precip_in\n2025-03-01,0\n2025-03-25,0.49\n2025-03-27,0.50\n2025-04-20,0\n"


def happening(number, text):
    event, *words = text.split()
    given = dict(each.split("=") if "=" in each else ("date", each) for each in words)
    day, until = (given.get(name) and date.fromisoformat(given[name]) for name in ("date", "until"))
    return Happening(number, event, day, until, given.get("facility"), None, None)


def dues(pack, clock, texts, as_of, rains=None, facilities=("Pond",)):
    events = sorted((happening(*each) for each in enumerate(texts)), key=lambda each: each.date)
    [found] = [each for each in clocks_of(bundled(pack)) if each.id == clock]
    return [each.date for each in Keeper(as_of, HOLIDAYS, rains).dues(found, events, facilities)]


def rains_of(folder, text):
    (folder / "rain.csv").write_text(text)
    return Rains(read_rain(folder / "rain.csv"))


def test_every_clock_has_a_case():
    every = {(name, each.id) for name in ORDINANCES for each in clocks_of(bundled(name))}
    assert every == {(each["pack"], each["clock"]) for each in CASES}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['pack']} {case['clock']} {case['due']}")
def test_a_clock_on_both_sides_of_its_date(case, tmp_path):
    pack, events, rains = case["pack"], case["events"], rains_of(tmp_path, RAIN)
    [clock] = [each for each in clocks_of(bundled(pack)) if each.id == case["clock"]]
    due = date.fromisoformat(case["due"]) if case["due"] else None
    last = due or date(2025, 12, 1)
    assert evaluate(clock.when, facts_of(case)).holds
    for as_of in (last, last + DAY):
        assert dues(pack, clock.id, events, as_of, rains) == [due]
    assert due not in dues(pack, clock.id, [*events, f"{case['done']} {last}"], last + DAY, rains)
    if clock.ahead and clock.kind == "notice" or clock.ends_if_late:  # for these, a day late is not done
        late = "work_noticed" if clock.kind == "notice" else "disapproved"
        assert dues(pack, clock.id, [*events, f"{late} {last + DAY}"], last + 9 * DAY, rains) == [due]


def test_one_correction_mends_one_fault_at_its_own_place():
    faults = [
        "deficiency 2025-10-01 facility=A",
        "deficiency 2025-10-02 facility=B",
        "deficiency 2025-10-03 facility=B",
    ]
    left = dues("wales-384", "facility_deficiency", [*faults, "corrected 2025-10-04 facility=B"], date(2025, 10, 5))
    assert left == [date(2025, 10, 11), date(2025, 10, 13)]


def test_a_stop_work_order_stands_while_any_fault_on_the_site_does():
    events = ["work_started 2025-05-01", "deficiency 2025-05-02", "deficiency 2025-05-03", "stop_work 2025-05-04"]
    for more, is_stopped in (("facility=Pond", True), ("", True), ("", False)):
        events.append(f"corrected 2025-05-{len(events) + 10} {more}")
        assert dues("wales-384", "stop_work", events, date(2025, 6, 1)) == [None] * is_stopped
        assert (state_of([happening(*each) for each in enumerate(events)]) == "stopped") == is_stopped


def test_rain_on_the_day_of_an_inspection_is_asked_about(tmp_path):
    events = ["work_started 2025-03-18", "holder_inspection 2025-03-27"]
    assert dues("wales-384", "holder_after_rain", events, date(2025, 3, 30), rains_of(tmp_path, RAIN)) == [None]


def test_an_inspection_of_no_named_facility_speaks_for_neither_of_two():
    events = ["stabilized 2025-08-29", "facility_inspection 2026-08-01"]
    found = dues("wales-384", "facility_inspection", events, date(2026, 9, 1), facilities=("A", "B"))
    assert found == [date(2026, 8, 29)] * 2


@pytest.mark.parametrize(
    ("rain", "expected"),
    [
        ("date,precip_in\n2025-03-01 00:00,0\n2025-03-25 23:00,0.3\n2025-03-26 01:00,0.2\n", [date(2025, 3, 27)]),
        ("date,precip_in\n2025-03-01,0\n2025-03-22,0.1\n", [None]),
        ("date,precip_in\n2024-03-01,0\n2024-03-02,0.1\n2025-12-01,0\n", [None]),
        ("date,precip_in\n2025-03-01,0\n2025-03-22,0.4\n2025-03-23,0.4\n2025-03-31,0\n", [date(2025, 3, 24)]),
        ("date,precip_in\n2025-03-01,0\n2025-03-22,0.1\n2025-03-31,0\n", []),
    ],
)
def test_a_storm_may_cross_midnight_and_a_short_record_proves_nothing(tmp_path, rain, expected):
    found = dues(
        "wales-384", "holder_after_rain", ["work_started 2025-03-18"], date(2025, 3, 29), rains_of(tmp_path, rain)
    )
    assert found == expected


def listed(register, tmp_path, **given):
    results = run("duelist", REGISTER=register, OUTPUT=tmp_path / "due.gpkg", PROJECTS=tmp_path / "map.gpkg", **given)
    return read(tmp_path / "due.gpkg"), results["warnings"]


@pytest.mark.parametrize(("as_of", "overdue"), [("2025-03-25", [False, False]), ("2025-03-26", [True, False])])
def test_an_unknown_size_gives_both_dates_and_says_so(register, tmp_path, as_of, overdue):
    run("recordevent", REGISTER=register, PROJECT="A", EVENT="received", DATE="2025-03-03", ORDINANCE="wales-384")
    run("recordevent", REGISTER=register, PROJECT="A", EVENT="approved", DATE="2025-03-27")
    due, _ = listed(register, tmp_path, AS_OF=as_of, HOLIDAYS="2025-03-17")
    assert (due["due"].tolist(), due["overdue"].tolist()) == (["2025-03-25", "2025-04-01"], overdue)
    assert due["note"].str.contains("is not known").all() and read(tmp_path / "map.gpkg")["state"][0] == "under_review"


def test_what_cannot_be_timed_is_a_row(register, tmp_path):
    (tmp_path / "own.toml").write_text(released_pack("village-105").replace('id = "village-105"', 'id = "own"'))
    run(
        "recordevent",
        REGISTER=register,
        PROJECT="A",
        EVENT="received",
        DATE="2025-03-03",
        RULE_PACK=tmp_path / "own.toml",
    )
    with open_register(register, writable=True) as opened, opened.writing():
        opened.add(EVENT_LOG, {"project": "A", "event": "approved"})
    assert listed(register, tmp_path)[0]["duty"].tolist() == ["Not checked", "Mend an event"]
    due, warnings = listed(register, tmp_path, RULE_PACK=tmp_path / "own.toml")
    assert due["due"][0] == "2025-04-07" and "only its review periods" in warnings
