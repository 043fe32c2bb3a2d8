"""The files of a review."""

FINDINGS, GEOPACKAGE, REPORT, EXHIBIT, CONSTRAINTS = (
    "findings.json",
    "review.gpkg",
    "report.html",
    "exhibit.pdf",
    "constraints.dxf",
)
ALL = (FINDINGS, GEOPACKAGE, REPORT, EXHIBIT, CONSTRAINTS)
DECISIONS = "decisions.json"
