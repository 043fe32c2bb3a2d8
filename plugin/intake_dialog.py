"""Shows what each of an applicant's layers, fields and values seems to be, for the engineer to confirm."""

from pathlib import Path

from qgis.core import Qgis, QgsApplication
from qgis.gui import QgsProjectionSelectionWidget
from qgis.PyQt.QtWidgets import QComboBox, QFormLayout, QWidget

from ..core.base.units import listed
from ..core.errors import ReviewError
from ..core.inputs.spec import RASTERS
from ..core.submittals.firms import Firms
from ..core.submittals.layer_guesses import Proposal, label_of
from ..core.submittals.survey import survey
from .intake_tree import IntakeTree
from .widgets import Dialog, column, paragraph


def mappings_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()) / "stormwater_review" / "mappings"


class IntakeDialog(Dialog):
    """Raises ReviewError if the source cannot be read. `mapping_path` and `layers` are set once it is accepted."""

    def __init__(self, parent: QWidget | None, source: Path) -> None:
        layers = survey(source)
        super().__init__(parent, f"The applicant's files: {source.name}", "Confirm")
        self.source = source
        self.mapping_path: Path | None = None
        self.layers: dict[str, str | None] = {}
        self._surveyed, self._firms = layers, Firms(mappings_folder())
        self.resize(1200, 720)

        self.firm, self.crs, self.tree = QComboBox(), QgsProjectionSelectionWidget(), IntakeTree()
        self.firm.setEditable(True)
        self.firm.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.firm.addItems(["", *sorted(self._firms.kept, key=str.casefold)])
        self.firm.lineEdit().setPlaceholderText("Name the firm, to keep these choices for its next plan")
        self.firm.setCurrentIndex(self.firm.findText(self._firms.matching(layers) or ""))
        self.status = paragraph(is_html=False)

        form = QFormLayout()
        form.addRow("&Firm", self.firm)
        if any(each.needs_crs for each in layers):
            form.addRow("Coordinate system of the drawing", self.crs)
        note = paragraph(
            "Check each guess, and change any that is wrong. Untick a value to leave its rows out. What is not "
            "read is reported as not checked. The applicant's files are never changed."
        )
        column(self, note, form, self.tree, self.status, self.buttons, stretched=self.tree)

        self.tree.changed.connect(self._sum_up)
        self.crs.crsChanged.connect(self._sum_up)
        self.firm.currentIndexChanged.connect(self._propose)
        self._propose()

    def _propose(self) -> None:
        earlier = self._firms.named(self.firm.itemText(self.firm.currentIndex()))
        self._proposal = Proposal(self.source, earlier, self._surveyed)
        self.tree.show_proposal(self._proposal)

    def _obstacle(self) -> str:
        used = [each for each in self._proposal.guesses if each.mapping.input]
        for name in RASTERS:
            if len(rivals := [each.layer.name for each in used if each.mapping.input == name]) > 1:
                return f"Choose only one of {listed(rivals)} as the {label_of(name).lower()}."
        if any(each.layer.needs_crs for each in used) and not self.crs.crs().isValid():
            return "Choose the coordinate system that the drawing is in, as its file does not say."
        return "" if used else "Choose what at least one layer is."

    def _sum_up(self) -> None:
        guesses, obstacle = self._proposal.guesses, self._obstacle()
        unread = [each.layer.name for each in guesses if not each.mapping.input]
        parts = [obstacle, f"{len(guesses) - len(unread)} of {len(guesses)} will be read."]
        if unread:
            parts.append(f"Not read: {listed(unread, 8)}.")
        if all(each.mapping.input != "SITE" for each in guesses):
            parts.append("No layer is the site.")
        self.status.setText(" ".join(filter(None, [*parts, *self._firms.problems])))
        self.ok.setEnabled(not obstacle)

    def accept(self) -> None:
        if self._obstacle():
            return
        mappings, crs = self._proposal.mappings(), self.crs.crs()
        mappings.firm = " ".join(self.firm.currentText().split())
        if crs.isValid():
            mappings.crs = crs.authid() if crs.authid().startswith("EPSG:") else crs.toWkt(Qgis.CrsWktVariant.Preferred)
        try:
            self.mapping_path = self._firms.keep(mappings, self._surveyed, self.source)
        except ReviewError as error:
            self.status.setText(str(error))
            return
        self.layers = {name: each.input for name, each in mappings.layers.items()}
        super().accept()
