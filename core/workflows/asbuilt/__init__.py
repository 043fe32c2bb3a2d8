"""A survey of what was built, set against the approved review."""
