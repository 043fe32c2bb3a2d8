"""What the panel's tabs share: a list, the details of its chosen row, and buttons."""

from collections.abc import Iterable, Sequence
from html import escape

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QHeaderView, QPushButton, QSplitter, QTextBrowser, QTreeWidget, QTreeWidgetItem, QWidget

from . import widgets

_POSITION = Qt.ItemDataRole.UserRole


def as_html(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def heading(title: str, citation: str) -> str:
    return f"<b>{escape(title)}</b>" + (f" (§ {escape(citation)})" if citation else "")


def paragraphs(parts: Iterable[str]) -> str:
    return "".join(f"<p>{part}</p>" for part in parts if part)


def embolden(item: QTreeWidgetItem, column: int) -> None:
    font = item.font(column)
    font.setBold(True)
    item.setFont(column, font)


def position_of(item: QTreeWidgetItem | None) -> int | None:
    """None for a group's heading."""
    return item.data(0, _POSITION) if item else None


class Listing(QWidget):
    """The last column takes the width that is left."""

    def __init__(self, columns: int, hint: str, buttons: Sequence[QPushButton]) -> None:
        super().__init__()
        self.tree, self.details = QTreeWidget(), QTextBrowser()
        self.tree.setColumnCount(columns)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        for column in range(columns - 1):
            self.tree.header().setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
        self.details.setPlaceholderText(hint)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.tree)
        splitter.addWidget(self.details)
        splitter.setSizes([300, 150])
        widgets.column(self, splitter, widgets.row(*buttons), stretched=splitter).setContentsMargins(4, 4, 4, 4)

    def add_group(self, title: str) -> QTreeWidgetItem:
        group = QTreeWidgetItem(self.tree, [title])
        group.setFirstColumnSpanned(True)
        embolden(group, 0)
        return group

    def add_row(self, parent: QTreeWidget | QTreeWidgetItem, texts: Sequence[str], position: int) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, list(texts))
        item.setData(0, _POSITION, position)
        item.setToolTip(len(texts) - 1, f"<p>{escape(texts[-1])}</p>")
        return item
