"""Everything that decides an answer. Never imports QGIS."""
