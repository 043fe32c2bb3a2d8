"""A drop-down of the ordinances, with a file for a rule pack of the user's own."""

from qgis.PyQt.QtWidgets import QComboBox

from ..core.inputs.spec import ORDINANCES
from ..core.rules.packs.titles import title_of
from .widgets import file_box

OWN_PACK = "own"


class OrdinanceChoice(QComboBox):
    """Its owner lays out `rule_pack`, which shows only when it is needed."""

    def __init__(self) -> None:
        super().__init__()
        self.rule_pack = file_box(kinds="Rule packs (*.toml)")
        self.rule_pack.hide()
        self.addItem("Choose…", None)
        for name in ORDINANCES:
            self.addItem(title_of(name), name)
        self.addItem("A rule pack of our own", OWN_PACK)
        self.currentIndexChanged.connect(lambda: self.rule_pack.setVisible(self.currentData() == OWN_PACK))

    def choose(self, ordinance: str, rule_pack: str) -> None:
        self.rule_pack.setFilePath(rule_pack)
        self.setCurrentIndex(max(self.findData(ordinance or (OWN_PACK if rule_pack else None)), 0))

    def chosen(self) -> tuple[str, str]:
        """The ordinance and the rule pack, of which at least one is blank."""
        return ("", self.rule_pack.filePath()) if self.currentData() == OWN_PACK else (self.currentData() or "", "")
