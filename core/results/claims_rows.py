"""The applicant's figures beside ours, as rows."""

from ..base.units import listed
from ..drainage.comparison import FIGURES
from ..rules.standards.applicant_figures import ApplicantFigures
from ..rules.study import Study
from . import Table
from .tables import table


def claims(study: Study) -> Table:
    rows = (
        {
            "subject": each.claim.subject,
            "figure": each.claim.figure,
            "condition": each.claim.condition,
            "storm": each.claim.storm,
            "theirs": each.claim.value,
            "ours": None if each.ours is None else round(float(each.ours), FIGURES[each.claim.figure or ""].places),
            "result": str(each.result),
            "source": each.claim.source,
            "note": each.note or (f"it needs {listed([str(need) for need in each.needs])}" if each.needs else None),
        }
        for standard in study.in_force(ApplicantFigures)[:1]
        for each in standard.compared(study)
    )
    return table("claims", rows)
