"""Permits, facilities and events over the years, in a GeoPackage or PostGIS."""
