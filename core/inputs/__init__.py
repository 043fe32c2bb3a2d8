"""Reads, checks and normalises layers, values and coordinate systems."""
