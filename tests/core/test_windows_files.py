"""Windows' rules for open and read-only files, staged by an audit hook on the real calls."""

import os
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from qgis.core import QgsVectorLayer
from shapely import affinity, box

from stormwater_review.core.base import geopackages, swapping
from stormwater_review.core.base.staging import Staging, staged
from stormwater_review.core.casefile import remarks
from stormwater_review.core.errors import ReviewError
from stormwater_review.core.report.findings_file import read_document
from support import SAMPLE, SQUARE, Refused, read, run, submittal


class Windows:
    """`held` are open in some program. `late` are opened just after we have asked whether they are.

    What this process really has open is held too."""

    current = None

    def __init__(self):
        self.held, self.late, self.modes = set(), set(), []

    def audit(self, event, arguments):
        if event == "os.mkdir":
            self.modes.append((Path(arguments[0]), arguments[1]))
        if event not in ("os.rename", "os.remove"):
            return
        paths = [Path(each) for each in arguments[: 2 if event == "os.rename" else 1]]
        asking = len(paths) == 2 and paths[0] == paths[1]
        ours = {Path(each.path) for each in psutil.Process().open_files()}
        for held in ours | self.held | (set() if asking else self.late):
            if any(path == held or path in held.parents for path in paths):
                raise PermissionError(13, "The file is being used by another process", str(paths[0]))
        if not asking and paths[-1].is_file() and not paths[-1].stat().st_mode & stat.S_IWUSR:
            raise PermissionError(13, "Access is denied", str(paths[-1]))


sys.addaudithook(lambda event, arguments: Windows.current and Windows.current.audit(event, arguments))


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(swapping, "_PAUSES_S", (0,))
    monkeypatch.setattr(geopackages, "_WAIT_FOR_LOCK_S", 0.05)
    monkeypatch.setattr(Windows, "current", Windows())
    return Windows.current


def plan(path, name="Mill Pond", east_ft=0):
    facts = {"name": name, "land_use": "commercial", "development": "new"}
    paving = affinity.translate(box(30, 0, 200, 300), east_ft), {"status": "proposed", "surface": "parking"}
    path.unlink(missing_ok=True)
    return submittal(path, SITE=(affinity.translate(SQUARE, east_ft), facts), IMPERVIOUS=paving)


def review(folder, **changes):
    source = plan(folder.with_name("submittal.gpkg"), **changes)
    run("reviewsite", SUBMITTAL=source, ORDINANCE="wales-384", SKIP_EXHIBIT=True, OUTPUT_FOLDER=folder)
    return folder


def issue(folder):
    return run("issueletter", REVIEW=folder, OUTCOME="disapproved", ADDRESSEE="Owner")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def test_no_output_passes_through_a_private_folder(tmp_path, windows):
    """Python gives a folder of mode 700, and no other, an ACL of its own on Windows."""
    issue(folder := review(tmp_path / "review"))
    review(folder, east_ft=2_000)
    modes = [mode for path, mode in windows.modes if folder in path.parents]
    assert len(modes) >= 4 and set(modes) == {0o777}


@pytest.mark.parametrize("when", ["held", "late"])
def test_an_open_file_is_named_and_nothing_changes(tmp_path, windows, when):
    folder = review(tmp_path / "review")
    (folder / "exhibit.pdf").write_bytes(b"an earlier exhibit, which this review would remove")
    before = contents(folder)
    for name in ("letter.docx", "exhibit.pdf", "findings.json"):
        setattr(windows, when, {folder / name})
        with pytest.raises(Refused, match=f"Close {name}, and try again"):
            review(folder, name="Renamed")
        assert contents(folder) == before


def test_geopackages_open_in_qgis_are_rewritten_or_put_back(tmp_path, windows):
    folder = review(tmp_path / "review")
    windows.held, windows.late = {folder / "review.gpkg", folder / "plan.gpkg"}, {folder / "findings.json"}
    before = {path: dump(path) for path in windows.held}
    with pytest.raises(Refused, match="Close findings.json"):
        review(folder, name="Renamed")
    assert {path: dump(path) for path in windows.held} == before
    windows.late = set()
    review(folder, name="Renamed")
    assert read_document(folder / "findings.json")["site"] == "Renamed"
    assert list(read(folder / "plan.gpkg", "site")["name"]) == ["Renamed"]


@pytest.mark.parametrize(("name", "mode"), [("review.gpkg", "WAL"), ("plan.gpkg", "DELETE")])
def test_a_geopackage_in_the_middle_of_an_edit_is_named(tmp_path, windows, name, mode):
    folder = review(tmp_path / "review")
    with closing(sqlite3.connect(folder / name)) as editor:
        editor.executescript(f"PRAGMA journal_mode={mode}; BEGIN EXCLUSIVE")
        with pytest.raises(Refused, match=f"Close {name}"):
            review(folder, name="Renamed")
    assert "Renamed" not in (folder / "report.html").read_text(encoding="utf-8")


def test_the_whole_sample_is_reviewed_again_while_qgis_shows_it(tmp_path, windows):
    """It also shows that no file of ours is still open when it is moved or deleted."""
    folder = tmp_path / "review"
    run("reviewsite", SUBMITTAL=SAMPLE, OUTPUT_FOLDER=folder)
    layer = QgsVectorLayer(f"{folder / 'review.gpkg'}|layername=findings")
    before = len(list(layer.getFeatures()))
    run("reviewsite", SUBMITTAL=SAMPLE, ORDINANCE="village-105", OUTPUT_FOLDER=folder)
    layer.reload()
    assert before != len(list(layer.getFeatures())) == len(read(folder / "review.gpkg", "findings"))
    assert not list(folder.glob(".partial-*"))


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "csv"])
def test_a_single_tools_output_is_closed_before_it_moves(tmp_path, windows, suffix):
    source, output = plan(tmp_path / "plan.gpkg"), tmp_path / "out" / f"metrics.{suffix}"
    for _ in range(2):
        run("sitemetrics", SITE=f"{source}|layername=SITE", OUTPUT=output)
    assert len(read(output)) and not list(output.parent.glob(".partial-*"))


def test_an_event_is_not_stored_while_its_paper_is_open(tmp_path, windows):
    register, paper = tmp_path / "register.gpkg", tmp_path / "notice.docx"
    shutil.copyfile(SAMPLE.with_name("sample_register.gpkg"), register)
    paper.write_bytes(b"an earlier notice")
    before, windows.held = dump(register), {paper}
    with pytest.raises(Refused, match="Close notice.docx"):
        run("recordevent", REGISTER=register, PROJECT="Mill Pond", EVENT="received", PAPER=paper)
    assert dump(register) == before


def test_setting_aside_is_all_or_nothing(tmp_path, windows):
    remarks.add_comment(folder := review(tmp_path / "review"), "", "", "Add a bar scale.")
    issue(review(folder))
    before = contents(review(folder))
    for when, name, told in [
        ("held", "rounds/1/letter.docx", "letter.docx"),
        ("late", "rounds/1/letter.docx", "rounds"),
        ("late", "report.html", "report.html"),
    ]:
        windows.held, windows.late = set(), set()
        setattr(windows, when, {folder / name})
        with pytest.raises(Refused, match=f"Close {told},"):
            review(folder, east_ft=2_000)
        assert contents(folder) == before
    windows.late = set()
    assert len(list(review(folder, east_ft=2_000).glob("set-aside/*/rounds/1/letter.docx"))) == 1


def test_a_letter_is_not_issued_while_its_draft_is_open(tmp_path, windows):
    before = contents(folder := review(tmp_path / "review"))
    windows.held = {folder / "letter.docx", folder / "report.html"}
    with pytest.raises(Refused, match="Close report.html and letter.docx"):
        issue(folder)
    assert contents(folder) == before
    windows.held = {folder / "review.gpkg"}
    assert issue(folder)["ROUND"] == 1
    windows.held = {folder / "rounds" / "1" / "letter.docx"}
    assert read_document(review(folder) / "findings.json")["round"]["number"] == 2


def test_a_batch_names_what_is_open(tmp_path, windows):
    (plans := tmp_path / "plans").mkdir()
    out = tmp_path / "out"

    def batch(name):
        plan(plans / "lot 7 .gpkg", name)
        return run("reviewbatch", SUBMITTALS=plans, ORDINANCE="wales-384", SKIP_EXHIBIT=True, OUTPUT_FOLDER=out)

    batch("Mill Pond")
    everything, before = contents(out), contents(folder := out / "lot 7 .gpkg")
    windows.held = {out / "summary.csv"}
    with pytest.raises(Refused, match="Close summary.csv"):
        batch("Renamed")
    assert contents(out) == everything
    windows.held, windows.late = set(), {folder / "letter.docx"}
    assert batch("Renamed")["FAILED"] == 1 and contents(folder) == before
    assert "Close letter.docx" in (out / "summary.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("links", [True, False])
def test_outputs_in_two_folders_change_together(tmp_path, windows, monkeypatch, links):
    def refuse(*paths):
        raise OSError("this drive has no hard links")

    if not links:
        monkeypatch.setattr(os, "link", refuse)
    for name in ("a", "b"):
        with staged(tmp_path / name) as scratch:
            (scratch / "table.csv").write_text("old")
    (tmp_path / "b" / "table.csv").chmod(0o444)
    before = contents(tmp_path)
    with pytest.raises(ReviewError, match="Close table.csv.*read-only"), Staging() as staging:
        for name in ("new", "a", "b"):
            (staging.stage(tmp_path / name).scratch / "table.csv").write_text("new")
    assert contents(tmp_path) == before and not (tmp_path / "b" / "table.csv").stat().st_mode & stat.S_IWUSR
