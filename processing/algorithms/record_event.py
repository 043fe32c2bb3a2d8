"""stormwater:recordevent"""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingOutputNumber

from ...core.errors import ReviewError
from ..base import LAW, TRIGGER_FACTS, StormwaterAlgorithm

if TYPE_CHECKING:
    from ...core.register.store import Row
    from ..run import Run


def _project(run: "Run", crs_wkt: str) -> "Row":
    """What is known of the project: from its review, its submittal, or the parameters alone."""
    from ...core.register.from_review import project_row
    from ...core.report import names
    from ...core.report.findings_file import read_document

    setting = run.request.setting
    if folder := setting("review"):
        return project_row(read_document(Path(folder) / names.FINDINGS), crs_wkt, Path(folder))
    if run.request.submittal:
        from ...core.report.document import build_document
        from ...core.review import applicability

        return project_row(build_document(applicability(run.study), [], run.qgis_version), crs_wkt)
    from ...core.standards import load_pack

    ordinance = load_pack(Path(path)).id if (path := setting("rule_pack")) else setting("ordinance")
    return {"ordinance": ordinance, "land_use": setting("land_use"), "disturbed_sqft": setting("disturbed_sqft")}


class Algorithm(StormwaterAlgorithm):
    algorithm_id = "recordevent"
    title = "Record an event"
    section = "After approval"
    about = (
        "Adds one event to the register's log. The first event of a project creates it; give REVIEW or SUBMITTAL to "
        "carry its outline and facts. An event that is out of order, has a doubtful date, or names a project one "
        "letter from another is not stored until you give CONFIRM. To mend a mistake, give SUPERSEDES."
    )
    inputs = ("REGISTER", "PROJECT", "EVENT", "DATE", "NOTE", "UNTIL", "REVIEW", "CONFIRM")
    advanced_inputs = (
        "FACILITY",
        "OUTFALL",
        "PERSON",
        "SUPERSEDES",
        "SUBMITTAL",
        *LAW,
        "DISTURBED_SQFT",
        *TRIGGER_FACTS,
    )
    has_default_pack = False

    def declare_more(self) -> None:
        self.addOutput(QgsProcessingOutputNumber("EVENT_ID", "The event's number"))

    def work(self, run: "Run") -> dict[str, Any]:
        from ...core.register.opening import open_register
        from ...core.register.recording import Entry, record

        setting = run.request.setting
        event = {name: setting(name) for name in ("project", "event", "note", "until", "facility", "outfall", "person")}
        if not event["event"]:
            raise ReviewError("Give EVENT, such as received or inspection.")
        if (number := setting("supersedes")) is not None and not number.is_integer():
            raise ReviewError(f"SUPERSEDES is {number:g}, but must be an event's number.")
        with open_register(setting("register"), writable=True) as register:
            project = _project(run, register.crs_wkt())
            event |= {"date": setting("date") or date.today(), "review": project.get("review")}
            event["supersedes"] = None if number is None else int(number)
            stored, confirmed = record(register, Entry(event, project), bool(setting("confirm")))
        run.warn(*confirmed)
        return {"EVENT_ID": stored}
