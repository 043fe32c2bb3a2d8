"""The year's counts for a municipal storm sewer (MS4) permit report, each with its records."""
