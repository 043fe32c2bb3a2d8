# For tools/check_qt6.py. PyQt6 must never meet QGIS's PyQt5, so it has an environment of its own.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - PyQt6>=6.8,<7
      - mypy>=1.15,<3
