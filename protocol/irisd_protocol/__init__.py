"""Every operation, event and error of IRIS, shared by the daemon and its clients.

The CLI imports this package on every command, so this file imports nothing.
"""

__version__ = "0.1.0"
