"""The applicant's figures beside ours."""

from .columns import CONDITION, STORM
from .records import Column, Output, by_name

CLAIMS = Output(
    "claims",
    "Applicant's figures",
    "Each figure that the applicant states, beside ours.",
    None,
    by_name(
        Column("subject", str, "Name of the subwatershed, basin or point of discharge"),
        Column("figure", str, "Which figure it is, such as cn or peak_cfs; its name ends in its unit"),
        CONDITION,
        STORM,
        Column("theirs", float, "The applicant's value"),
        Column("ours", float, "Our value; null if we have none"),
        Column(
            "result",
            str,
            "One of agrees, in their favour, against them, implausible, impossible, matches nothing or not compared",
        ),
        Column("source", str, "Where the applicant states it"),
        Column("note", str, "What explains a difference, or why there is no comparison"),
    ),
)
