"""stormwater:issueletter"""

from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingOutputFile, QgsProcessingOutputFolder, QgsProcessingOutputNumber

from ...core.errors import ReviewError
from ...core.report import names
from ..base import StormwaterAlgorithm

if TYPE_CHECKING:
    from ..run import Run


class Algorithm(StormwaterAlgorithm):
    algorithm_id = "issueletter"
    title = "Issue a review's letter"
    section = "Review"
    about = (
        "Writes the letter of a finished review with your outcome, and freezes that round, with its inputs' hashes, "
        "in the folder's rounds. The next review into the folder is the next round: it keeps each comment's number, "
        "and marks it resolved, still open or new. With REGISTER, the letter is recorded there."
    )
    inputs = ("REVIEW", "OUTCOME", "DATE", "ADDRESSEE", "ENGINEER", "LETTERHEAD", "REGISTER")
    advanced_inputs = ("PROJECT", "CONFIRM")

    def declare_more(self) -> None:
        self.addOutput(QgsProcessingOutputFile("LETTER", names.LETTER))
        self.addOutput(QgsProcessingOutputFolder("ROUND_FOLDER", "The frozen round"))
        self.addOutput(QgsProcessingOutputNumber("ROUND", "The round's number"))

    def work(self, run: "Run") -> dict[str, Any]:
        from ...core.casefile.comments import outstanding
        from ...core.casefile.rounds import folder_of
        from ...core.report.issuing import issue_letter
        from ...core.report.letterhead import letterhead_of

        setting = run.request.setting
        if not setting("review"):
            raise ReviewError("Give REVIEW, the folder of the review.")
        folder, outcome = Path(setting("review")), setting("outcome")
        signed = (setting("date") or date.today(), setting("addressee") or "", setting("engineer") or "")
        issue = partial(issue_letter, folder, outcome, *signed, letterhead_of(run.request))
        if setting("register"):
            from ...core.workflows.register.letters import recording
            from ...core.workflows.register.opening import open_register

            with open_register(setting("register"), writable=True) as register:
                asked: list[str] = []
                record = partial(recording, register, folder, setting("project"), bool(setting("confirm")), asked)
                document, told = issue(record)
                run.warn(*asked)
        else:
            document, told = issue()
        run.warn(*told)
        if document.get("letter_is_edited"):
            run.say("The letter is the draft as you edited it in Word, on the draft's own letterhead.")
        frozen = folder_of(folder, number := document["round"]["number"])
        if outcome == "approved" and (left := len(outstanding(document))):
            run.warn(f"The letter approves the plan with {left} comment{'s' * (left != 1)} still open.")
        return {"LETTER": str(frozen / names.LETTER), "ROUND_FOLDER": str(frozen), "ROUND": number}
