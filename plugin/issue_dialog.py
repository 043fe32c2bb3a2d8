"""Asks for a letter's outcome, and offers the letter once it is issued."""

from html import escape
from pathlib import Path

from qgis.PyQt.QtCore import QDate, Qt
from qgis.PyQt.QtWidgets import QComboBox, QDateEdit, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from ..core.base.units import listed
from ..core.casefile.comments import outstanding
from ..core.casefile.records import Document
from ..core.casefile.rounds import OUTCOMES
from ..core.report.standing import loose_ends
from .dialogs import _Form, _paragraph
from .listing import paragraphs

_APPROVALS = ("approved", "approved_with_conditions")


def _deadlines(document: Document) -> list[str]:
    """The document counts each from the application's receipt, whatever letters have gone out since."""
    lines = [
        f"<b>{escape(each['title'])}</b> (§ {escape(each['citation'])}){'' if each['certain'] else ', if it applies'}: "
        f"{escape(each['text'])}"
        for each in document["obligations"]
        if each["group"] == "deadline"
    ]
    if lines and document["round"]["earlier"]:
        lines.append("That count takes no account of the earlier letters, or of when the resubmittal came.")
    return lines


def _summary(document: Document) -> str:
    count, stale = len(outstanding(document)), sum(each["edit_is_stale"] for each in outstanding(document))
    words = f"<b>{escape(document['site'])}</b>: {count} comment{' is' if count == 1 else 's are'} open."
    if stale:
        words += f" <b>On {stale} of them, an earlier edit of yours is not used, as the comment has changed.</b>"
    return paragraphs([words, *_deadlines(document)])


class IssueDialog(_Form):
    def __init__(self, parent: QWidget, document: Document, addressee: str, engineer: str) -> None:
        outcome, day, lines, name = QComboBox(), QDateEdit(QDate.currentDate()), QPlainTextEdit(), QLineEdit(engineer)
        outcome.addItem("Choose the outcome", None)
        for value, words in OUTCOMES.items():
            outcome.addItem(words, value)
        day.setCalendarPopup(True)
        day.setDisplayFormat("MMMM d, yyyy")
        lines.setPlainText("\n".join(each.strip() for each in addressee.split(";")))
        lines.setPlaceholderText("The applicant's name and address")
        lines.setTabChangesFocus(True)
        lines.setFixedHeight(lines.fontMetrics().lineSpacing() * 6)
        number, caution = document["round"]["number"], _paragraph()
        # Room is kept for it, so that the Issue button does not move when it appears.
        caution.setMinimumHeight(caution.fontMetrics().lineSpacing() * 3)
        caution.setAlignment(Qt.AlignmentFlag.AlignTop)
        frozen = _paragraph(
            f"<b>Issuing freezes round {number}</b>: its letter, findings and comments can never be changed. The site "
            "is first reviewed again, and nothing is issued if that changes the comments."
        )
        rows = [
            ("", _paragraph(_summary(document))),
            ("Date", day),
            ("Addressee", lines),
            ("Engineer", name),
            ("Outcome", outcome),
            ("", caution),
            ("", frozen),
        ]
        super().__init__(parent, f"Issue the letter of round {number}", "Issue", rows)
        self.outcome, self.date, self.addressee, self.engineer, self.caution = outcome, day, lines, name, caution
        self._loose_ends = loose_ends(document)
        for changed in (outcome.currentIndexChanged, lines.textChanged, name.textChanged):
            changed.connect(self._check)
        self._check()

    def answers(self) -> dict[str, str]:
        """As `issueletter` takes them."""
        lines = (each.strip() for each in self.addressee.toPlainText().splitlines())
        return {
            "OUTCOME": self.outcome.currentData() or "",
            "DATE": self.date.date().toString(Qt.DateFormat.ISODate),
            "ADDRESSEE": "; ".join(filter(None, lines)),
            "ENGINEER": self.engineer.text().strip(),
        }

    def _check(self) -> None:
        warn = self.outcome.currentData() in _APPROVALS and self._loose_ends
        self.caution.setText(f"<b>⚠ You are approving while {listed(self._loose_ends)}.</b>" if warn else "")
        self.ok.setEnabled(all(self.answers().values()))


class IssuedDialog(_Form):
    def __init__(self, parent: QWidget, number: int, letter: Path) -> None:
        words = [f"<b>Round {number} is issued.</b> Its letter is ready for you to sign and send:", escape(str(letter))]
        super().__init__(parent, "Letter issued", "Open letter", [("", _paragraph(paragraphs(words)))])
        self.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Cancel).setText("Close")
