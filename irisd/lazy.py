"""Imports that are too slow for the daemon's start, and for its event loop."""

import asyncio
import importlib

_loaded: set[str] = set()


async def preload(module: str) -> None:
    """After this, an import statement for the module returns at once."""
    if module not in _loaded:
        await asyncio.to_thread(importlib.import_module, module)
        _loaded.add(module)
