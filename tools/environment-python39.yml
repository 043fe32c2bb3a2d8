# The Python of the official macOS QGIS 3.40, on which the plugin must load and say what is needed.
channels:
  - conda-forge
dependencies:
  - python=3.9
