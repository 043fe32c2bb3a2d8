"""What scripts use never disappears, and what users stored always opens. Never edit or regenerate a stored file."""

import json
import zipfile

import interface_record
import pytest

from stormwater_review.core.base.about import ROOT
from stormwater_review.core.report.findings_file import read_document
from stormwater_review.core.report.wording import summary
from stormwater_review.processing.exhibit import write_exhibit
from stormwater_review.processing.result_layers import open_layers
from support import by_id, qgis, review


def test_nothing_has_left_the_interface():
    now, promised = interface_record.interface(qgis()[1]), interface_record.recorded()
    assert len(promised) > 100
    assert {subject: lost for subject, names in promised.items() if (lost := names - now.get(subject, set()))} == {}


def test_every_name_is_on_the_record():
    """One that is not could vanish unnoticed. Run tools/interface_record.py."""
    now, promised = interface_record.interface(qgis()[1]), interface_record.recorded()
    assert {subject: new for subject, names in now.items() if (new := names - promised.get(subject, set()))} == {}


@pytest.fixture(params=["format-1", "format-2", "release-0.2"])
def stored(tmp_path, request):
    with zipfile.ZipFile(ROOT / "test_data" / "stored" / f"{request.param}.zip") as archive:
        archive.extractall(tmp_path / "stored")
    return tmp_path / "stored"


def keys(value, prefix=""):
    if isinstance(value, list):
        return {name for item in value for name in keys(item, prefix)}
    return (
        {name for key, item in value.items() for name in (prefix + key, *keys(item, f"{prefix}{key}."))}
        if isinstance(value, dict)
        else set()
    )


def test_a_stored_submittal_pack_mapping_and_decisions(stored, tmp_path):
    files = {
        "SUBMITTAL": "submittal.gpkg",
        "RULE_PACK": "pack.toml",
        "MAPPING": "mapping.toml",
        "DECISIONS": "decisions.json",
    }
    document = review(tmp_path, **{name: stored / file for name, file in files.items()})
    findings = by_id(document)
    assert findings["384-11D(4)(b)[1]|lake"]["area_sqft"] == 30 * 100  # the pack's 60 ft, less 30
    assert findings["384-11D(3)(b)[5]|A"]["status"] == "not_met"  # the mapping makes the well a community one
    assert findings["384-11D(3)(b)[4]|A"]["status"] == "met"  # the checklist says that there is no karst
    assert findings["384-11D(3)(a)|A"]["decision"]["reason"] == "A filter strip is shown."
    assert keys(json.loads((stored / "findings.json").read_text())) <= keys(document)


def test_a_stored_review(stored):
    qgis()
    assert "Stormwater management: REQUIRED" in summary(read_document(stored / "findings.json"))
    assert next(open_layers(stored / "review.gpkg")["encroachments"].getFeatures())["area_sqft"] == 3_000
    write_exhibit(stored)
    assert (stored / "exhibit.pdf").stat().st_size > 10_000
