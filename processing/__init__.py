"""The Processing provider: thin algorithms over core, and the QGIS layout of the exhibit."""
