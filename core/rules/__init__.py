"""Compares measurements with a rule pack, and gives determinations and findings."""
