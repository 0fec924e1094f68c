"""Flows: saving actions to a file, replaying it, and exporting it."""
