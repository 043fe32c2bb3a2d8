"""One file for each algorithm. They import core when they run, so that loading the provider stays quick."""
