#!/usr/bin/env python3
"""Checks the plugin for QGIS 4 without running it. Needs only a stock Python 3.

mypy reads plugin/ and processing/ against PyQt6's own stubs, and against those of the installed QGIS, rebased on
PyQt6. QGIS's stubs have only the scoped enums, and mark what is deprecated. A name on a value whose type is not
known must at least be current in some class of Qt 6 or QGIS."""

from __future__ import annotations

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))

import environments
from environments import PLUGIN, ROOT

SPEC = ROOT / "tools" / "environment-qt6.yml"
CHECKED = ("plugin", "processing")
_QT_MODULES = ("QtCore", "QtGui", "QtWidgets", "QtXml", "QtNetwork", "QtPrintSupport", "QtSvg", "QtTest", "sip")
# Qt 6 moved these to QtGui, and qgis.PyQt keeps them in QtWidgets too.
_KEPT_IN_WIDGETS = ("QAction", "QActionGroup", "QShortcut")
# sip leaves exceptions out of the stubs.
_EXCEPTIONS = ("QgsCsException", "QgsProcessingException", "QgsProviderConnectionException", "QgsNotSupportedException")
# The Processing plugin puts these into qgis.processing as it starts.
_OF_PROCESSING = ("run", "runAndLoadResults", "execAlgorithmDialog", "createAlgorithmDialog")
_SETTINGS = """[mypy]
ignore_missing_imports = True
strict_optional = False
strict_equality = True
enable_error_code = deprecated
[mypy-qgis.*]
ignore_missing_imports = False
"""
# The other kinds of error are about our own annotations, and not about Qt or QGIS.
_KINDS = "attr-defined|deprecated|call-arg|call-overload|arg-type|operator|comparison-overlap|import-not-found"
_OF_QT = re.compile(r"[a-z]+[A-Z]\w*|exec_|print_")
_MEMBER = re.compile(r"    (?:def (\w+)\(|(\w+)(?::| =) )")


class Api:
    """The classes in the stubs, and those of their members that are not deprecated."""

    def __init__(self, stubs: list[Path]) -> None:
        self._bases: dict[str, list[str]] = {}
        self.owners: dict[str, set[str]] = {}
        for path in stubs:
            owner, is_deprecated = "", False
            for line in path.read_text(encoding="utf-8").splitlines():
                if match := re.match(r"class (\w+)(.*):", line):
                    owner, self._bases[match[1]] = match[1], re.findall(r"(\w+)[,)]", match[2])
                elif match := _MEMBER.search(line):
                    if not is_deprecated:
                        self.owners.setdefault(match[1] or match[2], set()).add(owner)
                    is_deprecated = False
                elif "@deprecated" in line:
                    is_deprecated = True

    def _is_a(self, kind: str, base: str) -> bool:
        return kind == base or any(self._is_a(each, base) for each in self._bases.get(kind, ()) if each != kind)

    def excuses(self, error: str) -> bool:
        """A QgsMapLayer may well be a vector layer, so a subclass's member will do."""
        if match := re.match(r'"(\w+)" has no attribute "(\w+)"', error):
            return match[1] not in self._bases or any(
                self._is_a(each, match[1]) for each in self.owners.get(match[2], ())
            )
        if match := re.match(r'Argument \S+ to (?:"\w+" of )?"(\w+)"', error):
            return match[1] not in self._bases  # a call of ours or of Python's
        return bool(re.match(r"\w+\? ", error))  # a type that needs core


def _write_qt_stubs(installed: Path, target: Path) -> None:
    """With two slips put right: Self for an argument of the base class, and a default that was left out."""
    target.mkdir()
    (target / "__init__.pyi").touch()
    for name in _QT_MODULES:
        text = (installed / f"{name}.pyi").read_text(encoding="utf-8")
        text = re.sub(r"def .*\) ->", lambda match: match[0].replace("typing.Self", "typing.Any"), text)
        text = text.replace("arguments: collections.abc.Sequence[str])", "arguments: typing.Any = ...)")
        (target / f"{name}.pyi").write_text(text, encoding="utf-8")


def _write_qgis_stubs(installed: Path, target: Path) -> None:
    (target / "PyQt").mkdir(parents=True)
    for package in (target, target / "PyQt"):
        (package / "__init__.pyi").touch()
    for name in _QT_MODULES:
        kept = [f"from PyQt6.QtGui import {each} as {each}\n" for each in _KEPT_IN_WIDGETS if name == "QtWidgets"]
        (target / "PyQt" / f"{name}.pyi").write_text(f"from PyQt6.{name} import *\n{''.join(kept)}", encoding="utf-8")
    functions = "".join(f"def {name}(*args: object) -> Any: ...\n" for name in _OF_PROCESSING)
    (target / "processing.pyi").write_text(f"from typing import Any\n{functions}", encoding="utf-8")
    for name in ("core", "gui"):
        text = (installed / f"_{name}.pyi").read_text(encoding="utf-8").replace("PyQt5", "PyQt6")
        text = re.sub(r"try:\s+from warnings import deprecated\s+except ImportError:\s+pass", "", text)
        text = re.sub(rf"QtWidgets\.({'|'.join(_KEPT_IN_WIDGETS)})\b", r"QtGui.\1", text)
        text = re.sub(r"(class \w+)\(int\):", r"\1(enum.IntFlag):", text)  # as QGIS's are under PyQt6
        text = re.sub(r"(?m)^( +\w+ = \.\.\.) # type: (?:Qgis|Qgs\w+)\.\w+$", r"\1", text)
        text = re.sub(r"(?m)^(    \w+) = \.\.\..*", r"\1: typing.Any", text)
        text += "".join(f"\nclass {each}(Exception): ..." for each in _EXCEPTIONS if name == "core")
        header = "import collections.abc, enum\nfrom typing_extensions import deprecated\n"
        (target / f"_{name}.pyi").write_text(header + text, encoding="utf-8")
        (target / f"{name}.pyi").write_text(f"from qgis._{name} import *\n", encoding="utf-8")


def _fault_in(node: ast.AST, current: set[str]) -> str | None:
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
        if any(each.startswith(("PyQt", "sip")) for each in modules):
            return "import Qt from qgis.PyQt"
    if isinstance(node, ast.Attribute) and _OF_QT.fullmatch(node.attr) and node.attr not in current:
        return f"{node.attr} is gone from Qt 6, or deprecated in QGIS"
    if isinstance(node, ast.Subscript) and ast.unparse(node).endswith(("ctivated[str]", "IndexChanged[str]")):
        return "Qt 6 has no such overload of this signal"
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "QVariant":
        return "use None or NULL, as a null QVariant is None under Qt 6"
    return None


def _by_name(package: Path, current: set[str]) -> Iterator[str]:
    trees = {path: ast.parse(path.read_bytes()) for path in sorted(package.rglob("*.py"))}
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    current = current | {node.name for _, node in nodes if isinstance(node, ast.FunctionDef)} - {"exec_"}
    for path, node in nodes:
        if fault := _fault_in(node, current):
            yield f"{path.relative_to(package).as_posix()}:{node.lineno}: {fault}"


def faults(root: Path = ROOT) -> list[str]:
    """Each as `file:line: what is wrong`."""
    qt6, prefix = environments.build(SPEC), environments.build()
    installed = prefix / ("Library/python/qgis" if environments.WINDOWS else "share/qgis/python/qgis")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        _write_qt_stubs(next(qt6.glob("[Ll]ib/**/site-packages/PyQt6")), work / "PyQt6")
        _write_qgis_stubs(installed, work / "qgis")
        for name in CHECKED:
            shutil.copytree(root / name, work / PLUGIN / name, ignore=shutil.ignore_patterns("__pycache__"))
        (work / PLUGIN / "__init__.py").touch()
        (work / "mypy.ini").write_text(_SETTINGS, encoding="utf-8")
        command = [environments.python_of(qt6), "-I", "-m", "mypy", "--no-error-summary", "--package", PLUGIN]
        env = {**os.environ, "MYPYPATH": str(work)}
        done = subprocess.run(command, cwd=work, env=env, capture_output=True, text=True)
        if done.returncode not in (0, 1) or done.stderr:
            raise RuntimeError(f"mypy could not run:\n{done.stdout[-2000:]}{done.stderr}")
        errors = re.findall(rf"^{PLUGIN}.(\S+:\d+): error: (.*)  \[(?:{_KINDS})\]", done.stdout, re.MULTILINE)
        api = Api([*work.glob("PyQt6/*.pyi"), *work.glob("qgis/_*.pyi")])
        typed = [f"{place}: {error}" for place, error in errors if not api.excuses(error)]
        return [*typed, *_by_name(work / PLUGIN, {*api.owners, *_OF_PROCESSING})]


if __name__ == "__main__":
    found = faults()
    print("\n".join(found) or "Every Qt name is in PyQt6, and no QGIS call is deprecated.")
    sys.exit(bool(found))
