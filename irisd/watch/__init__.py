"""Doing something on every save, and telling every subscriber of it."""
