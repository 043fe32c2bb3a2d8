"""The review letter: its comments, and the whole of it as a paper."""
