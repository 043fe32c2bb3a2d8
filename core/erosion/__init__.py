"""Soil loss during construction."""
