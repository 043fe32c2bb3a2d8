import re

import make_reference
import make_standards

from stormwater_review.core.base.about import ROOT
from support import qgis


def test_the_generated_docs_are_current():
    assert (ROOT / "docs" / "reference.md").read_text(encoding="utf-8") == make_reference.reference(qgis()[1])
    assert (ROOT / "docs" / "coverage.md").read_text(encoding="utf-8") == make_reference.coverage()
    assert (ROOT / "docs" / "standards.md").read_text(encoding="utf-8") == make_standards.standards_page()


def test_every_link_in_the_docs_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
