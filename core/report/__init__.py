"""Turns a review into tables and files."""
