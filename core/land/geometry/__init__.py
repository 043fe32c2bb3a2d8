"""Measures protective areas, exclusions and the site. Compares nothing with the law."""
