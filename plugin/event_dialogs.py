"""Asks for an event or a paper, and puts a questioned event to the user."""

from collections.abc import Sequence
from html import escape
from typing import Any

from qgis.gui import QgsDateEdit, QgsFileWidget
from qgis.PyQt.QtCore import QDate, Qt
from qgis.PyQt.QtWidgets import QComboBox, QDialogButtonBox, QLineEdit, QWidget

from ..core.inputs.events import EVENTS, VOID
from ..core.workflows.register.recording import QUESTIONED
from ..core.workflows.register.store import Row
from ..core.workflows.register.tables import EVENT_LOG
from .dialogs import _Form, _paragraph

_LABELS = {each.name: each.label for each in EVENT_LOG.fields}


def _date(day: str | None) -> QgsDateEdit:
    edit, known = QgsDateEdit(), QDate.fromString((day or "")[:10], Qt.DateFormat.ISODate)
    edit.setDisplayFormat("yyyy-MM-dd")
    edit.setNullRepresentation("none")
    edit.setDate(known) if known.isValid() else edit.clear()
    return edit


def _day_in(edit: QgsDateEdit) -> str | None:
    return edit.date().toString(Qt.DateFormat.ISODate) or None


def _names(names: Sequence[str], chosen: str | None) -> QComboBox:
    box = QComboBox()
    box.addItems(list(dict.fromkeys(["", *names, chosen or ""])))
    box.setCurrentText(chosen or "")
    return box


class EventDialog(_Form):
    """`start` is what the form starts with. If it is a stored event, the new one supersedes it."""

    def __init__(
        self,
        parent: QWidget | None,
        projects: Sequence[str],
        facilities: Sequence[Row],
        outfalls: Sequence[str],
        start: Row,
        papers: dict[str, str] | None = None,
    ) -> None:
        number, event = start.get("fid"), QComboBox()
        project, facility = _names(projects, start.get("project")), _names([], start.get("facility"))
        project.setEditable(not papers)
        labels = papers or {name: each.label for name, each in EVENTS.items() if name != VOID or number}
        for name, label in labels.items():
            event.addItem(label, name)
        event.setCurrentIndex(event.findData(start.get("event")))
        day = _date(start["date"] if number else QDate.currentDate().toString(Qt.DateFormat.ISODate))
        until, outfall = _date(start.get("until")), _names(outfalls, start.get("outfall"))
        note, person = QLineEdit(start.get("note") or ""), QLineEdit(start.get("person") or "")
        answered = QLineEdit(start.get("answers") or "")
        answered.setPlaceholderText("For a correction: the numbers of the deficiencies, notices or orders")
        review, paper = QgsFileWidget(), QgsFileWidget()
        review.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        review.lineEdit().setPlaceholderText("Optional: it gives the outline, the ordinance and the facts")
        rows = [(_LABELS["project"], project), ("Paper" if papers else _LABELS["event"], event)]
        rows += [(_LABELS[name], each) for name, each in (("date", day), ("until", until), ("note", note))]
        rows += [(_LABELS["facility"], facility), (_LABELS["outfall"], outfall), (_LABELS["person"], person)]
        title, action = "Record an event", "Record"
        if papers:
            title, action = "Draft a paper", "Draft"
            paper.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
            paper.setFilter("Word documents (*.docx)")
            rows += [("Save as", paper), ("", _paragraph("Nothing is recorded. Record the event once it is signed."))]
        else:
            rows += [("It answers", answered), ("Review's folder", review)]
        if number:
            title = f"Supersede event {number}"
            rows.insert(0, ("", _paragraph(f"Event {number} stays in the log, with any photo, but no longer counts.")))
        super().__init__(parent, title, action, rows)
        self.project, self.kind, self.day, self.until, self.note = project, event, day, until, note
        self.facility, self.outfall, self.person, self.review, self.paper = facility, outfall, person, review, paper
        self.answered = answered
        self.known, self._facilities, self._number = ["", *projects], facilities, number
        project.currentTextChanged.connect(self._list_facilities)
        event.currentIndexChanged.connect(self._need_enough)
        day.dateValueChanged.connect(self._need_enough)
        self._list_facilities()

    def _list_facilities(self) -> None:
        chosen, project = self.facility.currentText(), self.project.currentText()
        self.facility.clear()
        self.facility.addItems(["", *(each["name"] for each in self._facilities if each["project"] == project)])
        self.facility.setCurrentText(chosen)
        self._need_enough()

    def _need_enough(self) -> None:
        name = self.kind.currentData()
        has_project = self.project.currentText().strip() or (name in EVENTS and EVENTS[name].is_outside)
        self.answered.setEnabled(name == "corrected")
        self.ok.setEnabled(bool(name and has_project and _day_in(self.day)))

    def answers(self) -> dict[str, Any]:
        return {
            "PROJECT": self.project.currentText(),
            "EVENT": self.kind.currentData(),
            "DATE": _day_in(self.day),
            "UNTIL": _day_in(self.until),
            "NOTE": self.note.text(),
            "FACILITY": self.facility.currentText(),
            "OUTFALL": self.outfall.currentText(),
            "PERSON": self.person.text(),
            "REVIEW": self.review.filePath(),
            "SUPERSEDES": self._number,
            "ANSWERS": self.answered.text() if self.answered.isEnabled() else "",
        }


class QuestionDialog(_Form):
    def __init__(self, parent: QWidget | None, error: str, action: str = "Store it anyway") -> None:
        # Its last sentence tells a script what to do.
        asked = error.partition(QUESTIONED)[2].partition(" Correct it, or give")[0].replace("UNTIL", "The end date")
        words = _paragraph(f"<p><b>{QUESTIONED}</b></p><p>{escape(asked)}</p>")
        super().__init__(parent, "Is this right?", action, [("", words)])
        back = self.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Cancel)
        back.setText("Go back")
        back.setDefault(True)
        back.setFocus()
