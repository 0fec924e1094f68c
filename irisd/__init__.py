"""The IRIS daemon."""
