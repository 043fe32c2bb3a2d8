"""What the layers in pyproject.toml do not check."""

import subprocess
import sys

import grimp
import networkx as nx


def test_no_modules_import_each_other():
    """Imports inside functions, and those only for types, count too."""
    imports = grimp.build_graph("stormwater_review", cache_dir=None)
    graph = nx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    assert "stormwater_review.processing.saved_layout" in graph["stormwater_review.processing.exhibit"]
    circles = [group for group in nx.strongly_connected_components(graph) if len(group) > 1]
    assert circles == []


def test_qgis_starts_without_networkx():
    code = "import sys, stormwater_review.plugin.shell, stormwater_review.plugin.desk; print('networkx' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stdout == "False\n"
