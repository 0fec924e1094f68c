"""Clients of the IRIS daemon. `from irisd_client.client import Iris` is the typed one.

The CLI imports this package on every command, so this file imports nothing.
"""
