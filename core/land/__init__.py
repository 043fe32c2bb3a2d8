"""The land: its waters, paving and borings as shapes, and its ground as surfaces."""
