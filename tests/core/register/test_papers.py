"""Letters that record themselves, and the papers that follow. Figures are those of the ordinances."""

import docx
import pytest
import shapely
from shapely import box

from stormwater_review.core.casefile.rounds import issued_rounds
from stormwater_review.core.register.frames import read_contents
from stormwater_review.core.register.opening import open_register
from support import SQUARE, Refused, run, submittal

NAME = "O'Hare <w:t> & Sons"


@pytest.fixture
def review(tmp_path):
    plan = submittal(
        tmp_path / "plan.gpkg",
        SITE=(SQUARE, {"name": NAME, "land_use": "commercial", "received_date": "2025-03-03"}),
        DISTURBANCE=SQUARE,
        PRACTICES=[
            (box(50, 200, 150, 280), {"name": "Pond", "kind": "detention", "bottom_ft": 900}),
            (box(300, 300, 320, 320), {"name": "Pile", "kind": "stockpile"}),
        ],
        SUBWATERSHEDS=[
            (box(0, 0, 300, 500), {"name": "P1", "condition": "proposed", "cn": 80, "tc_min": 10, "drains_to": "Pond"}),
            (box(300, 0, 500, 500), {"name": "P2", "condition": "proposed", "cn": 61, "tc_min": 10}),
        ],
        EASEMENTS=[box(0, 230, 50, 250), box(400, 0, 420, 100)],
    )
    run("reviewsite", SUBMITTAL=plan, ORDINANCE="wales-384", SKIP_EXHIBIT=True, OUTPUT_FOLDER=tmp_path / "review")
    return tmp_path / "review"


def issue(review, register, day="2025-03-20"):
    run(
        "issueletter",
        REVIEW=review,
        REGISTER=register,
        OUTCOME="approved_with_conditions",
        DATE=day,
        ADDRESSEE="A Firm",
    )


def contents(register):
    with open_register(register) as opened:
        return read_contents(opened)


def drafted(register, folder, event, project=NAME, **more):
    given = {"PROJECT": project, "EVENT": event, "DATE": "2025-05-20", "PAPER": folder / "paper.docx", **more}
    run("recordevent", REGISTER=register, DRAFT_ONLY=True, **given)
    paper = docx.Document(folder / "paper.docx")
    return " ".join(" ".join(each.text for each in paper.element.body.xpath(".//w:p")).split()), paper


def test_a_letter_records_itself_and_its_facilities_and_each_paper_follows(review, register, tmp_path):
    issue(review, register)
    found = contents(register)
    [pond] = found.facilities.itertuples()
    assert (pond.name, pond.project, pond.owner) == ("Pond", NAME, "A Firm")
    areas = [shapely.from_wkt(each).area for each in (pond.drainage_area, pond.access)]
    assert areas == pytest.approx([300 * 500, 50 * 20], rel=1e-3)
    for event, more, words in (
        ("permit_issued", {"UNTIL": "2025-10-15"}, ["approved on March 20", "October 15, 2025", "384-9A(11)", "1. "]),
        ("deficiency", {"NOTE": NAME}, ["May 30, 2025 (§ 384-15A)"]),
        ("deficiency", {"FACILITY": "Pond"}, ["May 30, 2025 (§ 384-15B)"]),
        ("violation_notice", {}, ["$100 to $1,000", "within 30 days", "by [date]"]),
        ("terminated", {}, ["Not ready", "final inspection"]),
        ("agreement_recorded", {}, ["384-13B(12)", "3.44 acres"]),
    ):
        text, paper = drafted(register, tmp_path, event, **more)
        assert [each for each in ("Draft.", NAME, *words) if each not in text] == []
    assert len(paper.inline_shapes) == 1
    assert contents(register).events["event"].tolist() == ["received", "approved"]
    with pytest.raises(Refused, match=r"384-9C\(6\)\(a\)"):
        run("recordevent", REGISTER=register, PROJECT=NAME, EVENT="assurance_released", DATE="2025-06-01")


def test_a_letter_that_cannot_be_recorded_is_not_issued(review, register):
    with pytest.raises(Refused, match="future"):
        issue(review, register, "2205-03-20")
    assert issued_rounds(review) == [] and contents(register).events.empty


@pytest.mark.parametrize(
    ("ordinance", "words"),
    [("waterford-250", "$500 to $1,000"), ("milwaukee-120", "up to $2,000"), ("village-105", "section 1-7")],
)
def test_each_ordinance_has_its_own_penalty(register, tmp_path, ordinance, words):
    assert words in drafted(register, tmp_path, "violation_notice", ORDINANCE=ordinance)[0]
