"""The table of guesses: each layer, its fields and their values, with a drop-down and a reason."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem

from ..core.drainage.cover_names import find_cover
from ..core.hydrology.covers import tr55
from ..core.inputs.mapped import agency_fields
from ..core.inputs.mappings import LayerMapping
from ..core.inputs.spec import LAYERS, PROJECT_FACTS, Field
from ..core.inputs.units import unit_choices
from ..core.submittals.field_guesses import MOST_VALUES, Guess, guess_values, stated_unit
from ..core.submittals.layer_guesses import Proposal, label_of
from .listing import embolden

THEIRS, OURS, UNIT, WHY = range(4)
_CHOSEN = "Your choice."
# What a layer's name may say of all its rows, and so is always offered.
_CONSTANTS = ("status", "condition", "kind", "surface")
_ROW = Qt.ItemDataRole.UserRole
Options = list[tuple[str, Any]]


class _DropDown(QComboBox):
    def wheelEvent(self, event: Any) -> None:
        """Scrolling down the table must not change a choice."""
        event.ignore()


def _choices(spec: Field, blank: str) -> Options:
    return [
        (blank, None),
        *((each.upper() if spec.name == "hsg" else each.replace("_", " "), each) for each in spec.values),
    ]


def _covers(text: str) -> Options:
    names = (" ".join(filter(None, (each.kind, each.treatment, each.condition))) for each in tr55())
    options = [(name.replace("_", " "), name) for name in dict.fromkeys(names)]
    return [(text if find_cover(text) else "Unknown", text), *options]


class IntakeTree(QTreeWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderLabels(["In the applicant's files", "Read as", "Unit", "Why"])
        self.setAlternatingRowColors(True)
        # A long reason is scrolled to, not cut short.
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(WHY, QHeaderView.ResizeMode.ResizeToContents)
        for column, width in ((THEIRS, 310), (OURS, 330), (UNIT, 70)):
            self.setColumnWidth(column, width)
        self.itemChanged.connect(self._tick)

    def show_proposal(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self.clear()
        for index, guess in enumerate(proposal.guesses):
            item = self._row(self.invisibleRootItem(), guess.layer.name, guess.reason)
            embolden(item, THEIRS)
            options = [("Not read", None), *sorted((label_of(name), name) for name in guess.layer.inputs())]
            self._offer(item, OURS, options, guess.mapping.input, partial(self._choose_input, index))
            self._fill(index)
        self.changed.emit()

    def _row(self, parent: QTreeWidgetItem, text: str, why: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, [text])
        item.setToolTip(THEIRS, f"<p>{escape(text)}</p>")
        self._explain(item, why)
        return item

    @staticmethod
    def _explain(item: QTreeWidgetItem, why: str) -> None:
        item.setText(WHY, why)
        item.setToolTip(WHY, f"<p>{escape(why)}</p>")

    def _offer(
        self, item: QTreeWidgetItem, column: int, options: Options, current: Any, choose: Callable[[Any], None]
    ) -> None:
        box, held = _DropDown(), [value for _, value in options]
        box.addItems([text for text, _ in options])
        if current not in held:
            box.addItem(str(current))
            held.append(current)
        box.setCurrentIndex(held.index(current))
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.setAccessibleName(f"{item.text(THEIRS)}: {self.headerItem().text(column)}")

        def chosen(index: int) -> None:
            self._explain(item, _CHOSEN)
            choose(held[index])
            self.changed.emit()

        box.currentIndexChanged.connect(chosen)
        self.setItemWidget(item, column, box)

    def _fill(self, index: int) -> None:
        item, guess = self.topLevelItem(index), self._proposal.guesses[index]
        item.takeChildren()
        if guess.mapping.input not in LAYERS:
            return
        spec, constants = LAYERS[guess.mapping.input], guess.mapping.constants
        for field in spec.fields:
            own = next((theirs for theirs, ours in guess.mapping.fields.items() if ours == field.name), None)
            is_given = own is not None and "" not in guess.layer.columns[own]
            if field.name in constants or (field.name in _CONSTANTS and not is_given):
                why = guess.reasons.get(("constant", field.name), "The layer's name does not say.")
                row = self._row(item, f"{field.name.capitalize()}, if not given", why)
                blank = "Both" if field.name == "condition" else "Unknown"
                self._offer(
                    row, OURS, _choices(field, blank), constants.get(field.name), partial(_set_constant, guess, field)
                )
        for theirs in guess.layer.columns:
            self._fill_field(self._row(item, theirs, ""), index, theirs)
        item.setExpanded(True)

    def _fill_field(self, item: QTreeWidgetItem, index: int, theirs: str) -> None:
        guess = self._proposal.guesses[index]
        mapping, held = guess.mapping, guess.layer.columns[theirs]
        layer, ours = LAYERS[mapping.input or ""], mapping.fields[theirs]
        sample = guess.layer.filled(theirs)
        shown = ", ".join(each[:20] for each in sample[:3]) + ", …" * (len(sample) > 3)
        item.setText(THEIRS, f"{theirs}  ({shown or 'blank'})")
        item.setData(THEIRS, _ROW, theirs)
        self._explain(item, guess.reasons["field", theirs])
        unread = "The agency's code" if agency_fields(layer.name, [theirs]) else "Not read"
        fields = sorted(layer.fields, key=lambda each: each in PROJECT_FACTS)
        options = [(unread, None), *((each.label, each.name) for each in fields)]
        self._offer(item, OURS, options, ours, partial(self._choose_field, index, theirs))
        self.removeItemWidget(item, UNIT)
        if ours and (units := unit_choices(layer.by_name[ours])):
            unit = mapping.units.setdefault(theirs, stated_unit(layer.by_name[ours], theirs))
            self._offer(item, UNIT, [(each, each) for each in units], unit, partial(mapping.units.__setitem__, theirs))
        item.takeChildren()
        is_used = theirs in mapping.values or theirs in mapping.keep
        for text in held if is_used or len(held) <= MOST_VALUES else ():
            reasons = (guess.reasons.get((part, theirs, text)) for part in ("value", "keep"))
            label = f"{text or 'Blank'}  ({held[text]:,} row{'s' * (held[text] > 1)})"
            row = self._row(item, label, " ".join(dict.fromkeys(filter(None, reasons))))
            kept = mapping.keep.get(theirs, {}).get(text, True)
            row.setCheckState(THEIRS, Qt.CheckState.Checked if kept else Qt.CheckState.Unchecked)
            if ours and text in mapping.values.get(theirs, {}):
                table = mapping.values[theirs]
                options = _covers(text) if ours == "cover" else _choices(layer.by_name[ours], "Unknown")
                self._offer(row, OURS, options, table[text], partial(table.__setitem__, text))
            elif not kept:
                row.setText(OURS, "Left out")
            row.setData(UNIT, _ROW, [index, theirs, text])
        item.setExpanded(is_used)

    def _choose_input(self, index: int, name: str | None) -> None:
        guesses = self._proposal.guesses
        guesses[index] = self._proposal.read_as(guesses[index].layer, name, _CHOSEN)
        self._fill(index)

    def _choose_field(self, index: int, theirs: str, ours: str | None) -> None:
        guess, top = self._proposal.guesses[index], self.topLevelItem(index)
        changes = {each: None for each, taken in guess.mapping.fields.items() if ours and taken == ours}
        for item in map(top.child, range(top.childCount())):
            if (field := item.data(THEIRS, _ROW)) == theirs or field in changes:
                guess.mapping.fields[field] = ours if field == theirs else None
                guess.mapping.units.pop(field, None)
                guess.reasons["field", field] = _CHOSEN if field == theirs else f"You chose {theirs} in its place."
                guess_values(guess, field, LayerMapping())
                self._fill_field(item, index, field)

    def _tick(self, item: QTreeWidgetItem, column: int) -> None:
        if column != THEIRS or not item.data(UNIT, _ROW):
            return
        index, theirs, text = item.data(UNIT, _ROW)
        guess, kept = self._proposal.guesses[index], item.checkState(THEIRS) == Qt.CheckState.Checked
        table = guess.mapping.keep.setdefault(theirs, dict.fromkeys(guess.layer.columns[theirs], True))
        table[text] = kept
        if all(table.values()) and ("keep", theirs, text) not in guess.reasons:
            del guess.mapping.keep[theirs]
        if self.itemWidget(item, OURS) is None:
            item.setText(OURS, "" if kept else "Left out")
        self._explain(item, _CHOSEN)


def _set_constant(guess: Guess, field: Field, value: Any) -> None:
    if value is None:
        guess.mapping.constants.pop(field.name, None)
    else:
        guess.mapping.constants[field.name] = value
