"""Follows a discharge along the storm sewers, and over the ground."""
