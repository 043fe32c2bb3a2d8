"""The files of a review."""

FINDINGS, GEOPACKAGE, REPORT, EXHIBIT, CONSTRAINTS = (
    "findings.json",
    "review.gpkg",
    "report.html",
    "exhibit.pdf",
    "constraints.dxf",
)
LETTER = "letter.docx"
PLAN = "plan.gpkg"
ALL = (FINDINGS, GEOPACKAGE, REPORT, EXHIBIT, CONSTRAINTS, LETTER, PLAN)
DECISIONS = "decisions.json"
