"""Kettle Ridge in the real desktop, across a restart. The expected comments are those of its notes."""

import json

import docx
from kettle_ridge import MENDED, NOTED, PROPOSALS, noted
from plugin.launching import drive
from shapely import box

from support import shared, submittal


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def issued(folder):
    """A round's findings, and the words of its Word file."""
    body = docx.Document(folder / "letter.docx").element.body
    words = " ".join(" ".join(each.text for each in body.xpath(".//w:p")).split())
    return json.loads((folder / "findings.json").read_text()), words


def is_printed(comment, words):
    return all(" ".join(line.lstrip("-• ").split()) in words for line in comment["text"].splitlines())


def test_from_the_applicants_files_to_two_letters_and_another_site(tmp_path):
    data, rounds = str(shared("data", "kettle-ridge")), tmp_path / "Kettle Ridge" / "rounds"
    (tmp_path / "mill").mkdir()
    submittal(
        tmp_path / "mill" / "plan.gpkg",
        Property_Boundary=box(20_000, 0, 20_300, 300),
        Grading_Limits=box(20_010, 10, 20_280, 290),
    )
    drive(tmp_path, "drive_rounds.py", KETTLE_RIDGE=data)
    proposed = json.loads((tmp_path / "proposed.json").read_text())
    assert {name: each or "" for name, each in proposed.items()} == PROPOSALS
    frozen = contents(rounds / "1")
    drive(tmp_path, "drive_rounds.py", KETTLE_RIDGE=data)
    assert contents(rounds / "1") == frozen

    (first, first_letter), (second, second_letter) = issued(rounds / "1"), issued(rounds / "2")
    for number, citation, words in NOTED:
        comment = noted(first, citation, words)
        assert is_printed(comment, first_letter), comment
        [later] = [each for each in second["comments"] if each["number"] == comment["number"]]
        assert (later["key"], later["state"]) == (comment["key"], "resolved" if number in MENDED else "open")
    stale = noted(second, "384-11F(12)(c)", "2P 952 bottom")
    assert stale["state"] == "new" and is_printed(stale, second_letter) and not is_printed(stale, first_letter)
    assert "resolved" in second_letter.lower()
