"""Watching a project for saves."""
