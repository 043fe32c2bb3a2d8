"""Curve numbers, travel time, hydrographs and soil loss."""
