"""Adding a comment, and rewording one. Either can be kept among the standard comments."""

from collections.abc import Callable
from html import escape
from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from ..core.casefile import standard_comments as standard
from ..core.casefile.records import CommentEntry, Document, Outline
from ..core.errors import ReviewError
from .dialogs import _Form, _paragraph
from .listing import heading
from .place_tool import PlaceTool

_KEEP, _KEPT = "Keep as a standard comment", "Kept among your standard comments."
_LABEL_LENGTH = 70


def standard_path() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()) / "stormwater_review" / standard.FILE


def _button(text: str) -> QPushButton:
    button = QPushButton(text)
    button.setAutoDefault(False)
    return button


def _row(*widgets: QWidget, stretched: int) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for position, widget in enumerate(widgets):
        layout.addWidget(widget, int(position == stretched))
    return row


def _label(comment: standard.StandardComment) -> str:
    words = comment["title"] or " ".join(comment["text"].split())
    words = words if len(words) <= _LABEL_LENGTH else f"{words[:_LABEL_LENGTH]}…"
    return f"{words} (§ {comment['citation']})" if comment["citation"] else words


class _CommentForm(_Form):
    def __init__(self, parent: QWidget, title: str, action: str, above: list[tuple[str, QWidget]]) -> None:
        text, keep, status = QPlainTextEdit(), _button(_KEEP), _paragraph()
        text.setTabChangesFocus(True)
        super().__init__(parent, title, action, [*above, ("Comment", text), (" ", _row(keep, status, stretched=1))])
        self.text, self.keep, self.status = text, keep, status
        text.textChanged.connect(self._need_text)
        self._need_text()

    def _need_text(self) -> None:
        for button in (self.ok, self.keep):
            button.setEnabled(bool(self.text.toPlainText().strip()))

    def _try(self, work: Callable[[], object], done: str = "") -> None:
        """Trouble with the standard comments is said here, and does not stop the comment in hand."""
        try:
            work()
            self.status.setText(done)
        except ReviewError as error:
            self.status.setText(f"<b>{escape(str(error))}</b>")


class AddCommentDialog(_CommentForm):
    def __init__(self, parent: QWidget, document: Document, tool: PlaceTool) -> None:
        choice, remove, section, title = QComboBox(), _button("Remove"), QComboBox(), QLineEdit()
        pick, unplace, placed = _button("Pick on the map"), _button("Clear"), _paragraph()
        rows = [
            ("Standard comment", _row(choice, remove, stretched=0)),
            ("Section", section),
            ("Title", title),
            ("Place", _row(pick, unplace, placed, stretched=2)),
        ]
        super().__init__(parent, "Add a comment", "Add", rows)
        self.choice, self.remove, self.section, self.title = choice, remove, section, title
        self.pick, self.unplace, self._placed, self._tool = pick, unplace, placed, tool
        self.outline: Outline | None = None
        self._standard: list[standard.StandardComment] = []
        choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        remove.setToolTip("Take this one off your list of standard comments")
        section.setEditable(True)
        section.addItems(["", *sorted({each["citation"] for each in document["findings"]})])
        section.lineEdit().setPlaceholderText("Of the ordinance, if the comment rests on one")
        self.text.setPlaceholderText("Tell the applicant what to do.")
        tool.setParent(self)  # so that it goes when the dialog does
        tool.ended.connect(self._come_back, Qt.ConnectionType.QueuedConnection)
        pick.setEnabled(tool.canvas().mapSettings().destinationCrs().isValid())
        pick.clicked.connect(self._go_to_map)
        unplace.clicked.connect(lambda: self._place(None))
        choice.currentIndexChanged.connect(self._take_standard)
        remove.clicked.connect(lambda: self._try(self._remove, "Removed from your standard comments."))
        self.keep.clicked.connect(lambda: self._try(self._keep, _KEPT))
        self._place(None)
        self._try(self._list_standard)

    def _list_standard(self) -> None:
        self.choice.clear()
        self.remove.setEnabled(False)
        self._standard = sorted(standard.load_standard(standard_path()), key=lambda each: _label(each).casefold())
        self.choice.addItems(["Choose one, or write your own" if self._standard else "None kept yet"])
        self.choice.addItems([_label(each) for each in self._standard])

    def _take_standard(self, index: int) -> None:
        self.remove.setEnabled(index > 0)
        if index > 0:
            comment = self._standard[index - 1]
            self.section.setEditText(comment["citation"])
            self.title.setText(comment["title"])
            self.text.setPlainText(comment["text"])

    def _keep(self) -> None:
        standard.save_standard(standard_path(), self.section.currentText(), self.title.text(), self.text.toPlainText())
        self._list_standard()

    def _remove(self) -> None:
        standard.remove_standard(standard_path(), self._standard[self.choice.currentIndex() - 1])
        self._list_standard()

    def _go_to_map(self) -> None:
        self.hide()
        self._tool.start()

    def _come_back(self, outline: Outline | None) -> None:
        self._place(outline or self.outline)
        self.open()

    def _place(self, outline: Outline | None) -> None:
        self.outline = outline
        self._placed.setText("Placed on the map." if outline else "None.")
        self.unplace.setEnabled(outline is not None)


class RewordDialog(_CommentForm):
    def __init__(self, parent: QWidget, comment: CommentEntry) -> None:
        restore = _button("Restore first wording" if comment["kind"] == "own" else "Restore our wording")
        what = heading(comment["title"] or "Your comment", comment["citation"])
        if comment["kind"] != "own":
            what += "<br>Your wording is used until the plan changes what this comment says. You are then asked again."
        rows = [("", _row(_paragraph(what), restore, stretched=0))]
        super().__init__(parent, f"Reword comment {comment['number']}", "Save", rows)
        self.restore, self._comment = restore, comment
        self.text.setPlainText(comment["text"])
        self.text.setFocus()
        restore.clicked.connect(lambda: self.text.setPlainText(comment["drafted"]))
        self.keep.clicked.connect(lambda: self._try(self._keep, _KEPT))

    def _keep(self) -> None:
        standard.save_standard(
            standard_path(), self._comment["citation"], self._comment["title"], self.text.toPlainText()
        )
