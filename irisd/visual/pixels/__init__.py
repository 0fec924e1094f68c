"""Comparing pictures. All of it is pure, and runs off the event loop."""
