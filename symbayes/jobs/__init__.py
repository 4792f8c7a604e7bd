"""Whole jobs, from files to files: what the commands and the Python calls do."""
